#include "trace/import/function_graph/graph_lines.hpp"

#include "trace/import/text/line_import.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::function_graph {
namespace {

/// `35.582 us` or `1234567 us`, in nanoseconds.
std::optional<std::int64_t> read_microseconds(std::string_view text) {
  if (!skip_suffix(text, "us")) return std::nullopt;
  text = trim(text);
  const std::string_view whole = take_until(text, '.');
  // Eleven days, so that many of them still add up within 63 bits.
  constexpr std::size_t most_digits = 12;
  if (!all_digits(whole) || whole.size() > most_digits || (!text.empty() && !all_digits(text)))
    return std::nullopt;
  return to_integer<std::int64_t>(whole).value_or(0) * 1000 + take_fraction(text, 1000);
}

std::optional<NamedTask> read_task(std::string_view text) {
  text = trim(text);
  const std::string_view digits = take_after_last(text, "-").value_or("");
  const auto tid = all_digits(digits) ? to_integer<std::int32_t>(digits) : std::nullopt;
  if (!tid || text.starts_with("/*")) return std::nullopt;
  return NamedTask{*tid, text == "<...>" || text == "<idle>" ? std::string_view() : text};
}

bool is_flags(std::string_view text) {
  return text.size() >= 3 && text.size() <= 8 &&
         text.find_first_not_of(".0123456789abcdefDXNnpBLlhHsSzZ") == npos;
}

bool is_arrow(std::string_view text) { return text == "==========>" || text == "<=========="; }

/// If `read` accepts what stands before the next bar, takes both off.
template <class Read>
void take_column(std::string_view& text, Read read) {
  const std::size_t bar = text.find('|');
  if (bar != npos && read(trim(text.substr(0, bar)))) text.remove_prefix(bar + 1);
}

void take_times(std::string_view& text, Line& line) {
  take_column(text, [&](std::string_view column) {
    line.ts = read_seconds(column).value_or(no_time);
    return line.ts != no_time;
  });
  // Time since the start looks like a duration, but has no decimals (print_graph_rel_time). Nor has a
  // duration of a second or more (print_graph_duration), and that is the last column.
  const std::string_view after = trim_front(text.substr(text.find('|') + 1));
  take_column(text, [&](std::string_view column) {
    const auto time = contains(column, ".") ? std::nullopt : read_microseconds(column);
    const bool is_last = !contains(after, "|") && (after.empty() || !is_digit(after.front()));
    if (!time || (is_last && *time >= 1'000'000'000)) return false;
    if (line.ts == no_time) line.ts = *time;
    return true;
  });
}

void take_cpu(std::string_view& text, Line& line) {
  std::string_view rest = trim_front(text);
  const auto cpu = take_integer<std::uint32_t>(rest);
  if (!cpu || *cpu >= cpu_limit || !skip_prefix(rest, ")")) return;
  line.cpu = *cpu;
  text = rest;
}

void take_columns(std::string_view& text, Line& line) {
  take_times(text, line);
  take_cpu(text, line);
  take_column(text, [&](std::string_view column) {
    line.task = read_task(column).value_or(NamedTask());
    return line.task.tid != no_id;
  });
  take_column(text, [&](std::string_view column) {
    if (!is_flags(column)) return false;
    line.context = context_of_flags(column);
    return true;
  });
  take_column(text, [&](std::string_view column) {
    if (column.empty() || is_arrow(column)) return true;
    if (contains("+!#*@$", column.substr(0, 1))) column.remove_prefix(1);
    line.duration = read_microseconds(column).value_or(no_duration);
    return line.duration != no_duration;
  });
}

/// Takes `/* name = 0x0 */`, `/* <-caller+0x1/0x20 ret=-22 */` or the like off the end of a call.
void take_annotation(std::string_view& body, Line& line) {
  if (!body.ends_with("*/")) return;
  std::string_view annotation = take_after_last(body, "/*").value_or("");
  body = trim_back(body);
  skip_suffix(annotation, "*/");
  line.result = trim(take_after_last(annotation, "=").value_or(""));
}

bool read_call(std::string_view body, Line& line) {
  take_annotation(body, line);
  if (body == "}") {
    line.kind = Line::Kind::exit;
    return true;
  }
  const bool leaf = skip_suffix(body, ");");
  if (!leaf && !skip_suffix(body, ") {")) return false;
  const std::size_t open = body.find('(');
  if (open == npos) return false;
  std::string_view name = body.substr(0, open);
  line.kind = leaf ? Line::Kind::leaf : Line::Kind::entry;
  line.function = take_word(name);
  line.text = body.substr(open + 1);
  return !line.function.empty() && (name.empty() || name.starts_with('['));
}

}  // namespace

std::optional<Line> read_line(std::string_view text) {
  Line line;
  text = without_kernel_log_prefix(text);
  const bool has_arrow = contains(text, "==========");
  take_columns(text, line);
  std::string_view body = trim_front(text);
  line.indent = text.size() - body.size();
  if (skip_prefix(body, "/*")) {
    if (!skip_suffix(body, "*/")) return std::nullopt;
    line.kind = Line::Kind::comment;
    line.text = trim(body);
    return line;
  }
  if (read_call(body, line)) return line;
  line.kind = Line::Kind::ornament;
  if (is_arrow(body) || (body.empty() && has_arrow)) return line;
  if (skip_prefix(body, "(Overruns: ")) {
    line.overruns = take_integer<std::uint32_t>(body).value_or(0);
    return line;
  }

  const auto next = read_task(take_after_last(body, "=>").value_or(""));
  const auto previous = read_task(body);
  if (!next || !previous || line.cpu == none) return std::nullopt;
  line.kind = Line::Kind::task_change;
  line.task = *previous;
  line.next_task = *next;
  return line;
}

}  // namespace zonetrace::trace::function_graph
