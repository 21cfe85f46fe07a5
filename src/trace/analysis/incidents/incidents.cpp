#include "trace/analysis/incidents/incidents.hpp"

#include <fmt/core.h>

#include <map>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/incidents/sightings.hpp"
#include "trace/analysis/results.hpp"
#include "trace/model/calendar.hpp"
#include "trace/model/names.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// Fills in whichever of the process's row, id and name a sighting lacks.
class VictimFinder {
 public:
  explicit VictimFinder(const Model& model) : model_(model) {
    for (Upid upid = 0; upid < model.processes.size(); ++upid) {
      const Process& process = model.processes[upid];
      by_pid_[{process.pid, process.first_ts}] = upid;
      if (process.name != none) by_name_[{model.strings[process.name], process.first_ts}] = upid;
    }
  }

  void complete(Incident& incident) const {
    if (incident.upid == none) {
      incident.upid = incident.pid
                          ? holder(by_pid_, *incident.pid, incident.end())
                          : holder(by_name_, std::string_view(incident.process_name), incident.end());
      if (incident.upid != none && is_of_another_holder(incident)) incident.upid = none;
    }
    if (incident.upid == none) return;
    const Process& process = model_.processes[incident.upid];
    incident.pid = process.pid;
    // The kernel's messages give only 15 bytes of a name.
    if (process.name != none &&
        (incident.process_name.empty() || is_cut_from(incident.process_name, model_.strings[process.name])))
      incident.process_name = model_.strings[process.name];
  }

 private:
  /// A log reaches further than its trace, to when other programs had the pid.
  bool is_of_another_holder(const Incident& incident) const {
    const StringId name = model_.processes[incident.upid].name;
    if (name == none || (incident.end() >= model_.first_ts() && incident.ts <= model_.last_ts()))
      return false;
    const std::string_view known = model_.strings[name];
    return contains(known, ".") && !contains(known, incident.process_name) &&
           !contains(incident.process_name, known);
  }

  /// The last to have appeared by then, or else the first.
  template <class Key>
  static Upid holder(const std::map<std::pair<Key, Timestamp>, Upid>& all, Key key, Timestamp ts) {
    auto found = all.upper_bound({key, ts});
    if (found != all.begin() && std::prev(found)->first.first == key) --found;
    return found != all.end() && found->first.first == key ? found->second : none;
  }

  const Model& model_;
  std::map<std::pair<std::int32_t, Timestamp>, Upid> by_pid_;
  std::map<std::pair<std::string_view, Timestamp>, Upid> by_name_;
};

/// How long after its first account another may come. The log tells of an ANR only once all stacks are
/// dumped.
Timestamp longest_delay(IncidentKind kind) {
  if (kind == IncidentKind::gc_pause) return one_second / 50;
  return (kind == IncidentKind::anr ? 60 : 10) * one_second;
}

void join_accounts(Sighting& known, Sighting other) {
  if (other.witness < known.witness) std::swap(known, other);
  Incident& kept = known.incident;
  Incident& more = other.incident;
  if (kept.kind == IncidentKind::gc_pause) return;
  if (kept.kind != IncidentKind::anr) kept.ts = std::min(kept.ts, more.ts);
  if (!kept.dur && more.dur) {
    kept.dur = std::min(*more.dur, kept.ts);
    kept.ts -= *kept.dur;
  }
  if (kept.upid == none) kept.upid = more.upid;
  if (!kept.pid) kept.pid = more.pid;
  if (more.process_name.size() > kept.process_name.size()) kept.process_name = std::move(more.process_name);
  if (more.detail.size() > kept.detail.size()) kept.detail = std::move(more.detail);
  if (!kept.oom_score) kept.oom_score = more.oom_score;
  kept.was_visible = kept.was_visible || more.was_visible;
}

/// Sightings come in time order. One joins the earliest recent incident of its process that its witness has
/// not told of yet.
Sightings counted_once(Sightings sightings) {
  Sightings incidents;
  std::vector<unsigned> witnesses;
  std::vector<Timestamp> first_told;
  std::map<std::tuple<IncidentKind, bool, std::string>, std::vector<std::size_t>> recent;
  for (Sighting& sighting : sightings) {
    const Incident& incident = sighting.incident;
    const std::string victim = incident.pid ? std::to_string(*incident.pid) : incident.process_name;
    std::vector<std::size_t>& candidates = recent[{incident.kind, sighting.is_wait, victim}];
    constexpr std::size_t most_candidates = 16;
    if (candidates.size() > most_candidates) candidates.erase(candidates.begin());
    const unsigned witness = 1U << static_cast<unsigned>(sighting.witness);
    const auto same = std::ranges::find_if(candidates, [&](std::size_t known) {
      // A process dies only once, and the kernel may say so for each of its threads.
      const bool may_repeat = incident.kind != IncidentKind::low_memory_kill;
      return sighting.told_at - first_told[known] <= longest_delay(incident.kind) &&
             (!may_repeat || (witnesses[known] & witness) == 0);
    });
    if (same != candidates.end()) {
      witnesses[*same] |= witness;
      join_accounts(incidents[*same], std::move(sighting));
      continue;
    }
    candidates.push_back(incidents.size());
    witnesses.push_back(witness);
    first_told.push_back(sighting.told_at);
    incidents.push_back(std::move(sighting));
  }
  return incidents;
}

