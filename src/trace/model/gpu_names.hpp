#pragma once

#include <string_view>

#include "trace/model/model.hpp"

// How the GPU's counters and slices, and those that `record --counters` samples, are told from others.
namespace zonetrace::trace {

inline constexpr std::string_view gpu_clock_counter = "gpufreq";
/// In percent, of the time before each sample.
inline constexpr std::string_view gpu_load_counter = "gpu_util";
inline constexpr std::string_view gpu_memory_counter = "gpu_mem_total";

/// The name of a hardware queue, or of a timeline, follows each of these in that of its track.
inline constexpr std::string_view gpu_queue_track = "GPU queue: ";
inline constexpr std::string_view gpu_fence_track = "GPU fences: ";
inline constexpr std::string_view other_fence_track = "Fences: ";

/// A driver names its counters as it likes, so their descriptions start with this.
inline constexpr std::string_view gpu_counter_label = "GPU counter";
inline constexpr std::string_view recorded_counter_label = "Sampled by zonetrace record";

inline bool has_label(const Model& m, const CounterTrack& track, std::string_view label) {
  return track.description != none && m.strings[track.description].starts_with(label);
}

inline bool is_track_of(const Model& m, const SliceTrack& track, std::string_view family) {
  return track.name != none && m.strings[track.name].starts_with(family);
}

}  // namespace zonetrace::trace
