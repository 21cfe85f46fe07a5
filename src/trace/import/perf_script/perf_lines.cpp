#include "trace/import/perf_script/perf_lines.hpp"

#include "trace/import/text/line_import.hpp"
#include "trace/kernel/event_type.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::perf_script {
namespace {

constexpr std::size_t longest_task_columns = 512;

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

/// Older versions print a tracepoint without its group. A counter's columns start with a number instead.
bool is_bare_tracepoint(const Header& header) {
  std::string_view rest = header.rest;
  if (rest.empty() || header.event.find_first_of(":/.-") != npos) return false;
  if (kernel::type_named(header.event).has_meaning()) return true;
  return header.period == 0 && contains(header.event, "_") && !is_hex(take_word(rest));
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
  header.is_tracepoint = header.is_tracepoint || is_bare_tracepoint(header);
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

/// Without the `+0x1f` that `symoff` adds to a symbol, and `dsoff` to a file.
std::string_view without_offset(std::string_view name) {
  std::string_view bare = name;
  return is_hex(take_after_last(bare, "+0x").value_or("")) ? bare : name;
}

/// Cuts off what follows the sampled instruction's symbol and file.
std::string_view without_later_columns(std::string_view rest) {
  for (const std::string_view label : {" => ", " ABI:", " ilen:", " insn:", " IPC:", " 0x"})
    rest = trim_back(rest.substr(0, rest.find(label)));
  // The physical address and the sizes of pages have no label, so the frame's own end is looked for.
  const std::size_t file_end = rest.rfind(')');
  std::string_view up_to_file = rest.substr(0, file_end + 1);
  const std::string_view file = take_module(up_to_file).value_or("");
  if (file.starts_with('/') || file.starts_with('[')) return rest.substr(0, file_end + 1);
  const std::size_t offset = rest.rfind("+0x");
  const bool has_no_file = offset != npos && (file_end == npos || file_end < offset);
  return has_no_file ? rest.substr(0, rest.find(' ', offset)) : rest;
}

/// Where the last column of numbers starts. perf pads each to 16 places, and a word in a symbol is short.
std::size_t find_last_address(std::string_view columns) {
  constexpr std::size_t shortest_address = 6;
  std::size_t found = 0;
  for (std::string_view rest = columns; !rest.empty();) {
    const std::string_view word = take_word(rest);
    const auto start = static_cast<std::size_t>(word.data() - columns.data());
    const bool is_padded = start >= 2 && is_blank(columns[start - 2]);
    const bool is_long = word.size() >= shortest_address && std::any_of(word.begin(), word.end(), is_digit);
    if (is_hex(word) && (is_padded || is_long)) found = start;
  }
  return found;
}

bool is_page_size(std::string_view word) {
  return word == "N/A" || (word.size() > 1 && contains("KMG", word.substr(word.size() - 1)) &&
                           all_digits(word.substr(0, word.size() - 1)));
}

constexpr std::size_t address_width = 16;

bool is_unknown(std::string_view name) { return name == "[unknown]" || name == "unknown"; }

}  // namespace

std::optional<Header> read_header(std::string_view line) {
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

std::optional<Header> read_plain_header_without_time(std::string_view line) {
  for (std::size_t colon = line.find(':'); colon < longest_task_columns; colon = line.find(':', colon + 1)) {
    if (colon + 1 < line.size() && !is_blank(line[colon + 1])) continue;
    Header header = read_header_without_time(line.substr(0, colon + 1));
    if (!header.has_id_column || header.event.empty() || is_digit(header.event.front())) continue;
    // An event without a time is of no use to the scheduler's tables, so it is only a sample.
    if (!header.is_tracepoint) header.rest = trim_front(line.substr(colon + 1));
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
    if (const std::string_view file = without_offset(*module); !frame.inlined && !is_unknown(file))
      frame.module = file;
    skip_suffix(frame.module, " (deleted)");
  }
  line = without_offset(line);
  // simpleperf calls an address with no symbol `libfoo.so[+1a2b]`.
  if (!is_unknown(line) && !(line.ends_with(']') && contains(line, "[+"))) frame.function = line;
  return frame;
}

// Before it may stand a data address with its own symbol and file, the data's source, weights and flags.
std::optional<Frame> read_only_frame(std::string_view rest) {
  rest = without_later_columns(rest);
  std::string_view without_file = rest;
  take_module(without_file);
  return read_frame(rest.substr(find_last_address(without_file)));
}

bool is_padded_frame(std::string_view line) {
  constexpr std::size_t widest_tab = 8;
  const std::size_t end = line.find(' ', line.find_first_not_of(" \t"));
  const std::size_t widest = line.starts_with('\t') ? 1 : widest_tab;
  return end > address_width && end <= address_width + widest && is_blank(line.front()) && read_frame(line);
}

bool is_annotation(std::string_view line) {
  std::string_view rest = line;
  const std::string_view first = take_word(rest);
  if (line.starts_with('|')) return all_digits(first.substr(1));
  if (line.empty() || !is_blank(line.front())) return false;
  for (const std::string_view label : {"ABI:", "ilen:", "insn:", "IPC:"}) {
    if (first.starts_with(label)) return true;
  }
  if (first.starts_with("0x") && contains(first, "/")) return true;
  // A physical address has no tab before it, and at most the sizes of pages after it.
  if (is_hex(first) && rest.empty()) return line.size() == address_width;
  if (is_hex(first) || is_page_size(first)) {
    while (!rest.empty()) {
      if (!is_page_size(take_word(rest))) return false;
    }
    return true;
  }
  // `  main.c:12` or `  libc.so.6[905b]`.
  const bool stands_as_source = rest.empty() || line.find_first_not_of(' ') == 2;
  return stands_as_source && line.find_first_of(":[") != npos;
}

}  // namespace zonetrace::trace::perf_script
