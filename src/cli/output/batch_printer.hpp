#pragma once

#include "cli/output/progress_bar.hpp"
#include "cli/shell/output.hpp"
#include "table/table_stream.hpp"
#include "trace/batch/stream_each.hpp"
#include "zonetrace/combine.hpp"

namespace zonetrace::cli {

/// Writes the answers of a batch as one table, and all else on stderr. Rows go out as they come, except that
/// the `table` format gathers short answers, to align them with each other.
class BatchPrinter {
 public:
  BatchPrinter(const Output& output, const TextSink& sink, std::size_t files)
      : output_(output), files_(files), stream_(output.write_options(), sink) {}

  Result<void> add(const batching::AnswerPiece& piece) {
    const auto& [path, rows, warnings] = piece.answer;
    if (!warnings.empty() || !rows || !rows->notes().empty()) bar_.wipe();
    print_messages("warning", warnings, path + ": ");
    if (rows) {
      print_messages("note", rows->notes(), path + ": ");
      held_rows_ += held_.emplace_back(output_.chosen_part(*rows)).row_count();
      constexpr std::size_t most_held = 8192;
      if (output_.format != "table" || !piece.is_last || held_rows_ >= most_held) {
        if (auto written = write_held(); !written) return written;
      }
    } else {
      print_message("error", rows.error().message);
      ++failed_;
    }
    if (piece.is_last) bar_.count_file(files_);
    return {};
  }

  /// Fails if no file could be answered, so that no empty result replaces an older one.
  Result<void> finish() {
    bar_.wipe();
    if (failed_ == files_) return Error{"no file could be answered, for the reasons above"};
    const Result<void> written = held_.empty() ? Result<void>() : write_held();
    return written ? stream_.finish() : written;
  }

  std::size_t failed() const { return failed_; }

 private:
  Result<void> write_held() {
    if (is_terminal(stdout)) bar_.wipe();
    const std::vector<Table> tables = std::exchange(held_, {});
    held_rows_ = 0;
    return stream_.add(tables.size() == 1 ? tables.front() : checked(stacked(tables)));
  }

  const Output& output_;
  std::size_t files_, failed_ = 0;
  table::TableStream stream_;
  std::vector<Table> held_;
  std::size_t held_rows_ = 0;
  ProgressBar bar_;
};

}  // namespace zonetrace::cli
