#include "trace/import/logcat/log_assembler.hpp"

#include "trace/model/log_messages.hpp"

namespace zonetrace::trace::logcat {
namespace {

/// What adb, logcat and Android Studio say of themselves among the lines.
bool is_logcat_chatter(std::string_view line) {
  return text::starts_with_any(
             line, {"- waiting for device -", "read: unexpected EOF", "logcat: Unexpected EOF"}) ||
         (line.starts_with("------") && contains(line, "- PROCESS "));
}

}  // namespace

void LogAssembler::find_origin(std::uint32_t writer, BufferTracker::Claim claim, LastOrigin& last) {
  const std::uint64_t key =
      std::uint64_t{writer} << 33 | std::uint64_t{claim.buffer} << 1 | (claim.is_sure ? 1 : 0);
  std::uint32_t origin = origin_ids_.find(key);
  if (origin == none) {
    origin_ids_.put(key, origin = static_cast<std::uint32_t>(origins_.size()));
    origins_.push_back({writer, writers_[writer], claim});
  }
  const Writer& stated = origins_[origin].writer;
  last = {claim, origin, stated.has_zone ? clock_.shift_for_zone(stated.zone) : 0};
}

[[gnu::always_inline]] inline void LogAssembler::begin_message(const ParsedLine& line) {
  const BufferTracker::Claim claim = buffers_.take_claim();
  LastOrigin& last = last_origins_[line.writer];
  if (last.origin == none || last.claim != claim) [[unlikely]] {
    find_origin(line.writer, claim, last);
  }
  message_ts_ = clock_.place(line.ts) + last.zone_shift;
  message_origin_ = last.origin;
  has_messages_ = true;
}

[[gnu::always_inline]] inline void LogAssembler::add_row(PayloadRef message) {
  rows_[row_count_++] = {message_ts_, message, message_origin_};
}

/// A heading with nothing below it is an empty message.
void LogAssembler::end_message() {
  if (std::exchange(awaits_text_, false)) add_row({0, 0});
  message_origin_ = none;
}

void LogAssembler::note_process(std::string_view message) {
  const Writer& writer = origins_[message_origin_].writer;
  if (!writer.may_name_a_process) return;
  const auto notice = read_process_notice(model_.strings.read_locked(writer.tag), message);
  if (!notice) return;
  // The zygote's child logs before the system hears of its pid.
  const Timestamp from = message_ts_ - (notice->starts ? one_second : 0);
  names_.push_back({from, {0, notice->pid, model_.strings.intern(notice->name), notice->starts}});
  if (notice->from_system_server && writer.pid > 0)
    names_.push_back({message_ts_, {0, writer.pid, model_.strings.intern("system_server"), false}});
}

void LogAssembler::add_unusual(const ParsedLine& line, std::string_view text, bool is_whole) {
  using Kind = ParsedLine::Kind;
  // A blank line ends each message of the layout `long`, and an empty message is one more.
  const bool follows_blank = blanks_ > (awaits_text_ ? 1 : 0);
  blanks_ = line.kind == Kind::blank ? blanks_ + 1 : 0;
  if (line.kind == Kind::blank) return;
  const bool is_prompt =
      layout_.has_headings && follows_blank && (is_paste_debris(text) || is_logcat_chatter(text));
  if (line.kind == Kind::continuation && message_origin_ != none && !is_prompt) {
    awaits_text_ = false;
    add_row(line.text);
    return note_process(text);
  }
  end_message();
  if (line.kind == Kind::heading) {
    begin_message(line);
    awaits_text_ = true;
  } else if (const auto divider = read_divider(text)) {
    const StringId buffer = model_.strings.intern(divider->buffer);
    divider->is_switch ? buffers_.switch_to(buffer) : buffers_.begin(buffer);
  } else if (const auto section = read_log_section(text)) {
    buffers_.restart(section->empty() ? none : model_.strings.intern(*section));
  } else if (!is_logcat_chatter(text)) {
    batch_.set_aside(is_whole ? SideLine::Kind::other : SideLine::Kind::cut_off, text, batch_.lines);
    batch_.side_lines.back().events_before = has_messages_ ? 1 : 0;
  }
}

void LogAssembler::add(const ParsedWindow& window) {
  std::string_view kept = window.kept;
  // A line makes at most one row, and a heading from the window before may make another.
  rows_.resize(std::max(rows_.size(), window.lines.size() + 1));
  for (const ParsedLine& line : window.lines) {
    std::string_view text;
    if (line.is_kept) {
      text = kept.substr(0, line.text.size());
      kept.remove_prefix(text.size());
    }
    if (line.kind == ParsedLine::Kind::message) [[likely]] {
      begin_message(line);
      add_row(line.text);
      if (line.is_kept) note_process(text);
    } else {
      batch_.lines = static_cast<std::uint32_t>(&line - window.lines.data());
      add_unusual(line, text, window.ends_in_line_feed || &line != &window.lines.back());
    }
  }
  batch_.lines = static_cast<std::uint32_t>(window.lines.size());
  side_lines_.read(std::exchange(batch_, {}));
  if (model_.log.size() + row_count_ > 2'000'000'000)
    throw Failure("more than 2,000,000,000 lines, which is the limit; split the file");
  sorted_.add({rows_.data(), std::exchange(row_count_, 0)});
}

std::vector<StatedName> LogAssembler::names_by_row() {
  sort_by_time(names_);
  std::vector<StatedName> names;
  const LogColumns& log = model_.log;
  const Timestamp* row = log.ts.begin();
  for (const auto& [ts, name] : names_) {
    row = std::lower_bound(row, log.ts.end() - 1, ts);
    names.push_back(name);
    names.back().row = static_cast<std::size_t>(row - log.ts.begin());
  }
  return names;
}

void LogAssembler::finish(std::string_view format, const ContainerReport& containers) {
  end_message();
  sorted_.add({rows_.data(), row_count_});
  sorted_.finish();
  if (model_.log.size() == 0) {
    if (!containers.cut.empty()) side_lines_.refuse(containers);
    throw Failure(format == "bugreport"
                      ? "this bugreport has no lines in its SYSTEM LOG or EVENT LOG; take another"
                      : "this log has no lines; loosen logcat's filter, and save it again");
  }
  side_lines_.finish(containers);
  model_.metadata.front().second = format;
  const std::vector<StatedName> names = names_by_row();
  clock_.finish(model_);
  settle_origins(model_, builder_.identity(), origins_, names, buffers_.has_switches());
  report_.add_facts(model_);
  builder_.finish(report_.listed_tasks(model_.strings));
}

}  // namespace zonetrace::trace::logcat
