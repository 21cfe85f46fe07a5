#include <fmt/core.h>

#include <map>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/incidents/sightings.hpp"
#include "trace/model/words.hpp"

// The markers of ART's collector, in the category dalvik.
namespace zonetrace::trace {
namespace {

enum class GcMarker : std::uint8_t { other, collection, pause, wait };

GcMarker gc_marker_of(std::string_view name) {
  if (name.starts_with("GC: Wait For")) return GcMarker::wait;
  if (name.starts_with("(Paused)") || name.starts_with("Mutator threads suspended for "))
    return GcMarker::pause;
  // Its cause and its collector, as in `Background young concurrent copying GC`.
  const bool names_collector =
      name.ends_with(" GC") && (contains(name, "copying") || contains(name, " mark ") ||
                                contains(name, "semispace") || contains(name, "marksweep"));
  return names_collector ? GcMarker::collection : GcMarker::other;
}

std::optional<std::int64_t> known_length(Duration dur) {
  return dur.is_known() ? std::optional(dur.extent()) : std::nullopt;
}

/// For each collection that shows its pauses: when the first began, and how long all took.
std::map<RowId, std::pair<Timestamp, std::int64_t>> pauses_by_collection(
    const Model& m, const std::vector<GcMarker>& markers) {
  constexpr int deepest = 8;
  std::map<RowId, std::pair<Timestamp, std::int64_t>> pauses;
  for (RowId row = 0; row < m.slices.ts.size(); ++row) {
    if (markers[m.slices.name[row]] != GcMarker::pause || !m.slices.dur[row].is_known()) continue;
    RowId outer = m.slices.parent[row];
    for (int depth = 0; outer != none && markers[m.slices.name[outer]] == GcMarker::other && depth < deepest;
         ++depth)
      outer = m.slices.parent[outer];
    if (outer != none && markers[m.slices.name[outer]] == GcMarker::collection)
      pauses.try_emplace(outer, m.slices.ts[row], 0).first->second.second += m.slices.dur[row].extent();
  }
  return pauses;
}

}  // namespace

void add_marked_collections(const Model& m, Sightings& out) {
  std::vector<GcMarker> markers(m.strings.size());
  for (StringId name = 0; name < m.strings.size(); ++name) markers[name] = gc_marker_of(m.strings[name]);
  if (std::ranges::count(markers, GcMarker::collection) + std::ranges::count(markers, GcMarker::wait) == 0)
    return;
  const auto pauses = pauses_by_collection(m, markers);
  for (RowId row = 0; row < m.slices.ts.size(); ++row) {
    const GcMarker marker = markers[m.slices.name[row]];
    if (marker != GcMarker::collection && marker != GcMarker::wait) continue;
    const Utid utid = m.slice_track(row).utid;
    const Upid upid = m.process_of(utid);
    if (upid == none) continue;
    const bool is_main = m.processes[upid].main_thread == utid;
    const std::optional<std::int64_t> total = known_length(m.slices.dur[row]);
    Incident incident{.kind = IncidentKind::gc_pause, .ts = m.slices.ts[row], .upid = upid};
    if (marker == GcMarker::wait) {
      const std::string_view thread =
          m.threads[utid].name == none ? "a thread" : m.strings[m.threads[utid].name];
      // The runtime's own threads wait for each other's work, and nobody for them.
      if (thread == "HeapTaskDaemon" || thread == "Profile Saver") continue;
      incident.dur = total;
      incident.detail =
          fmt::format("{} waited for a collection to finish", is_main ? "the main thread" : thread);
    } else {
      if (const auto paused = pauses.find(row); paused != pauses.end() && total) {
        incident.ts = paused->second.first;
        incident.dur = paused->second.second;
      }
      incident.detail = describe_collection(m.strings[m.slices.name[row]], incident.dur, total, is_main);
    }
    incident.main_thread_stall = (is_main ? total : marker == GcMarker::wait ? 0 : incident.dur).value_or(0);
    out.push_back({Witness::marker, m.slices.ts[row] + total.value_or(0), std::move(incident),
                   marker == GcMarker::wait});
  }
}

}  // namespace zonetrace::trace
