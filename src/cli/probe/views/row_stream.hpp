#pragma once

#include <string>

#include "zonetrace/table.hpp"

namespace zonetrace::cli::probe {

/// Writes tables of the same columns one after another, as they come, so that the whole is one document.
class RowStream {
 public:
  explicit RowStream(WriteOptions options) : options_(options) {}

  std::string add(const Table& rows);
  std::string finish() const;

 private:
  WriteOptions options_;
  bool started_ = false;
};

}  // namespace zonetrace::cli::probe
