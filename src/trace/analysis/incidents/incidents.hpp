#pragma once

#include <optional>
#include <string>
#include <vector>

#include "trace/analysis/selector.hpp"
#include "trace/tables/schema.hpp"

namespace zonetrace::trace {

enum class IncidentKind : std::uint8_t { anr, low_memory_kill, crash, gc_pause };
inline constexpr std::string_view incident_kind_names[] = {"anr", "low_memory_kill", "crash", "gc_pause"};

struct Incident {
  IncidentKind kind;
  /// If it has a length, its start.
  Timestamp ts = 0;
  std::optional<std::int64_t> dur;
  std::optional<std::int32_t> pid;
  std::string process_name;
  std::string detail;
  /// If the trace has a row for its process.
  Upid upid = none;
  /// Of a kill.
  std::optional<int> oom_score;
  /// The system says that it had a window on the screen.
  bool was_visible = false;
  /// Of a collection: for how long it held up the main thread.
  std::int64_t main_thread_stall = 0;

  Timestamp end() const { return ts + dur.value_or(0); }
};

/// In time order, and each once, however many markers and lines tell of it.
std::vector<Incident> find_incidents(const Model& model);
/// A process that only the incident names passes by that name or id. --name is the kind.
bool incident_passes(const Selector& selector, const Incident& incident);
/// "com.example.game (8123)".
std::string describe_victim(const Incident& incident);

/// The main thread of an ANR, for as much of the wait as the trace holds.
struct AnrStretch {
  Utid utid;
  Interval span;
};
/// Empty if the trace shows nothing of that thread's work.
std::optional<AnrStretch> stretch_of_anr(const Model& model, const Incident& anr);

TableSchema incident_schema();
Table incidents_table(const Model& model, const Filter& filter);

}  // namespace zonetrace::trace
