#include <fmt/core.h>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/incidents/sightings.hpp"
#include "trace/model/calendar.hpp"
#include "trace/model/log_messages.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// The rest of the first line that starts so.
std::string_view line_after(std::string_view text, std::string_view start) {
  while (!text.empty()) {
    if (std::string_view line = trim(take_until(text, '\n')); skip_prefix(line, start)) return line;
  }
  return {};
}

/// Reads one line of the log at a time, with the function for its tag.
class LogWitness {
 public:
  using Reader = void (LogWitness::*)(std::string_view message);

  LogWitness(const Model& model, Sightings& out) : model_(model), log_(model.log), out_(out) {}

  void read_all() {
    std::vector<Reader> readers;
    for (const LogOrigin& origin : log_.origins) readers.push_back(reader_for(origin));
    std::string scratch;
    for (row_ = 0; row_ < log_.size(); ++row_) {
      if (const Reader reader = readers[log_.origin[row_]]) (this->*reader)(log_.message_of(row_, scratch));
    }
  }

 private:
  Reader reader_for(const LogOrigin& origin) const {
    constexpr std::pair<std::string_view, Reader> by_tag[] = {
        {"am_anr", &LogWitness::read_anr_event},
        {"am_crash", &LogWitness::read_crash_event},
        {"ActivityManager", &LogWitness::read_activity_manager},
        {"ActivityTaskManager", &LogWitness::read_activity_manager},
        {"AndroidRuntime", &LogWitness::read_exception},
        {"libc", &LogWitness::read_signal},
        {"DEBUG", &LogWitness::read_tombstone},
        {"Watchdog", &LogWitness::read_watchdog},
        {"lowmemorykiller", &LogWitness::read_kill},
        {"killinfo", &LogWitness::read_kill_event},
        {"Out of memory", &LogWitness::read_oom_kill}};
    for (const auto& [tag, reader] : by_tag) {
      if (tag == model_.strings[origin.tag]) return reader;
    }
    // ART's tag is its process's name, which the log need not give.
    return origin.utid != none && model_.strings[origin.priority] == "I" ? &LogWitness::read_runtime
                                                                         : nullptr;
  }

  Timestamp now() const { return log_.ts[row_]; }
  Upid writer() const { return model_.process_of(log_.origin_of(row_).utid); }
  bool is_from_main_thread() const {
    return writer() != none && model_.processes[writer()].main_thread == log_.origin_of(row_).utid;
  }

  /// The start of a message, which logcat prints as a row for each line.
  std::string with_next_lines(std::string_view first) const {
    constexpr std::size_t most_lines = 12, most_rows = 100;
    const LogOrigin& origin = log_.origin_of(row_);
    std::string text(first), scratch;
    for (std::size_t row = row_ + 1, lines = 1; row < std::min(log_.size(), row_ + most_rows) &&
                                                lines < most_lines && log_.ts[row] - now() < one_second;
         ++row) {
      const LogOrigin& other = log_.origin_of(row);
      if (other.utid != origin.utid || other.tag != origin.tag) continue;
      text.append("\n").append(log_.message_of(row, scratch));
      ++lines;
    }
    return text;
  }

  Incident& add(Witness witness, Incident incident, bool is_wait = false) {
    out_.push_back({witness, now(), std::move(incident), is_wait});
    return out_.back().incident;
  }
  Incident& add(Witness witness, IncidentKind kind, std::string detail) {
    return add(witness, {.kind = kind, .ts = now(), .detail = std::move(detail)});
  }

  void read_anr_event(std::string_view message) {
    const auto values = event_values(message, {"User", "pid", "Package Name", "Flags", "reason"});
    if (values[2].empty()) return;
    Incident& anr = add(Witness::event_log, anr_declared_at(now(), values[4]));
    anr.pid = to_integer<std::int32_t>(values[1]);
    anr.process_name = values[2];
  }

  // ProcessErrorStateRecord writes `ANR in NAME (ACTIVITY)`, `PID: N` and `Reason: TEXT`.
  void read_activity_manager(std::string_view message) {
    if (message = trim_front(message); skip_prefix(message, "Force finishing activity "))
      return note_visible(take_until(message, '/'));
    if (!skip_prefix(message, "ANR in ")) return;
    const std::string text = with_next_lines(message);
    Incident& anr = add(Witness::log, anr_declared_at(now(), line_after(text, "Reason: ")));
    anr.pid = to_integer<std::int32_t>(line_after(text, "PID: "));
    anr.process_name = message.substr(0, message.find_first_of(" ,\n"));
  }

