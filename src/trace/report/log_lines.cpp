#include "trace/report/log_lines.hpp"

#include <fmt/core.h>

#include "runtime/text/escape.hpp"
#include "runtime/text/quantities.hpp"
#include "trace/model/trace_access.hpp"
#include "trace/model/words.hpp"
#include "zonetrace/reports.hpp"

namespace zonetrace {
namespace report {
namespace {

std::string_view colour_of_priority(std::string_view priority) {
  if (priority == "E" || priority == "F") return "\x1b[31m";
  if (priority == "W") return "\x1b[33m";
  return priority == "I" ? "" : "\x1b[2m";
}

}  // namespace

LogLines::LogLines(Table rows, bool colour, std::optional<trace::WallClock> clock, bool has_times)
    : rows_(std::move(rows)), colour_(colour), clock_(clock), has_times_(has_times) {
  for (std::size_t row = 0; clock_ && decimals_ == 3 && row < rows_.row_count(); ++row)
    decimals_ = rows_.at(row, "ts").integer() % 1'000'000 == 0 ? 3 : 6;
}

void LogLines::append(std::string& out, std::size_t row) const {
  const auto id = [&](std::string_view column) {
    const Value value = rows_.at(row, column);
    return value.is_null() ? "-" : std::to_string(value.integer());
  };
  const std::int64_t ts = rows_.at(row, "ts").integer();
  const std::string priority = text::printable(rows_.at(row, "priority").text());
  const std::string_view colour = colour_ ? colour_of_priority(priority) : "";
  const std::string time =
      !has_times_ ? "" : (clock_ ? clock_->format(ts, decimals_) : text::format_timestamp(ts)) + ' ';
  const std::string head = fmt::format("{}{}{:>5} {:>5} {} {:<8}: ", colour, time, id("pid"), id("tid"),
                                       priority, text::printable(rows_.at(row, "tag").text()));
  const std::string message = rows_.at(row, "message").text();
  std::string_view rest = message;
  do {
    out += head;
    for (std::string_view line = text::trim_back(text::take_until(rest, '\n')); !line.empty();) {
      text::append_printable(out, text::take_until(line, '\t'));
      if (!line.empty()) out += '\t';
    }
    out += colour.empty() ? "\n" : "\x1b[0m\n";
  } while (!rest.empty());
}

}  // namespace report

Result<void> write_log(const Trace& trace, const Table& rows, const WriteOptions& options,
                       const TextSink& sink) {
  const Result<Table> columns = rows.with_columns({"ts", "pid", "tid", "priority", "tag", "message"});
  if (!columns) return columns.error();
  const trace::Model& model = *trace::model_of(trace);
  const report::LogLines lines(*columns, options.colour, trace::WallClock::of(model),
                               model.fact("clock") != "none");
  constexpr std::size_t piece_size = 64 << 10;
  std::string piece;
  for (std::size_t row = 0; row < rows.row_count(); ++row) {
    lines.append(piece, row);
    if (piece.size() < piece_size && row + 1 < rows.row_count()) continue;
    if (Result<void> read = rows.status(); !read) return read;
    if (Result<void> written = sink(piece); !written) return written;
    piece.clear();
  }
  return rows.status();
}

}  // namespace zonetrace
