#include "cli/batch_printer.hpp"

#include "cli/shell/terminal.hpp"
#include "table/combine.hpp"

namespace zonetrace::cli {

BatchPrinter::BatchPrinter(Output output, const TextSink& sink, std::size_t files)
    : output_(std::move(output)), sink_(sink), files_(files), stream_(output_.write_options()) {}

Result<void> BatchPrinter::add(const BatchAnswer& answer) {
  for (const std::string& warning : answer.warnings) remark("warning", answer.path + ": " + warning);
  if (answer.rows) {
    for (const std::string& note : answer.rows->notes()) remark("note", answer.path + ": " + note);
    const Result<Table> rows = output_.chosen_part(*answer.rows);
    if (!rows) return rows.error();
    if (output_.limit) *output_.limit -= rows->row_count();
    if (output_.write_options().format == Format::table) {
      held_.push_back(*rows);
    } else if (const std::string text = stream_.add(*rows); !text.empty()) {
      if (is_terminal(stdout)) bar_.wipe();
      if (auto written = sink_(text); !written) return written;
    }
  } else {
    remark("error", answer.rows.error().message);
    ++failed_;
  }
  if (is_terminal(stderr)) bar_.show_files(++done_, files_);
  return {};
}

Result<void> BatchPrinter::finish() {
  bar_.wipe();
  if (failed_ == files_) return Error{"no file could be answered, for the reasons above"};
  if (held_.empty()) return sink_(stream_.finish());
  return write_table(table::stacked(held_), output_.write_options(), sink_);
}

void BatchPrinter::remark(std::string_view label, const std::string& message) {
  bar_.wipe();
  print_message(label, message);
}

}  // namespace zonetrace::cli
