#include "trace/analysis/android/jank.hpp"

#include <iterator>
#include <string_view>

namespace zonetrace::trace {

// An older SurfaceFlinger leaves a buffer that it dropped unclassified (FrameTimeline.cpp, onPresent).
std::uint32_t jank_of(const TimelineFrame& surface) {
  constexpr std::uint32_t present_dropped = 4;
  constexpr std::uint32_t jank_dropped = 1024;
  return surface.jank_type | (surface.present_type == present_dropped ? jank_dropped : 0);
}

std::string jank_names(std::uint32_t jank_type) {
  // clang-format off
  constexpr std::string_view by_bit[] = {"none", "compositor_scheduling", "prediction_error", "display_hal",
      "compositor_cpu_deadline_missed", "compositor_gpu_deadline_missed", "app_deadline_missed",
      "buffer_stuffing", "unknown", "compositor_stuffing", "dropped", "non_animating", "app_resynced_jitter",
      "display_not_on", "display_mode_change", "display_power_mode_change"};
  // clang-format on
  // A frame of several surfaces has the verdicts of them all.
  if (jank_type != 1) jank_type &= ~1U;
  std::string names;
  for (unsigned bit = 0; bit < 32; ++bit) {
    if ((jank_type >> bit & 1) == 0) continue;
    if (!names.empty()) names += ", ";
    names += bit < std::size(by_bit) ? std::string(by_bit[bit]) : "bit_" + std::to_string(bit);
  }
  return names;
}

}  // namespace zonetrace::trace
