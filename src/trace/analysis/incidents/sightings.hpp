#pragma once

#include "trace/analysis/incidents/incidents.hpp"

namespace zonetrace::trace {

/// Who tells of an incident. Each tells of one only once, and an earlier one knows an ANR's time better.
enum class Witness : std::uint8_t { marker, kernel, event_log, log, tombstone };

/// One marker's or line's account of an incident.
struct Sighting {
  Witness witness;
  /// When it was written.
  Timestamp told_at;
  Incident incident;
  /// A thread that waited for a collection, and not the collection itself.
  bool is_wait = false;
};
using Sightings = std::vector<Sighting>;

void add_marked_incidents(const Model& model, Sightings& out);
void add_marked_collections(const Model& model, Sightings& out);
void add_logged_incidents(const Model& model, Sightings& out);

/// With the length of the wait, if the reason states it.
Incident anr_declared_at(Timestamp ts, std::string_view reason);
/// `pause` is the time for which all threads stood still, and `total` that of the whole collection.
std::string describe_collection(std::string_view name, std::optional<std::int64_t> pause,
                                std::optional<std::int64_t> total, bool on_main_thread);

}  // namespace zonetrace::trace
