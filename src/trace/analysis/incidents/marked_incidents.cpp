#include <map>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/incidents/sightings.hpp"
#include "trace/kernel/event_text.hpp"
#include "trace/model/calendar.hpp"
#include "trace/model/words.hpp"

// ANRs and kills in markers and kernel events.
namespace zonetrace::trace {
namespace {

/// By the numbers of lmkd's statslog.h.
std::string_view reason_for_kill(std::string_view number) {
  constexpr std::string_view reasons[] = {"the pressure stayed after its last kill",
                                          "the device stopped responding",
                                          "swap was low and the page cache thrashed",
                                          "memory and swap were low",
                                          "memory was low and the page cache thrashed",
                                          "the page cache thrashed during direct reclaim",
                                          "memory was low and swap was much used",
                                          "the page cache was small after thrashing",
                                          "memory was low",
                                          "direct reclaim was stuck"};
  const std::size_t reason = to_integer<std::size_t>(number).value_or(SIZE_MAX);
  return reason < std::size(reasons) ? reasons[reason] : "";
}

Incident& add_kill(Sightings& out, Witness witness, Timestamp ts, std::int32_t pid, std::string detail) {
  out.push_back({witness,
                 ts,
                 {.kind = IncidentKind::low_memory_kill, .ts = ts, .pid = pid, .detail = std::move(detail)}});
  return out.back().incident;
}

/// `lmk,PID,REASON,OOM_SCORE,...`
void add_kill_marker(std::string_view name, Timestamp ts, Sightings& out) {
  take_until(name, ',');
  const auto pid = to_integer<std::int32_t>(take_until(name, ','));
  const std::string_view reason = reason_for_kill(take_until(name, ','));
  if (!pid) return;
  add_kill(out, Witness::marker, ts, *pid,
           std::string("killed by lmkd") + (reason.empty() ? "" : ": ") + std::string(reason))
      .oom_score = to_integer<int>(take_until(name, ','));
}

/// For each pid, when an AnrTimer ran out, and after how long.
using Timeouts = std::map<std::pair<std::int32_t, Timestamp>, std::int64_t>;

/// `expired(TIMER,PID,UID,TYPE,MILLISECONDS)`
void add_timeout(std::string_view name, Timestamp ts, Timeouts& timeouts) {
  take_until(name, ',');
  const auto pid = to_integer<std::int32_t>(take_until(name, ','));
  if (std::ranges::count(name, ',') != 2 || !skip_suffix(name, ")")) return;
  const auto milliseconds = to_integer<std::uint32_t>(take_after_last(name, ",").value_or(""));
  if (pid && milliseconds) timeouts[{*pid, ts}] = std::int64_t{*milliseconds} * 1'000'000;
}

Timeouts read_incident_slices(const Model& m, Sightings& out) {
  std::vector<bool> is_wanted(m.strings.size());
  bool has_any = false;
  for (StringId name = 0; name < m.strings.size(); ++name) {
    if (m.strings[name].starts_with("lmk,") || m.strings[name].starts_with("expired("))
      is_wanted[name] = has_any = true;
  }
  Timeouts timeouts;
  for (RowId row = 0; has_any && row < m.slices.ts.size(); ++row) {
    if (!is_wanted[m.slices.name[row]]) continue;
    const std::string_view name = m.strings[m.slices.name[row]];
    name.starts_with("lmk,") ? add_kill_marker(name, m.slices.ts[row], out)
                             : add_timeout(name, m.slices.ts[row], timeouts);
  }
  return timeouts;
}

/// TraceErrorLogger's `ErrorId:NAME PID#UUID`, which has no pid before Android 14.
Incident anr_of_counter(std::string_view name, Timestamp ts,
                        const std::map<std::string_view, std::string_view>& subjects,
                        const Timeouts& timeouts) {
  const auto subject = subjects.find(take_after_last(name, "#").value_or(""));
  Incident anr = anr_declared_at(ts, subject == subjects.end() ? "" : subject->second);
  anr.process_name = take_word(name);
  anr.pid = to_integer<std::int32_t>(name);
  const auto later = timeouts.upper_bound({anr.pid.value_or(0), ts});
  if (anr.dur || anr.was_visible || later == timeouts.begin()) return anr;
  const auto& [timer, wait] = *std::prev(later);
  if (timer.first == anr.pid && ts - timer.second < 10 * one_second && wait <= timer.second) {
    anr.ts = timer.second - wait;
    anr.dur = ts - anr.ts;
  }
  return anr;
}

void read_incident_counters(const Model& m, const Timeouts& timeouts, Sightings& out) {
  std::map<std::string_view, std::string_view> subjects;
  std::vector<bool> is_wanted;
  for (const CounterTrack& track : m.counter_tracks) {
    std::string_view name = m.strings[track.name];
    is_wanted.push_back(name.starts_with("ErrorId:") || name == "kill_one_process");
    if (!skip_prefix(name, "Subject(for ErrorId ")) continue;
    const std::string_view id = take_until(name, ')');
    skip_prefix(name, ":");
    subjects[id] = name;
  }
  if (std::ranges::count(is_wanted, true) == 0) return;
  for (RowId row = 0; row < m.counters.ts.size(); ++row) {
    if (!is_wanted[m.counters.track[row]]) continue;
    std::string_view name = m.strings[m.counter_track(row).name];
    const Timestamp ts = m.counters.ts[row];
    if (skip_prefix(name, "ErrorId:")) {
      is_wanted[m.counters.track[row]] = false;
      // The watchdog marks a hung system_server in the same way.
      out.push_back({Witness::marker, ts, anr_of_counter(name, ts, subjects, timeouts)});
    } else if (const std::int64_t pid = m.counters.value[row]; pid > 0 && pid <= INT32_MAX) {
      add_kill(out, Witness::marker, ts, static_cast<std::int32_t>(pid), "killed by lmkd");
    }
  }
}

void read_kernel_kills(const Model& m, Sightings& out) {
  const StringId by_driver = m.event_names.find("lowmemory_kill");
  const StringId by_oom_killer = m.event_names.find("mark_victim");
  if (by_driver == none && by_oom_killer == none) return;
  FlatMap<std::int32_t> processes_of_threads;
  for (const Thread& thread : m.threads) {
    if (thread.upid != none && m.processes[thread.upid].pid > 0)
      processes_of_threads.put(thread.tid, static_cast<std::uint32_t>(m.processes[thread.upid].pid));
  }
  std::string scratch;
  for (RowId row = 0; row < m.events.ts.size(); ++row) {
    const StringId kind = m.events.kind[row];
    if (kind != by_driver && kind != by_oom_killer) continue;
    const std::string_view text = m.payloads->read(m.events.payload[row], scratch).value_or("");
    // The driver prints `NAME (PID), page cache ...`.
    std::string_view name = text.substr(0, text.find("), page cache "));
    const std::string_view printed_id =
        name.size() < text.size() ? take_after_last(name, " (").value_or("") : "";
    const auto tid = to_integer<std::int32_t>(kernel::find_field(text, "pid").value_or(printed_id));
    if (!tid) continue;
    // Either may name any thread of its victim.
    const std::uint32_t pid = processes_of_threads.find(*tid);
    Incident& kill = add_kill(
        out, Witness::kernel, m.events.ts[row], pid == none ? *tid : static_cast<std::int32_t>(pid),
        kind == by_driver ? "killed by the kernel's low-memory killer" : "killed by the kernel's OOM killer");
    if (pid == none)
      kill.process_name = printed_id.empty() ? kernel::find_field(text, "comm").value_or("") : name;
    kill.oom_score = to_integer<int>(kernel::find_field(text, "oom_score_adj").value_or(""));
  }
}

}  // namespace

void add_marked_incidents(const Model& model, Sightings& out) {
  read_incident_counters(model, read_incident_slices(model, out), out);
  read_kernel_kills(model, out);
}

}  // namespace zonetrace::trace