  /// The system closes the activities of an app that has just crashed.
  void note_visible(std::string_view package) {
    if (!last_crash_ || now() - out_[*last_crash_].told_at > 10 * one_second) return;
    Incident& crash = out_[*last_crash_].incident;
    crash.was_visible =
        crash.was_visible || crash.process_name.substr(0, crash.process_name.find(':')) == package;
  }

  Incident& add_crash(Witness witness, std::string detail, std::string_view process_name) {
    if (!process_name.empty()) last_crash_ = out_.size();
    Incident& crash = add(witness, IncidentKind::crash, std::move(detail));
    crash.process_name = process_name;
    return crash;
  }

  // The pid is that of whoever called the activity manager, and stands in the user's place.
  void read_crash_event(std::string_view message) {
    const auto values =
        event_values(message, {"User", "PID", "Process Name", "Flags", "Exception", "Message"});
    if (values[2].empty()) return;
    Incident& crash = add_crash(Witness::event_log, std::string(values[4]), values[2]);
    const std::int32_t pid = std::max(to_integer<std::int32_t>(values[0]).value_or(0),
                                      to_integer<std::int32_t>(values[1]).value_or(0));
    if (pid > 0 && (writer() == none || pid != model_.processes[writer()].pid)) crash.pid = pid;
  }

  // RuntimeInit writes `FATAL EXCEPTION: THREAD`, `Process: NAME, PID: N`, the exception and its stack.
  void read_exception(std::string_view message) {
    if (!skip_prefix(message, "FATAL EXCEPTION: ") &&
        !skip_prefix(message, "*** FATAL EXCEPTION IN SYSTEM PROCESS: "))
      return;
    const std::string text = with_next_lines(message);
    std::string_view rest = text;
    const std::string_view thread = trim(take_until(rest, '\n'));
    std::string_view exception = trim(take_until(rest, '\n'));
    const auto notice = read_process_notice("AndroidRuntime", exception);
    if (notice || exception.starts_with("PID: ")) exception = trim(take_until(rest, '\n'));
    std::string detail =
        fmt::format("{} on the thread {}", exception.empty() ? "an exception" : exception, thread);
    if (const std::string_view frame = line_after(rest, "at "); !frame.empty())
      detail.append(", at ").append(frame);
    Incident& crash = add_crash(Witness::log, std::move(detail), notice ? notice->name : "");
    crash.upid = writer();
    if (notice) crash.pid = notice->pid;
  }

  // debuggerd's handler, in the process that dies.
  void read_signal(std::string_view message) {
    if (!skip_prefix(message, "Fatal signal ")) return;
    add_crash(Witness::log, fmt::format("signal {}", message.substr(0, message.find(" in tid "))), "").upid =
        writer();
  }

  void read_tombstone(std::string_view message) {
    const auto notice = read_process_notice("DEBUG", message);
    if (!notice) return;
    const std::string text = with_next_lines(message);
    const std::string_view signal = line_after(text, "signal ");
    // That of `debuggerd PID`, which only asks for the stacks.
    if (signal.starts_with("35 ")) return;
    std::string detail = signal.empty() ? "a signal" : fmt::format("signal {}", signal);
    if (const std::string_view why = line_after(text, "Abort message: "); !why.empty())
      detail.append(": ").append(why);
    const std::size_t thread = message.find("name: ");
    if (const std::size_t end = message.rfind(">>>"); thread < end && thread + 6 <= end)
      detail.append(" on the thread ").append(trim(message.substr(thread + 6, end - thread - 6)));
    add_crash(Witness::tombstone, std::move(detail), notice->name).pid = notice->pid;
  }

  void read_watchdog(std::string_view message) {
    if (skip_prefix(message, "*** WATCHDOG KILLING SYSTEM PROCESS: "))
      add_crash(Witness::log, fmt::format("killed by its watchdog: {}", message), "system_server").upid =
          writer();
  }

