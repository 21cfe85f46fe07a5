#include "trace/import/logcat/bugreport.hpp"

#include "runtime/text/quantities.hpp"
#include "trace/import/text/window_parser.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::logcat {
namespace {

constexpr std::string_view report_title = "== dumpstate: ";

bool is_section_heading(std::string_view line) {
  return line.starts_with("------ ") && line.ends_with(" ------");
}

std::optional<DateTime> date_of_report(std::string_view head) {
  const std::size_t at = head.substr(0, 2048).find(report_title);
  if (at == npos || (at != 0 && head[at - 1] != '\n')) return std::nullopt;
  head.remove_prefix(at + report_title.size());
  const auto date = take_date_time(head);
  return date && date->year ? date : std::nullopt;
}

}  // namespace

bool is_bugreport(std::string_view head) { return date_of_report(head).has_value(); }

// LAST LOGCAT is of the boot before, and a KERNEL LOG may come from dmesg.
std::optional<std::string_view> read_log_section(std::string_view line) {
  constexpr std::pair<std::string_view, std::string_view> sections[] = {
      {"SYSTEM", ""}, {"EVENT", "events"}, {"RADIO", "radio"}, {"STATS", "stats"}, {"KERNEL", "kernel"}};
  if (!is_section_heading(line)) return std::nullopt;
  take_word(line);
  const std::string_view name = take_word(line);
  if (!line.starts_with("LOG (logcat ")) return std::nullopt;
  for (const auto& [title, buffer] : sections) {
    if (title == name) return buffer;
  }
  return std::nullopt;
}

Input Bugreport::log_of(Input report) {
  clock.taken_at = date_of_report(report->peek(head_size));
  // Other sections hold dumps with no limit on their lines.
  return stream_of_pieces([this, report = std::move(report), within_line = false](std::string& out) mutable {
    const std::string_view piece = report->peek(input_piece_size);
    const std::size_t whole = piece.size() < input_piece_size ? 0 : piece.rfind('\n') + 1;
    const std::string_view lines = whole == 0 ? piece : piece.substr(0, whole);
    for (std::string_view rest = lines; !rest.empty();) {
      const std::size_t left = rest.size();
      const std::string_view line = take_until(rest, '\n');
      if (within_line ? section_ == Section::log : read(trim_back(line))) out += line;
      within_line = line.size() == left;
      if (!within_line) out += '\n';
    }
    report->skip(lines.size());
    return !piece.empty();
  });
}

void Bugreport::begin_section(std::string_view heading) {
  const auto buffer = read_log_section(heading);
  section_ = buffer                                                  ? Section::log
             : heading.starts_with("------ PROCESSES AND THREADS (") ? Section::threads
                                                                     : Section::other;
  if (buffer) {
    buffer_ = *buffer;
    const auto end = log_ends_.find(buffer_);
    repeats_until_ = end == log_ends_.end() ? std::nullopt : std::optional(end->second);
  } else if (!contains(heading, " was the duration of ")) {
    ++other_sections_;
  }
}

// dumpstate prints the system's log again at its end, from the whole second in which it first did.
bool Bugreport::is_repeated(std::string_view line) {
  auto [form, ts] = take_whole_seconds(line);
  if (form == TimeForm::absent) return false;
  ts += take_fraction(line, one_second);
  if (repeats_until_ && ts <= *repeats_until_ && *repeats_until_ - ts < 300 * one_day) return true;
  repeats_until_.reset();
  log_ends_[buffer_] = ts;
  return false;
}

bool Bugreport::read(std::string_view line) {
  if (is_section_heading(line)) {
    begin_section(line);
    return section_ == Section::log;
  }
  // Up to Android 6, a section ends in `[logcat: 0.3s elapsed]`.
  if (section_ == Section::log) return !line.starts_with("[logcat: ") && !is_repeated(line);
  section_ == Section::threads ? read_thread(line) : read_fact(trim_front(line));
  return false;
}

