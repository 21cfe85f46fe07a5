#pragma once

#include <optional>
#include <vector>

#include "trace/analysis/android/frames.hpp"

namespace zonetrace::trace {

/// The display's refreshes, as far as the trace shows them.
class RefreshRate {
 public:
  RefreshRate(const Model& model, const std::vector<Frame>& frames);

  std::optional<std::int64_t> known_period(Timestamp ts) const;
  std::int64_t period(Timestamp ts) const { return known_period(ts).value_or(period_at_60_hertz); }
  /// Its periods are not guessed from the pace of an app's frames.
  bool is_from_display() const { return is_from_display_; }
  /// The last vsync by then that was sent to apps.
  std::optional<Timestamp> last_app_vsync(Timestamp ts) const;

 private:
  std::vector<StatedRefresh> periods_;
  std::vector<Timestamp> app_vsyncs_;
  bool is_from_display_;
};

inline bool is_app_vsync(std::string_view counter) {
  return counter == "VSYNC" || counter.starts_with("VSYNC-app");
}

/// The period of the nearest rate that displays have, if it is within 3%.
std::optional<std::int64_t> common_period_near(std::int64_t measured);

/// The nearest number of refreshes; 0 for a negative time.
inline std::int64_t refreshes_in(std::int64_t dur, std::int64_t period) {
  return dur <= 0 ? 0 : dur / period + (dur % period >= (period + 1) / 2);
}

}  // namespace zonetrace::trace
