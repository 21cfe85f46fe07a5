#pragma once

#include <optional>
#include <string_view>

// How the counters of a device's parts are named, which is as Perfetto names them.
namespace zonetrace::trace {

struct CounterFamily {
  std::string_view prefix;
  std::string_view suffix;

  /// The part that a counter of this name is of, if it is in the family.
  constexpr std::optional<std::string_view> part_in(std::string_view counter) const {
    const std::size_t affixes = prefix.size() + suffix.size();
    if (counter.size() <= affixes || !counter.starts_with(prefix) || !counter.ends_with(suffix))
      return std::nullopt;
    return counter.substr(prefix.size(), counter.size() - affixes);
  }
};

/// The energy since boot.
inline constexpr CounterFamily rail_counters{"power.", "_uws"};
inline constexpr std::string_view rail_unit = "µWs";
inline constexpr CounterFamily temperature_counters{"", " Temperature"};
inline constexpr CounterFamily cooling_counters{"", " Cooling Device"};

/// The track of the slices that `suspend_resume` gives.
inline constexpr std::string_view suspend_track = "Suspend/Resume Latency";

}  // namespace zonetrace::trace
