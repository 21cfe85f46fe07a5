#pragma once

#include <utility>

#include "table/table_stream.hpp"

namespace zonetrace::cli::probe {

/// A TableStream for readings: there may be none, and in the `table` format each has its own headings.
class RowStream {
 public:
  RowStream(const WriteOptions& options, const TextSink& sink)
      : options_(options), sink_(sink), stream_(options, sink) {}

  Result<void> add(const Table& rows) {
    const char* gap = std::exchange(started_, true) ? "\n" : "";
    return options_.format == Format::table ? sink_(gap + *to_string(rows, options_)) : stream_.add(rows);
  }
  Result<void> finish() {
    return started_ || options_.format != Format::json ? stream_.finish() : sink_("[]\n");
  }

 private:
  WriteOptions options_;
  const TextSink& sink_;
  table::TableStream stream_;
  bool started_ = false;
};

}  // namespace zonetrace::cli::probe
