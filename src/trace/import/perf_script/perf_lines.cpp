#include "trace/import/perf_script/perf_lines.hpp"

#include "trace/import/line_import.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::perf_script {
namespace {

bool is_hex(std::string_view word) {
  return !word.empty() && std::all_of(word.begin(), word.end(), [](char c) {
    return is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'f');
  });
}

std::string_view last_word(std::string_view text) { return text.substr(text.find_last_of(" \t") + 1); }
std::string_view without_last_word(std::string_view text) {
  return trim_back(text.substr(0, text.size() - last_word(text).size()));
}

bool read_ids(std::string_view word, Header& header) {
  const std::optional<std::string_view> after_slash = take_after_last(word, "/");
  const auto first = to_integer<std::int32_t>(word);
  const auto tid = after_slash ? to_integer<std::int32_t>(*after_slash) : first;
  if (!first || !tid || *first < no_id || *tid < no_id) return false;
  header.pid = after_slash && *first > 0 ? *first : no_id;
  header.tid = *tid;
  return header.has_id_column = true;
}

/// A name may hold anything, so the columns are taken from the right.
void read_task_columns(std::string_view text, Header& header) {
  text = trim(text);
  // `-F +tod` adds a date and a time of day.
  if (const std::string_view time = last_word(text); time.size() > 9 && time[2] == ':' && time[5] == ':')
    text = without_last_word(without_last_word(text));
  // `-F +misc` adds letters for the processor's mode.
  if (const std::string_view before = without_last_word(text);
      !before.empty() && (is_digit(before.back()) || before.back() == ']') &&
      last_word(text).find_first_not_of("KUHGgMESp") == npos) {
    text = before;
  }
  if (std::string_view word = last_word(text); skip_prefix(word, "[") && skip_suffix(word, "]")) {
    if (const auto cpu = to_integer<std::int32_t>(word)) {
      if (*cpu >= 0 && *cpu < static_cast<std::int32_t>(cpu_limit))
        header.cpu = static_cast<std::uint32_t>(*cpu);
      text = without_last_word(text);
    }
  }
  if (read_ids(last_word(text), header)) text = without_last_word(text);
  const bool unknown = text.starts_with(':') && to_integer<std::int32_t>(text.substr(1));
  header.comm = unknown ? std::string_view() : text;
}

/// `sched:sched_switch` is a tracepoint; `cycles:ppp`, `cpu/event=0x3c/u` and `mem:0x1000:rw` are not.
void set_event(std::string_view name, Header& header) {
  header.event = name;
  const std::string_view group = take_until(name, ':');
  header.is_tracepoint =
      name.find_first_not_of("ukhIGHpPSDWebR") != npos && group != "mem" && !contains(group, "/");
  if (header.is_tracepoint) header.event = name.substr(0, name.find_first_of(":/"));
}

void read_event_columns(std::string_view text, Header& header) {
  header.rest = text = trim_front(text);
  std::string_view word = take_word(text);
  if (all_digits(word)) {
    // With no event column, a lone number before a symbol is an address.
    std::string_view after = text;
    const std::string_view next = take_word(after);
    if (!next.empty() && !next.ends_with(':') && !is_hex(next)) return;
    header.period = to_integer<std::int64_t>(word).value_or(0);
    header.rest = text;
    word = take_word(text);
  }
  if (word.starts_with("PERF_RECORD_") || !skip_suffix(word, ":")) return;
  set_event(word, header);
  header.rest = text;
}

/// Takes `(FILE)` off the end. Both a C++ name and a file's may hold parentheses of their own.
std::optional<std::string_view> take_module(std::string_view& text) {
  if (!text.ends_with(')')) return std::nullopt;
  std::size_t open = text.size();
  for (int depth = 0; open-- > 0;) {
    depth += text[open] == ')' ? 1 : text[open] == '(' ? -1 : 0;
    if (depth == 0) break;
  }
  if (open == npos || (open > 0 && !is_blank(text[open - 1]))) return std::nullopt;
  const std::string_view module = text.substr(open + 1, text.size() - open - 2);
  text = trim_back(text.substr(0, open));
  return module;
}

bool is_unknown(std::string_view name) { return name == "[unknown]" || name == "unknown"; }

}  // namespace

std::optional<Header> read_header(std::string_view line) {
  constexpr std::size_t longest_task_columns = 512;
  for (std::size_t colon = line.find(':'); colon < longest_task_columns; colon = line.find(':', colon + 1)) {
    if (colon + 1 < line.size() && !is_blank(line[colon + 1])) continue;
    const auto ts = read_seconds(last_word(line.substr(0, colon)));
    if (!ts) continue;
    Header header{.ts = *ts};
    read_task_columns(without_last_word(line.substr(0, colon)), header);
    read_event_columns(line.substr(colon + 1), header);
    return header;
  }
  return std::nullopt;
}

Header read_header_without_time(std::string_view line) {
  Header header;
  if (std::string_view event = last_word(line); skip_suffix(event, ":")) {
    set_event(event, header);
    line = without_last_word(line);
  }
  Header before_period;
  read_task_columns(without_last_word(line), before_period);
  if (all_digits(last_word(line)) && before_period.has_id_column) {
    header.period = to_integer<std::int64_t>(last_word(line)).value_or(0);
    line = without_last_word(line);
  }
  read_task_columns(line, header);
  return header;
}

std::optional<Frame> read_frame(std::string_view line) {
  if (!is_hex(take_word(line))) return std::nullopt;
  Frame frame;
  if (const auto module = take_module(line)) {
    frame.has_module_column = true;
    frame.inlined = module == "inlined";
    if (!frame.inlined && !is_unknown(*module)) frame.module = *module;
    skip_suffix(frame.module, " (deleted)");
  }
  if (std::string_view name = line; is_hex(take_after_last(name, "+0x").value_or(""))) line = name;
  // simpleperf calls an address with no symbol `libfoo.so[+1a2b]`.
  if (!is_unknown(line) && !(line.ends_with(']') && contains(line, "[+"))) frame.function = line;
  return frame;
}

}  // namespace zonetrace::trace::perf_script
