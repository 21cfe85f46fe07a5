#pragma once

#include "trace/import/builder/identity_tracker.hpp"

namespace zonetrace::trace {

inline std::uint64_t hash_of(const CounterTrack& track) {
  return mix(std::uint64_t{track.name} << 32 | track.upid, track.cpu);
}

/// Files each sample under its track.
class CounterTracker {
 public:
  explicit CounterTracker(Model& model) : model_(model) {}

  void sample(Timestamp ts, const CounterTrack& track, std::int64_t value) { add(ts, id_of(track), value); }
  /// A thread's process may be told of only later, so until finish() the thread has a track of its own.
  void sample_process_of(Timestamp ts, Utid utid, StringId name, std::int64_t value);
  /// A thread of the process whose memory this is, or `none` if that is unknown.
  Utid owner_of(const event::MemoryCounter& counter, Utid emitter, const IdentityTracker& identity);
  /// Once the model has its threads.
  void finish();

 private:
  [[gnu::always_inline]] std::uint32_t id_of(const CounterTrack& track) {
    std::uint32_t id = track_ids_.find(track);
    if (id == none) [[unlikely]] {
      id = static_cast<std::uint32_t>(model_.counter_tracks.size());
      model_.counter_tracks.push_back(track);
      track_ids_.put(track, id);
    }
    return id;
  }

  void add(Timestamp ts, std::uint32_t track, std::int64_t value) {
    model_.counters.ts.push_back(ts);
    model_.counters.value.push_back(value);
    model_.counters.track.push_back(track);
  }

  Model& model_;
  FlatMap<CounterTrack> track_ids_;
  /// By utid and name, and for each of those tracks its utid.
  FlatMap<std::uint64_t> thread_track_ids_;
  PerId<Utid> track_threads_{none};
  /// For each memory its thread, and for each thread its memory.
  FlatMap<std::uint32_t> mm_owners_;
  PerId<std::optional<std::uint32_t>> mm_ids_;
};

}  // namespace zonetrace::trace
