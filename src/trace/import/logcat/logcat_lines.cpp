#include "trace/import/logcat/logcat_lines.hpp"

#include "trace/import/text/line_layout.hpp"
#include "trace/model/log.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::logcat {
namespace {

/// liblog cuts a line's head at 128 bytes, and Android Studio pads it.
constexpr std::size_t longest_fields = 512;

/// Android Studio calls the fatal priority Assert.
std::optional<char> priority_of(std::string_view word) {
  if (word == "A") return 'F';
  return word.size() == 1 && contains(log_priorities, word) ? std::optional(word[0]) : std::nullopt;
}

std::optional<std::int32_t> id_in(std::string_view word) {
  word = trim(word);
  return all_digits(word) ? to_integer<std::int32_t>(word) : std::nullopt;
}

void take_zone(std::string_view& text, Fields& fields) {
  std::string_view rest = text;
  const std::string_view word = take_word(rest);
  if (word.size() != 5 || (word[0] != '+' && word[0] != '-') || !all_digits(word.substr(1))) return;
  const int number = id_in(word.substr(1)).value_or(0);
  if (number > 2400) return;
  fields.zone = (number / 100 * 60 + number % 100) * (word[0] == '-' ? -1 : 1);
  text = rest;
}

/// Where `mark` first stands before a space or the end of the line, from `from` on.
std::size_t find_before_space(std::string_view text, std::string_view mark, std::size_t from = 0) {
  const std::string_view head = text.substr(0, longest_fields);
  for (std::size_t at = head.find(mark, from); at != npos; at = head.find(mark, at + 1)) {
    if (at + mark.size() == text.size() || is_blank(text[at + mark.size()])) return at;
  }
  return npos;
}

/// `end` is the offset of the colon.
Fields with_message(Fields fields, std::string_view tag, std::string_view text, std::size_t end) {
  fields.tag = trim(tag);
  fields.message = text.substr(std::min(end + 2, text.size()));
  return fields;
}

/// `TAG: MESSAGE`
std::optional<Fields> with_tag(const Fields& fields, std::string_view text) {
  const std::size_t colon = find_before_space(text, ":");
  return colon == npos ? std::nullopt
                       : std::optional(with_message(fields, text.substr(0, colon), text, colon));
}

bool take_priority_and_slash(std::string_view& text, Fields& fields) {
  const auto priority = text.size() > 1 && text[1] == '/' ? priority_of(text.substr(0, 1)) : std::nullopt;
  if (!priority) return false;
  fields.priority = *priority;
  text.remove_prefix(2);
  return true;
}

/// `TAG([UID:]PID): MESSAGE` of the layouts `brief` and `time`, or `TAG: MESSAGE` of `tag`.
std::optional<Fields> read_brief(std::string_view text, Fields fields) {
  const std::size_t colon = find_before_space(text, ":");
  if (colon == npos) return std::nullopt;
  const std::size_t open = text.rfind('(', colon);
  // The first colon may be the uid's.
  const std::size_t close = open == npos ? npos : find_before_space(text, "):", open);
  if (close != npos && close - open < 24) {
    std::string_view ids = text.substr(open + 1, close - open - 1);
    if ((fields.pid = id_in(take_after_last(ids, ":").value_or(ids))))
      return with_message(fields, text.substr(0, open), text, close + 1);
  }
  if (text.substr(0, colon).find_first_of("()") != npos) return std::nullopt;
  return with_message(fields, text.substr(0, colon), text, colon);
}

/// Android Studio's `PID-TID/PROCESS P/TAG: MESSAGE`, and since 2022, `PID-TID TAG PROCESS P  MESSAGE`.
std::optional<Fields> read_studio(std::string_view ids, std::string_view text, Fields fields) {
  fields.pid = id_in(take_until(ids, '-'));
  fields.tid = id_in(take_until(ids, '/'));
  if (!fields.pid || !fields.tid) return std::nullopt;
  const auto set_process = [&](std::string_view name) {
    // It shortens a long name in the middle.
    if (name != "?" && !name.starts_with("pid-") && !contains(name, "..."))
      fields.process = name == "system_process" ? "system_server" : name;
  };
  if (take_priority_and_slash(text, fields)) {
    set_process(ids);
    return with_tag(fields, text);
  }
  std::string_view last;
  for (std::string_view rest = text.substr(0, longest_fields); !rest.empty();) {
    const std::string_view word = take_word(rest);
    const auto end = static_cast<std::size_t>(word.data() + word.size() - text.data());
    if (const auto priority = priority_of(word); priority && !last.empty()) {
      fields.priority = *priority;
      // It can be told to leave out either column.
      const auto before = static_cast<std::size_t>(last.data() - text.data());
      fields.tag = before == 0 ? last : trim(text.substr(0, before));
      if (before != 0) set_process(last);
      fields.message = text.substr(end);
      if (!skip_prefix(fields.message, "  ")) skip_prefix(fields.message, " ");
      return fields;
    }
    last = word;
  }
  return std::nullopt;
}

/// `[UID:]PID:TID P/TAG ]`
std::optional<Fields> read_heading(std::string_view text) {
  Fields fields;
  take_zone(text, fields);
  const std::size_t slash = text.find('/');
  if (slash == npos || slash == 0 || !skip_suffix(text, "]")) return std::nullopt;
  std::string_view ids = text.substr(0, slash - 1);
  text.remove_prefix(slash - 1);
  // Up to Android 4.0, the tid is in hexadecimal.
  fields.tid = to_integer<std::int32_t>(trim(take_after_last(ids, ":").value_or("")));
  fields.pid = id_in(take_after_last(ids, ":").value_or(ids));
  if (!fields.pid || fields.tid.value_or(-1) < 0 || !take_priority_and_slash(text, fields))
    return std::nullopt;
  fields.tag = trim(text);
  return fields;
}

/// What a quoted mail, `grep -n` and `cat -n` put before a line.
std::string_view without_quoting(std::string_view line) {
  while (skip_prefix(line, ">")) line = trim_front(line);
  const std::size_t digits = line.find_first_not_of("0123456789");
  const bool is_numbered = digits != 0 && digits != npos && (line[digits] == ':' || line[digits] == '\t');
  return is_numbered ? trim_front(line.substr(digits + 1)) : line;
}

}  // namespace