void Bugreport::read_fact(std::string_view line) {
  constexpr std::pair<std::string_view, std::string_view> properties[] = {
      {"[ro.product.model]: [", "device"},
      {"[ro.build.version.sdk]: [", "sdk"},
      {"[persist.sys.timezone]: [", "time_zone"}};
  if (section_ == Section::header) {
    if (skip_prefix(line, "Build fingerprint: '")) facts_.emplace("build", take_until(line, '\''));
    if (skip_prefix(line, "Kernel: Linux version ")) facts_.emplace("kernel", take_word(line));
  } else if (line.starts_with('[')) {
    for (const auto& [start, name] : properties) {
      if (skip_prefix(line, start)) facts_.emplace(name, take_until(line, ']'));
    }
  } else if (skip_prefix(line, "nowRTC=")) {
    if (!clock.zone) read_alarm_clock(line);
  } else if (skip_prefix(line, "PID #")) {
    // The activity manager's PID #1234: ProcessRecord{HASH 1234:NAME/USER}
    const auto pid = take_integer<std::int32_t>(line);
    if (!pid || !skip_prefix(line, ": ProcessRecord{")) return;
    take_until(line, ':');
    tasks_.push_back({*pid, no_id, std::string(take_until(line, '/'))});
  }
}

// AlarmManagerService's dump gives one instant on three clocks: nowRTC=MS=DATE nowELAPSED=MS
void Bugreport::read_alarm_clock(std::string_view text) {
  constexpr std::int64_t millisecond = 1'000'000, minute = 60'000, year_2100 = 4'102'444'800'000;
  const auto real = to_integer<std::int64_t>(take_until(text, '='));
  const auto local = take_date_time(text);
  if (!real || *real < 0 || *real > year_2100 || !local || !local->year) return;
  const std::int64_t ahead = local->in(*local->year) / millisecond - *real / 1000 * 1000;
  if (ahead % minute != 0 || std::abs(ahead) > 24 * 60 * minute) return;
  clock.zone = static_cast<int>(ahead / minute);
  const auto elapsed = to_integer<std::int64_t>(take_after_last(text, "nowELAPSED=").value_or(""));
  if (elapsed && *elapsed >= 0 && *elapsed <= *real) clock.boot_time = (*real - *elapsed) * millisecond;
}

// Toybox's ps leaves some columns after the ids blank, so the name is found behind the column TIME.
void Bugreport::read_thread(std::string_view line) {
  std::string_view rest = line;
  if (thread_columns_.empty()) {
    while (!rest.empty()) thread_columns_.emplace_back(take_word(rest));
    if (!line.ends_with("TIME CMD")) section_ = Section::other;
    return;
  }
  std::optional<std::int32_t> pid, tid;
  for (std::size_t column = 0; !rest.empty(); ++column) {
    std::string_view word = take_word(rest);
    const std::string_view title =
        column < thread_columns_.size() ? std::string_view(thread_columns_[column]) : "";
    if (title == "PID") pid = to_integer<std::int32_t>(word);
    if (title == "TID") tid = to_integer<std::int32_t>(word);
    if (pid > 0 && tid > 0 && word.size() >= 8 && word[word.size() - 3] == ':' &&
        word[word.size() - 6] == ':')
      return tasks_.push_back({pid.value_or(0), tid.value_or(0), std::string(rest)});
  }
}

void Bugreport::add_facts(Model& model) const {
  for (const auto& [name, value] : facts_) model.add_fact(name, value);
  model.add_diagnostic({"skipped_sections", other_sections_, Harm::harmless,
                        text::format_count(other_sections_, "section") +
                            " of the bugreport beside its log, read only for names and the clock"});
}

std::vector<ListedTask> Bugreport::listed_tasks(StringPool& strings) const {
  std::vector<ListedTask> tasks;
  for (const Task& task : tasks_) {
    if (!task.name.empty()) tasks.push_back({task.pid, task.tid, strings.intern(task.name)});
  }
  return tasks;
}

}  // namespace zonetrace::trace::logcat