/// From the counter, for the kills whose accounts do not state it.
void add_oom_scores(const Model& m, std::vector<Incident>& incidents) {
  const StringId name = m.strings.find("oom_score_adj");
  std::map<Upid, int> scores;
  RowId row = 0;
  for (Incident& kill : incidents) {
    if (kill.kind != IncidentKind::low_memory_kill) continue;
    for (; name != none && !kill.oom_score && row < m.counters.ts.size() && m.counters.ts[row] <= kill.ts;
         ++row) {
      const CounterTrack& track = m.counter_track(row);
      if (track.name == name && track.upid != none)
        scores[track.upid] = static_cast<int>(m.counters.value[row]);
    }
    if (!kill.oom_score && scores.contains(kill.upid)) kill.oom_score = scores[kill.upid];
    if (kill.oom_score) kill.detail += fmt::format("; its oom_score_adj was {}", *kill.oom_score);
  }
}

}  // namespace

// InputDispatcher says `Waited 5001ms for`, and before Android 11 `Wait queue head age: 5523.2ms`.
// ActiveServices says `waited 20001ms`.
Incident anr_declared_at(Timestamp ts, std::string_view reason) {
  Incident anr{.kind = IncidentKind::anr, .ts = ts, .detail = std::string(trim(reason))};
  anr.was_visible = anr.detail.starts_with("Input dispatching");
  for (const std::string_view label : {"aited ", "head age: "}) {
    const std::size_t at = reason.rfind(label);
    if (at == npos) continue;
    const std::string_view rest = reason.substr(at + label.size());
    const std::size_t unit = rest.find("ms");
    const auto wait = unit == npos ? std::nullopt : text::parse_duration(rest.substr(0, unit + 2));
    if (!wait || *wait > ts) continue;
    anr.dur = wait;
    anr.ts = ts - *wait;
  }
  return anr;
}

std::string describe_collection(std::string_view name, std::optional<std::int64_t> pause,
                                std::optional<std::int64_t> total, bool on_main_thread) {
  std::string words(name);
  if (pause) words += " stopped all threads for " + text::format_duration(*pause) + (total ? ", and" : "");
  if (total)
    words += " took " + text::format_duration(*total) + (on_main_thread ? " on the main thread" : "");
  return words;
}

std::vector<Incident> find_incidents(const Model& model) {
  Sightings sightings;
  add_marked_incidents(model, sightings);
  add_marked_collections(model, sightings);
  add_logged_incidents(model, sightings);
  if (sightings.empty()) return {};
  const VictimFinder victims(model);
  for (Sighting& sighting : sightings) victims.complete(sighting.incident);
  std::ranges::stable_sort(sightings, {}, &Sighting::told_at);
  std::vector<Incident> incidents;
  for (Sighting& sighting : counted_once(std::move(sightings)))
    incidents.push_back(std::move(sighting.incident));
  std::ranges::stable_sort(incidents, {}, &Incident::ts);
  add_oom_scores(model, incidents);
  return incidents;
}

bool incident_passes(const Selector& selector, const Incident& incident) {
  const Filter& filter = selector.filter();
  const auto names_process = [&](const std::string& typed) {
    return all_digits(typed) ? to_integer<std::int32_t>(typed) == incident.pid
                             : NamePattern(typed).matches(incident.process_name);
  };
  const auto names_kind = [&](const std::string& typed) {
    return NamePattern(typed).matches(incident_kind_names[static_cast<std::size_t>(incident.kind)]);
  };
  return (selector.process_passes(incident.upid) ||
          (filter.threads.empty() && std::ranges::any_of(filter.processes, names_process))) &&
         (filter.names.empty() || std::ranges::any_of(filter.names, names_kind)) &&
         selector.span_passes(incident.ts, Duration::exactly(incident.dur.value_or(0) + 1));
}

std::string describe_victim(const Incident& incident) {
  const std::string name = incident.process_name.empty() ? "process" : incident.process_name;
  return incident.pid ? fmt::format("{} ({})", name, *incident.pid) : name;
}

std::optional<AnrStretch> stretch_of_anr(const Model& m, const Incident& anr) {
  // The shortest of Android's timeouts, that for input.
  constexpr Timestamp least_wait = 5 * one_second;
  if (anr.upid == none || m.processes[anr.upid].main_thread == none || m.states.ts.empty())
    return std::nullopt;
  const Interval span =
      Interval{anr.dur ? anr.ts : anr.ts - least_wait, anr.end()}.within({m.first_ts(), m.last_ts()});
  if (span.length() <= 0) return std::nullopt;
  return AnrStretch{m.processes[anr.upid].main_thread, span};
}

TableSchema incident_schema() {
  TableSchema t("incident", "an ANR, a kill for lack of memory, a crash or a pause of the garbage collector");
  t.add("ts", as::start, "when it began; for an ANR of unknown length, when the system declared it");
  t.add("dur", as::length, "how long the system waited for an answer, or the threads for the collector");
  t.add("kind", as::label, "`anr`, `low_memory_kill`, `crash` or `gc_pause`");
  t.add("pid", as::pid, "the process that it happened to");
  t.add("process_name", as::label.or_null(), "that process's name");
  t.add("detail", as::text, "the reason that the system gave, in words");
  return t;
}

Table incidents_table(const Model& model, const Filter& filter) {
  const Selector selector(model, filter);
  TableBuilder rows(incident_schema().result_columns());
  const std::vector<Incident> incidents = find_incidents(model);
  for (const Incident& one : incidents) {
    if (!incident_passes(selector, one)) continue;
    rows.add_row({one.ts, one.dur, incident_kind_names[static_cast<std::size_t>(one.kind)], one.pid,
                  Value::from(text_or_null(one.process_name)), one.detail});
  }
  Table table = std::move(rows).finish();
  if (!table.empty()) return table;
  return with_notes(std::move(table),
                    incidents.empty()
                        ? std::vector<std::string>{"no marker or line of the log tells of an incident"}
                        : selector.notes(true));
}

}  // namespace zonetrace::trace
