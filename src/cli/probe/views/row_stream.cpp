#include "cli/probe/views/row_stream.hpp"

#include <utility>

#include "runtime/cpu/words.hpp"

namespace zonetrace::cli::probe {

std::string RowStream::add(const Table& rows) {
  if (options_.format == Format::json) {
    const std::string objects = *to_string(rows, {Format::jsonl});
    std::string text;
    for (std::string_view rest = objects; !rest.empty();) {
      text.append(std::exchange(started_, true) ? ",\n" : "[\n").append(cpu::take_until(rest, '\n'));
    }
    return text;
  }
  std::string text = *to_string(rows, options_);
  if (!std::exchange(started_, true)) return text;
  if (options_.format == Format::csv) text.erase(0, to_string(rows.head(0), options_)->size());
  if (options_.format == Format::table) text.insert(text.begin(), '\n');
  return text;
}

std::string RowStream::finish() const {
  if (options_.format != Format::json) return "";
  return started_ ? "\n]\n" : "[]\n";
}

}  // namespace zonetrace::cli::probe
