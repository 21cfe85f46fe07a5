#pragma once

#include "table/writers.hpp"

namespace zonetrace::table {

/// Writes tables of the same columns as one, each as it comes. In the `table` format, a column widens from
/// the table on that needs it.
class TableStream {
 public:
  TableStream(const WriteOptions& options, const TextSink& sink) : options_(options), out_(sink) {}

  Result<void> add(const Table& rows);
  /// After at least one add(), which may have had no rows.
  Result<void> finish();

 private:
  WriteOptions options_;
  OutputBuffer out_;
  bool started_ = false;
  bool has_rows_ = false;
  std::vector<Layout> layouts_;
};

}  // namespace zonetrace::table