  // lmkd writes `Kill 'NAME' (PID), uid N, oom_score_adj N to free ...; reason: TEXT`, with `oom_adj` before
  // Android 12. The kernel's driver wrote `Killing 'NAME' (PID), adj N,`.
  void read_kill(std::string_view message) {
    const bool by_lmkd = writer() != none;
    if (!skip_prefix(message, "Kill '") && !skip_prefix(message, "Killing '")) return;
    const std::string_view name = take_until(message, '\'');
    const auto pid = skip_prefix(message, " (") ? take_integer<std::int32_t>(message) : std::nullopt;
    if (!pid) return;
    std::string detail = by_lmkd ? "killed by lmkd" : "killed by the kernel's low-memory killer";
    if (const auto reason = take_after_last(message, "reason: ")) detail.append(": ").append(*reason);
    Incident& kill = add(Witness::log, IncidentKind::low_memory_kill, std::move(detail));
    kill.pid = pid;
    kill.process_name = name;
    if (const std::size_t at = message.find("adj "); at != npos) {
      message.remove_prefix(at + 4);
      kill.oom_score = take_integer<int>(message);
    }
  }

  void read_kill_event(std::string_view message) {
    const auto values = event_values(message, {"Pid", "Uid", "OomAdj", "MinOomAdj"});
    const auto pid = to_integer<std::int32_t>(values[0]);
    if (!pid) return;
    Incident& kill = add(Witness::event_log, IncidentKind::low_memory_kill, "killed by lmkd");
    kill.pid = pid;
    kill.oom_score = to_integer<int>(values[2]);
  }

  // The kernel's `Out of memory: Killed process PID (NAME) ... oom_score_adj:N`, of which logd makes a tag.
  void read_oom_kill(std::string_view message) {
    if (!skip_prefix(message, "Killed process ") && !skip_prefix(message, "Kill process ")) return;
    const auto pid = take_integer<std::int32_t>(message);
    if (!pid || !skip_prefix(message, " (")) return;
    Incident& kill = add(Witness::log, IncidentKind::low_memory_kill, "killed by the kernel's OOM killer");
    kill.pid = pid;
    kill.process_name = take_until(message, ')');
    kill.oom_score = to_integer<int>(take_after_last(message, "oom_score_adj:").value_or(""));
  }

  // ART's heap.cc writes `CAUSE COLLECTOR GC freed ..., paused 131us,46us total 141.935ms` when a collection
  // ends.
  void read_runtime(std::string_view message) {
    if (message.starts_with("WaitForGcToComplete blocked ")) return read_wait(message);
    const std::size_t name_end = message.ends_with('s') ? message.find(" GC freed ") : npos;
    if (name_end == npos) return;
    const auto total = text::parse_duration(take_after_last(message, " total ").value_or(""));
    std::string_view pauses = take_after_last(message, " paused ").value_or("");
    if (!total || *total > one_day || pauses.empty()) return;
    std::int64_t pause = 0;
    while (!pauses.empty())
      pause = std::min(pause + std::min(text::parse_duration(take_until(pauses, ',')).value_or(0), one_day),
                       one_day);
    add(Witness::log,
        {.kind = IncidentKind::gc_pause,
         .ts = std::max<Timestamp>(now() - *total, 0),
         .dur = pause,
         .detail = describe_collection(message.substr(0, name_end + 3), pause, total, is_from_main_thread()),
         .upid = writer(),
         .main_thread_stall = is_from_main_thread() ? *total : pause});
  }

  // `WaitForGcToComplete blocked CAUSE on CAUSE for 14.379ms`, or up to Android 7, `for 14.379ms for cause
  // CAUSE`.
  void read_wait(std::string_view message) {
    const bool is_the_apps = contains(message, "blocked Alloc ") || contains(message, "blocked Explicit ") ||
                             message.ends_with(" cause Alloc") || is_from_main_thread();
    const std::size_t at = message.find(" for ");
    if (!is_the_apps || at == npos) return;
    message.remove_prefix(at + 5);
    const auto wait = text::parse_duration(take_word(message));
    if (!wait || *wait > one_day) return;
    add(Witness::log,
        {.kind = IncidentKind::gc_pause,
         .ts = std::max<Timestamp>(now() - *wait, 0),
         .dur = wait,
         .detail = fmt::format("{} waited for a collection to finish",
                               is_from_main_thread() ? "the main thread" : "a thread"),
         .upid = writer(),
         .main_thread_stall = is_from_main_thread() ? *wait : 0},
        true);
  }

  const Model& model_;
  const LogColumns& log_;
  Sightings& out_;
  std::size_t row_ = 0;
  /// In `out_`: the last that has its process's name.
  std::optional<std::size_t> last_crash_;
};

}  // namespace

void add_logged_incidents(const Model& model, Sightings& out) { LogWitness(model, out).read_all(); }

}  // namespace zonetrace::trace
