#pragma once

#include "cli/probe/views/row_stream.hpp"
#include "cli/progress_bar.hpp"
#include "cli/shell/output.hpp"
#include "zonetrace/batch.hpp"

namespace zonetrace::cli {

/// Writes the answers of a batch as one table, and all else on stderr. Rows go out as they come, except in
/// the `table` format, which has to measure them all first.
class BatchPrinter {
 public:
  BatchPrinter(Output output, const TextSink& sink, std::size_t files);

  Result<void> add(const BatchAnswer& answer);
  /// Fails if no file could be answered, so that no empty result replaces an older one.
  Result<void> finish();
  std::size_t failed() const { return failed_; }

 private:
  void remark(std::string_view label, const std::string& message);

  /// Its `limit` counts down.
  Output output_;
  const TextSink& sink_;
  std::size_t files_, done_ = 0, failed_ = 0;
  probe::RowStream stream_;
  std::vector<Table> held_;
  ProgressBar bar_;
};

}  // namespace zonetrace::cli
