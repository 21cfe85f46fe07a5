#pragma once

#include "trace/model/model.hpp"

namespace zonetrace::trace {

inline std::uint64_t hash_of(const CounterTrack& track) {
  return mix(std::uint64_t{track.name} << 32 | track.upid, track.cpu);
}

/// Files each sample under its track.
class CounterTracker {
 public:
  explicit CounterTracker(Model& model) : tracks_(model.counter_tracks), counters_(model.counters) {}

  void sample(Timestamp ts, const CounterTrack& track, std::int64_t value) {
    std::uint32_t id = track_ids_.find(track);
    if (id == none) [[unlikely]] {
      id = static_cast<std::uint32_t>(tracks_.size());
      tracks_.push_back(track);
      track_ids_.put(track, id);
    }
    counters_.ts.push_back(ts);
    counters_.value.push_back(value);
    counters_.track.push_back(id);
  }

 private:
  std::vector<CounterTrack>& tracks_;
  CounterColumns& counters_;
  FlatMap<CounterTrack> track_ids_;
};

}  // namespace zonetrace::trace
