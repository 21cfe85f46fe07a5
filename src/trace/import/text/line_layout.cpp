#include "trace/import/text/line_layout.hpp"

#include <limits>

#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// No head is this long, so a line's payload is never searched.
constexpr std::size_t longest_head = 512;
constexpr std::size_t longest_flags = 10;

std::optional<std::int64_t> take_digits(std::string_view& text) {
  return !text.empty() && is_digit(text.front()) ? take_integer<std::int64_t>(text) : std::nullopt;
}

std::optional<Timestamp> scaled(std::int64_t count, std::int64_t unit, std::int64_t extra) {
  // Durations keep two values below zero for themselves.
  constexpr std::int64_t latest = std::numeric_limits<Timestamp>::max() - 2;
  return count <= (latest - extra) / unit ? std::optional(count * unit + extra) : std::nullopt;
}

/// `14186.690000:`, `10607789211us+:` or `90210:`.
bool take_time(std::string_view& text, Stamp& stamp) {
  std::string_view rest = text;
  const auto whole = take_digits(rest);
  if (!whole) return false;
  std::optional<Timestamp> ts;
  const bool in_ticks = rest.starts_with(':');
  if (skip_prefix(rest, ".")) {
    ts = scaled(*whole, 1'000'000'000, take_fraction(rest, 1'000'000'000));
  } else if (skip_prefix(rest, "us")) {
    if (!rest.empty() && contains(" +!#*@$", rest.substr(0, 1))) rest.remove_prefix(1);
    ts = scaled(*whole, 1000, 0);
  } else {
    ts = scaled(*whole, 1, 0);
  }
  if (!ts || !skip_prefix(rest, ":")) return false;
  stamp.ts = *ts;
  stamp.in_ticks = in_ticks;
  text = rest;
  return true;
}

bool take_flags(std::string_view& text, Stamp& stamp) {
  const std::string_view flags = take_word(text);
  stamp.context = context_of_flags(flags);
  return flags.size() >= 3 && flags.size() <= longest_flags;
}

bool take_cpu(std::string_view& text, Stamp& stamp) {
  const auto cpu = take_digits(text);
  stamp.cpu = static_cast<CpuId>(cpu.value_or(0));
  return cpu && *cpu < cpu_limit;
}

/// Without what `grep -n`, `cat -n`, quoting in a mail, or `dmesg` with its `<4>[  12.345678][  T1]` puts
/// before it.
std::string_view without_log_prefix(std::string_view text) {
  constexpr std::size_t padded_size = 16;
  if (text.size() > padded_size && text[text.size() - padded_size] == ' ') {
    const std::string_view prefix = text.substr(0, text.size() - padded_size);
    if (prefix.ends_with('\t') || prefix.ends_with('-') || trim_back(prefix).ends_with(':'))
      text.remove_prefix(prefix.size());
  }
  text = trim_front(text);
  while (skip_prefix(text, "> ")) text = trim_front(text);
  const std::string_view rest = without_kernel_log_prefix(text);
  return rest.starts_with(' ') ? trim_front(rest) : text;
}

std::optional<TaskColumn> read_name_and_ids(std::string_view text) {
  TaskColumn task;
  text = trim_back(text);
  if (skip_suffix(text, ")")) {
    const std::string_view tgid = trim(take_after_last(text, "(").value_or("?"));
    const auto number = to_integer<std::int32_t>(tgid);
    if (!number && tgid.find_first_not_of('-') != npos) return std::nullopt;
    if (number.value_or(0) > 0) task.tgid = *number;
    text = trim_back(text);
  }
  const std::string_view digits = take_after_last(text, "-").value_or("");
  const auto tid = all_digits(digits) ? to_integer<std::int32_t>(digits) : std::nullopt;
  if (!tid) return std::nullopt;
  task.tid = *tid;
  task.name = without_log_prefix(text);
  const bool placeholder = task.name.starts_with('<') && task.name.ends_with('>') &&
                           (task.name == "<...>" || task.name == "<idle>" || task.name == "<unknown>" ||
                            all_digits(task.name.substr(1, task.name.size() - 2)));
  if (placeholder) task.name = {};
  return task;
}

