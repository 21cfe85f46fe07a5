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
  void sample_process_of(Timestamp ts, Utid utid, StringId name, std::int64_t value) {
    const std::uint64_t key = std::uint64_t{utid} << 32 | name;
    std::uint32_t id = thread_track_ids_.find(key);
    if (id == none) [[unlikely]] {
      id = static_cast<std::uint32_t>(model_.counter_tracks.size());
      model_.counter_tracks.push_back({name});
      thread_track_ids_.put(key, id);
      track_threads_[id] = utid;
    }
    add(ts, id, value);
  }

  /// A thread of the process whose memory this is, or `none` if that is unknown.
  // As in Perfetto's RssStatTracker::FindUtidForMmId, a memory belongs to the last thread that called it its
  // own.
  Utid owner_of(const event::MemoryCounter& counter, Utid emitter, const IdentityTracker& identity) {
    if (counter.is_own) {
      if (const auto old = std::exchange(mm_ids_[emitter], counter.mm_id);
          old && old != counter.mm_id && mm_owners_.find(*old) == emitter)
        mm_owners_.take(*old);
      mm_owners_.put(counter.mm_id, emitter);
      return emitter;
    }
    // A process tears its memory down after it has let go of it (exit_mm in kernel/exit.c, exec_mmap in
    // fs/exec.c). The id is a hash of an address, so the next fork may get it, and fill it from the parent.
    const Utid owner = mm_owners_.find(counter.mm_id);
    if (owner == none || (!identity.has_ended(owner) && !identity.share_a_process(owner, emitter)))
      return owner;
    mm_owners_.take(counter.mm_id);
    return none;
  }

  /// Once the model has its threads.
  void finish() {
    if (track_threads_.size() == 0) return;
    std::vector<std::uint32_t> new_ids;
    track_ids_ = {};
    for (CounterTrack track : std::exchange(model_.counter_tracks, {})) {
      const Utid utid = track_threads_[new_ids.size()];
      if (utid != none) track.upid = model_.threads[utid].upid;
      // Threads whose processes are unknown need not share one.
      if (utid != none && track.upid == none) track_ids_.take(track);
      new_ids.push_back(id_of(track));
    }
    NarrowColumn<std::uint32_t>& tracks = model_.counters.track;
    for (std::size_t row = 0; row < tracks.size(); ++row) tracks.lower(row, new_ids[tracks[row]]);
  }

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
