#include "trace/import/logcat/logcat_parser.hpp"

#include "trace/model/log_messages.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::logcat {

std::uint64_t hash_of(const Writer& writer) {
  return mix(
      thread_key(writer.pid, writer.tid) + static_cast<std::uint64_t>(writer.zone),
      (std::uint64_t{writer.tag} << 32 | writer.process) * 128 + static_cast<unsigned char>(writer.priority));
}

std::uint32_t Writers::id_of(const Fields& fields) {
  const Writer writer{fields.pid.value_or(no_id),
                      fields.tid.value_or(no_id),
                      strings_.intern(fields.tag),
                      fields.process.empty() ? none : strings_.intern(fields.process),
                      static_cast<std::int16_t>(fields.zone.value_or(0)),
                      fields.zone.has_value(),
                      fields.priority,
                      may_name_a_process(fields.tag)};
  const std::lock_guard lock(mutex_);
  std::uint32_t id = ids_.find(writer);
  if (id == none) {
    ids_.put(writer, id = static_cast<std::uint32_t>(writers_.size()));
    writers_.push_back(writer);
  }
  return id;
}

Writer Writers::operator[](std::uint32_t id) const {
  const std::lock_guard lock(mutex_);
  return writers_[id];
}

bool Parser::read_second(std::string_view line) {
  std::string_view rest = line;
  const WholeSeconds time = take_whole_seconds(rest);
  const std::size_t size = line.size() - rest.size();
  if (time.form != layout_.form || size > sizeof second_text_) return false;
  second_text_ = second_mask_ = {};
  std::memcpy(second_text_.data(), line.data(), size);
  std::memset(second_mask_.data(), 0xff, size);
  second_size_ = size;
  second_ = time.ts;
  return true;
}

Parser::KnownFields Parser::decode_fields(std::string_view text) {
  const bool starts_well = layout_.form == TimeForm::absent ? text[1] == '/' : text[0] == ' ';
  const auto fields = starts_well ? read_fields(text) : std::nullopt;
  if (!fields) return {};
  return {writers_.id_of(*fields), static_cast<std::uint16_t>(text.size() - fields->message.size()),
          may_name_a_process(fields->tag)};
}

// The second and the fields of a line repeat, so each is read with care only once.
[[gnu::always_inline]] inline bool Parser::parse_usual_line(std::string_view& line, ParsedLine& out) {
  const char* at = line.data();
  const char* const end = at + line.size();
  if (layout_.form != TimeForm::absent) {
    std::uint64_t difference = second_size_ == 0 ? 1 : 0;
#pragma GCC unroll 3
    for (std::size_t i = 0; i < second_text_.size(); ++i)
      difference |= (load_word(at + 8 * i) & second_mask_[i]) ^ second_text_[i];
    if (difference != 0 && !read_second(line)) return false;
    at += second_size_;
    out.ts = second_;
    // Milliseconds, microseconds or nanoseconds.
    for (Timestamp unit = 1'000'000; unit == 1'000'000 || (unit != 0 && is_digit(*at));
         unit /= 1000, at += 3) {
      if (!is_digit(at[0]) || !is_digit(at[1]) || !is_digit(at[2])) return false;
      out.ts += ((at[0] - '0') * 100 + (at[1] - '0') * 10 + (at[2] - '0')) * unit;
    }
  }
  std::size_t colon = scan::first(at, ':');
  while (colon < 62 && at[colon + 1] != ' ') colon += 1 + scan::first<3>(at + colon + 1, ':');
  if (colon >= 62 || at + colon >= end) return false;
  const KnownFields& known =
      fields_.get({at, colon + 2}, [this](std::string_view text) { return decode_fields(text); });
  if (known.writer == none) return false;
  out.writer = known.writer;
  out.is_kept = known.may_name_a_process;
  const char* const message = std::min(at + known.message_offset, end);
  line = {message, static_cast<std::size_t>(end - message)};
  return true;
}

void Parser::parse_any_line(std::string_view& line, ParsedLine& out) {
  using Kind = ParsedLine::Kind;
  const auto read = layout_.has_headings && !contains(line, "[") ? std::nullopt : read_line(line);
  if (read && read->form == layout_.form && read->is_heading == layout_.has_headings) {
    out.kind = read->is_heading ? Kind::heading : Kind::message;
    out.ts = read->ts;
    out.writer = writers_.id_of(read->fields);
    out.is_kept = may_name_a_process(read->fields.tag);
    line = read->is_heading ? line.substr(0, 0) : read->fields.message;
    return;
  }
  out.is_kept = true;
  if (line.empty()) {
    out.kind = Kind::blank;
  } else if (layout_.has_headings) {
    out.kind = read_divider(line) ? Kind::other : Kind::continuation;
  } else if (is_blank(line[0]) && !read && !read_divider(line)) {
    // Android Studio indents the further lines of a message.
    out.kind = Kind::continuation;
    line = trim_front(line);
  } else {
    out.kind = Kind::other;
  }
}

void Parser::parse(const Window& window, ParsedWindow& out) {
  out.lines.clear();
  out.kept.clear();
  out.ends_in_line_feed = window.text.empty() || window.text.back() == '\n';
  const char* const end = window.text.data() + window.text.size();
  for (const char* start = window.text.data(); start < end;) {
    const char* const feed = scan::find(start, end, '\n');
    const auto size = static_cast<std::size_t>(feed - start);
    if (size > line_size_limit) [[unlikely]] {
      throw Failure("a line is longer than 1 MiB, which is the limit; no log has such lines");
    }
    std::string_view line = trim_back({start, size});
    ParsedLine& parsed = out.lines.emplace_back();
    if (layout_.has_headings || !parse_usual_line(line, parsed)) [[unlikely]] {
      parse_any_line(line, parsed);
    }
    parsed.text = {window.offset + static_cast<std::uint64_t>(line.data() - window.text.data()), line.size()};
    if (parsed.is_kept) out.kept += line;
    start = feed + 1;
  }
}

}  // namespace zonetrace::trace::logcat
