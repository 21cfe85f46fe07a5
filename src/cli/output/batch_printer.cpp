#include "cli/output/batch_printer.hpp"

#include <utility>

#include "cli/shell/terminal.hpp"
#include "zonetrace/combine.hpp"

namespace zonetrace::cli {

BatchPrinter::BatchPrinter(const Output& output, const TextSink& sink, std::size_t files)
    : output_(output), files_(files), stream_(output_.write_options(), sink) {}

Result<void> BatchPrinter::add(const batching::AnswerPiece& piece) {
  const BatchAnswer& answer = piece.answer;
  for (const std::string& warning : answer.warnings) tell("warning", answer.path + ": " + warning);
  if (answer.rows) {
    for (const std::string& note : answer.rows->notes()) tell("note", answer.path + ": " + note);
    const Result<Table> rows = output_.chosen_part(*answer.rows);
    if (!rows) return rows.error();
    held_.push_back(*rows);
    held_rows_ += rows->row_count();
    constexpr std::size_t most_held = 8192;
    const bool holds =
        output_.write_options().format == Format::table && piece.is_last && held_rows_ < most_held;
    if (auto written = holds ? Result<void>() : write_held(); !written) return written;
  } else {
    tell("error", answer.rows.error().message);
    ++failed_;
  }
  if (piece.is_last && is_terminal(stderr)) bar_.show_files(++done_, files_);
  return {};
}

Result<void> BatchPrinter::write_held() {
  if (held_.empty()) return {};
  if (is_terminal(stdout)) bar_.wipe();
  const std::vector<Table> tables = std::exchange(held_, {});
  held_rows_ = 0;
  const Result<Table> rows = tables.size() == 1 ? tables.front() : stacked(tables);
  return rows ? stream_.add(*rows) : rows.error();
}

Result<void> BatchPrinter::finish() {
  bar_.wipe();
  if (failed_ == files_) return Error{"no file could be answered, for the reasons above"};
  const Result<void> written = write_held();
  return written ? stream_.finish() : written;
}

void BatchPrinter::tell(std::string_view label, const std::string& message) {
  bar_.wipe();
  print_message(label, message);
}

}  // namespace zonetrace::cli
