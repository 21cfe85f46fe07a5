#include "trace/import/chrome/clock_sync.hpp"

#include "trace/import/chrome/microseconds.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::chrome {

std::optional<std::int64_t> clock_offset(const Model& kernel, std::span<const ClockSync> syncs) {
  constexpr std::size_t longest_marker = 160;
  std::optional<std::int64_t> by_parent_clock;
  std::string scratch;
  for (std::size_t row = 0; row < kernel.events.ts.size(); ++row) {
    if (kernel.events.target[row] != none || kernel.events.payload[row].size() > longest_marker) continue;
    std::string_view payload = kernel.payloads->read(kernel.events.payload[row], scratch).value_or("");
    std::string_view mark = trim(take_after_last(payload, clock_sync_label).value_or(""));
    if (skip_prefix(mark, "name=")) {
      for (const ClockSync& sync : syncs) {
        if (sync.id == mark) return kernel.events.ts[row] - sync.ts;
      }
    } else if (skip_prefix(mark, "parent_ts=") && !by_parent_clock) {
      // 0 says that the clocks are the same.
      if (const auto parent = scaled_decimal(mark, 9))
        by_parent_clock = *parent == 0 ? 0 : kernel.events.ts[row] - *parent;
    }
    if (by_parent_clock && syncs.empty()) break;
  }
  return by_parent_clock;
}

}  // namespace zonetrace::trace::chrome
