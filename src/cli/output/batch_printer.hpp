#pragma once

#include "cli/output/progress_bar.hpp"
#include "cli/shell/output.hpp"
#include "table/table_stream.hpp"
#include "trace/batch/stream_each.hpp"

namespace zonetrace::cli {

/// Writes the answers of a batch as one table, and all else on stderr. Rows go out as they come, except that
/// the `table` format gathers short answers, to align them with each other.
class BatchPrinter {
 public:
  BatchPrinter(const Output& output, const TextSink& sink, std::size_t files);

  Result<void> add(const batching::AnswerPiece& piece);
  /// Fails if no file could be answered, so that no empty result replaces an older one.
  Result<void> finish();
  std::size_t failed() const { return failed_; }

 private:
  void tell(std::string_view label, const std::string& message);
  Result<void> write_held();

  const Output& output_;
  std::size_t files_, done_ = 0, failed_ = 0;
  table::TableStream stream_;
  std::vector<Table> held_;
  std::size_t held_rows_ = 0;
  ProgressBar bar_;
};

}  // namespace zonetrace::cli