/// `rcu_tort-70   1dNh3. 10607789211us :`, where the CPU has no brackets and runs into the flags.
std::optional<LineHead> read_latency_head(std::string_view line) {
  for (std::size_t dash = line.find('-'); dash < longest_head; dash = line.find('-', dash + 1)) {
    std::string_view rest = line.substr(dash + 1);
    if (!take_digits(rest) || rest.empty() || !is_blank(rest.front())) continue;
    const std::string_view column = line.substr(0, line.size() - rest.size());
    rest = trim_front(rest);
    Stamp stamp;
    if (!take_cpu(rest, stamp) || !take_flags(rest, stamp) || !take_time(rest, stamp)) continue;
    if (const auto task = read_name_and_ids(column)) return LineHead{*task, stamp, rest};
  }
  return std::nullopt;
}

}  // namespace

std::string_view without_kernel_log_prefix(std::string_view line) {
  std::string_view rest = line;
  if (rest.size() > 3 && rest[0] == '<' && is_digit(rest[1]) && rest[2] == '>') rest.remove_prefix(3);
  if (!skip_prefix(rest, "[") || !contains(rest, "]")) return line;
  const std::string_view time = trim(take_until(rest, ']'));
  if (time.empty() || !is_digit(time.back()) || time.find_first_of(".:") == npos) return line;
  if (rest.starts_with('[')) take_until(rest, ']');
  return rest;
}

// The place of the context letter differs on real-time kernels, but no other flag uses its letters
// (trace_print_lat_fmt in kernel/trace/trace_output.c).
Context context_of_flags(std::string_view flags) {
  // The kernel's sign for flags that it cannot tell.
  if (flags == "X...") return Context::unknown;
  const std::size_t letter = flags.find_first_of("hHsSzZ", 2);
  return letter == npos                   ? Context::task
         : to_lower(flags[letter]) == 's' ? Context::soft_irq
                                          : Context::hard_irq;
}

std::int64_t take_fraction(std::string_view& text, std::int64_t unit) {
  std::int64_t fraction = 0;
  for (; !text.empty() && is_digit(text.front()); text.remove_prefix(1))
    fraction += (text.front() - '0') * (unit /= 10);
  return fraction;
}

std::string system_call_event(std::string_view name, std::string_view rest) {
  if (!skip_prefix(name, "sys_") || (!rest.starts_with('(') && !rest.starts_with(" -> "))) return {};
  return std::string(rest.starts_with('(') ? "sys_enter_" : "sys_exit_").append(name);
}

std::optional<TaskColumn> read_task_column(std::string_view text) {
  // A comment can quote an event, and the payload of a line in the latency layout can hold one.
  if (text.starts_with("# ") || text.starts_with("#\t") || read_latency_head(text)) return std::nullopt;
  return read_name_and_ids(text);
}

std::optional<Stamp> take_stamp(std::string_view& text) {
  std::string_view rest = text;
  Stamp stamp;
  if (!skip_prefix(rest, "[") || !take_cpu(rest, stamp) || !skip_prefix(rest, "]")) return std::nullopt;
  rest = trim_front(rest);
  if (!take_time(rest, stamp) && !(take_flags(rest, stamp) && take_time(rest, stamp))) return std::nullopt;
  text = rest;
  return stamp;
}

std::optional<LineHead> read_line_head(std::string_view line) {
  const std::string_view head = line.substr(0, longest_head);
  for (std::size_t bracket = head.find('['); bracket != npos; bracket = head.find('[', bracket + 1)) {
    std::string_view rest = line.substr(bracket);
    const auto stamp = take_stamp(rest);
    const auto task = stamp ? read_task_column(line.substr(0, bracket)) : std::nullopt;
    if (task) return LineHead{*task, *stamp, rest};
  }
  return line.starts_with("# ") ? std::nullopt : read_latency_head(line);
}

std::size_t find_event_line(std::string_view text) {
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t start = text.size() - rest.size();
    if (read_line_head(take_until(rest, '\n'))) return start;
  }
  return npos;
}

bool looks_like_an_event(std::string_view line) {
  line = line.substr(0, longest_head);
  constexpr std::size_t fewest_decimals = 6;
  for (std::size_t point = line.find('.'); point != npos; point = line.find('.', point + 1)) {
    const std::size_t end = line.find_first_not_of("0123456789", point + 1);
    if (end != npos && end > point + fewest_decimals && line[end] == ':') return true;
  }
  for (std::size_t dash = line.find('-'); dash != npos; dash = line.find('-', dash + 1)) {
    std::string_view rest = line.substr(dash + 1);
    if (!take_digits(rest) || (!rest.empty() && !is_blank(rest.front()))) continue;
    rest = trim_front(rest);
    const bool opens_column = skip_prefix(rest, "[") || skip_prefix(rest, "(");
    if (opens_column && (rest.empty() || contains("0123456789- ", rest.substr(0, 1)))) return true;
  }
  return false;
}

}  // namespace zonetrace::trace