WholeSeconds take_whole_seconds(std::string_view& text) {
  std::string_view rest = trim_front(text);
  WholeSeconds time;
  if (const auto date = take_date_time(rest)) {
    time = date->year ? WholeSeconds{TimeForm::with_year, date->in(*date->year)}
                      : WholeSeconds{TimeForm::without_year, date->in_year};
  } else if (const auto seconds = take_integer<std::uint32_t>(rest)) {
    time = {TimeForm::seconds, *seconds * one_second};
  }
  if (time.form == TimeForm::absent || rest.size() < 2 || rest[0] != '.' || !is_digit(rest[1])) return {};
  text = rest.substr(1);
  return time;
}

std::optional<Fields> read_fields(std::string_view text) {
  Fields fields;
  take_zone(text, fields);
  text = trim_front(text);
  if (take_priority_and_slash(text, fields)) return read_brief(text, fields);
  std::string_view first = take_word(text);
  if (!first.empty() && is_digit(first[0]) && contains(first, "-")) return read_studio(first, text, fields);
  // [UID] PID TID P TAG: MESSAGE. Android 7 has a colon after the uid, and no space before a pid of five
  // digits.
  first = take_after_last(first, ":").value_or(first);
  std::string_view second = take_word(text);
  std::optional<char> priority;
  for (int words = 0; words < 2 && !priority; ++words) {
    const std::string_view word = take_word(text);
    if (!(priority = priority_of(word))) first = std::exchange(second, word);
  }
  fields.pid = id_in(first);
  fields.tid = id_in(second);
  if (!priority || !fields.pid || !fields.tid) return std::nullopt;
  fields.priority = *priority;
  return with_tag(fields, text);
}

std::optional<Line> read_line(std::string_view line) {
  line = without_quoting(trim_front(line));
  const bool is_heading = skip_prefix(line, "[");
  auto [form, ts] = take_whole_seconds(line);
  if (form != TimeForm::absent) {
    ts += take_fraction(line, one_second);
    // `logcat -v time` of old, and copies from Eclipse, put a colon here.
    skip_prefix(line, ":");
    if (line.empty() || !is_blank(line[0])) return std::nullopt;
  } else if (is_heading || line.size() < 2 || line[1] != '/') {
    return std::nullopt;
  }
  const auto fields = is_heading ? read_heading(line) : read_fields(line);
  return fields ? std::optional(Line{form, ts, is_heading, *fields}) : std::nullopt;
}

std::optional<Layout> find_layout(std::string_view head) {
  std::optional<Layout> layout;
  bool has_divider = false;
  int lines = 0, others = 0;
  while (!head.empty()) {
    const std::string_view whole = take_until(head, '\n');
    // A binary file may hold lines of a log.
    if (!layout && !has_divider && whole.find('\0') != npos) return std::nullopt;
    const std::string_view text = trim_back(whole);
    if (const auto line = read_line(text)) {
      // A sentence such as "I/O error: disk full" reads like the layout `tag`.
      if (!line->fields.pid && contains(line->fields.tag, " ")) continue;
      ++lines;
      if (layout && (layout->form != TimeForm::absent || line->form == TimeForm::absent)) continue;
      // No device stays on for so long, and `epoch` pads its seconds to 19 places.
      constexpr Timestamp year_1980 = 315'532'800 * one_second;
      layout = {line->form, line->is_heading,
                line->form == TimeForm::seconds && (line->ts > year_1980 || text.find('.') >= 19)};
    } else if (read_divider(text)) {
      has_divider = true;
    } else if (layout && layout->has_headings) {
      continue;
    } else if (read_line_head(text)) {
      return std::nullopt;
    } else if (!text.empty() && !is_blank(text[0])) {
      ++others;
    }
  }
  // A few such lines may be quoted in any text.
  constexpr int longest_title = 20;
  if (!has_divider && others > longest_title + lines) return std::nullopt;
  return layout || !has_divider ? layout : Layout();
}

std::optional<Divider> read_divider(std::string_view line) {
  line = without_quoting(trim(line));
  if (!skip_prefix(line, "--------- ")) return std::nullopt;
  const bool is_switch = skip_prefix(line, "switch to ");
  if (!is_switch && !skip_prefix(line, "beginning of ")) return std::nullopt;
  // Up to Android 4.4, the buffers are devices.
  skip_prefix(line, "/dev/log/");
  return Divider{take_word(line), is_switch};
}

}  // namespace zonetrace::trace::logcat
