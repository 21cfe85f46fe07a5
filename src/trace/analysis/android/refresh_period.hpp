#pragma once

#include <optional>
#include <vector>

#include "trace/model/model.hpp"

namespace zonetrace::trace {

inline constexpr std::int64_t period_at_60_hertz = 16'666'667;

/// The display's refresh period, which may change during a trace.
class RefreshPeriod {
 public:
  /// The time between two ticks of something that follows the display, and when the second came.
  struct Beat {
    Timestamp ts;
    std::int64_t interval;
  };

  /// As a cut states it, or from Android's VSYNC counters, or else from the beats of the frames themselves.
  RefreshPeriod(const Model& model, std::vector<Beat> frame_beats);

  /// Empty where the trace does not tell.
  std::optional<std::int64_t> at(Timestamp ts) const;
  /// What at() gives all through `range`, for a cut to state.
  std::vector<StatedRefresh> stated_for(Interval range) const;

 private:
  const std::vector<StatedRefresh>& stated_;
  std::vector<Beat> beats_;
  bool from_vsync_;
};

}  // namespace zonetrace::trace
