#include "trace/import/builder/counter_tracker.hpp"

namespace zonetrace::trace {

// As in Perfetto's RssStatTracker::FindUtidForMmId, a memory belongs to the last thread that called it its
// own.
Utid CounterTracker::owner_of(const event::MemoryCounter& counter, Utid emitter,
                              const IdentityTracker& identity) {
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

void CounterTracker::sample_process_of(Timestamp ts, Utid utid, StringId name, std::int64_t value) {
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

void CounterTracker::finish() {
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

}  // namespace zonetrace::trace
