#include "trace/analysis/android/refresh_period.hpp"

#include <algorithm>
#include <cstdlib>

#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

constexpr std::int64_t shortest_period = 3'000'000;
// Vsync is only logged while someone draws, so a longer interval is a pause.
constexpr std::int64_t longest_period = 50'000'000;
constexpr std::ptrdiff_t beats_either_side = 12;

bool is_vsync(std::string_view name) {
  return name == "VSYNC" || name.starts_with("VSYNC-app") || name == "VSYNC-sf" ||
         (skip_prefix(name, "HW_VSYNC_") && all_digits(name));
}

std::vector<RefreshPeriod::Beat> vsync_beats(const Model& m) {
  std::vector<bool> ticks;
  ticks.reserve(m.counter_tracks.size());
  for (const CounterTrack& track : m.counter_tracks) ticks.push_back(is_vsync(m.strings[track.name]));
  std::vector<Timestamp> last(ticks.size(), no_time);
  std::vector<RefreshPeriod::Beat> beats;
  for (std::size_t row = 0; row < m.counters.ts.size(); ++row) {
    const std::uint32_t track = m.counters.track[row];
    if (!ticks[track]) continue;
    const Timestamp ts = m.counters.ts[row];
    if (const Timestamp before = std::exchange(last[track], ts); before != no_time)
      beats.push_back({ts, ts - before});
  }
  return beats;
}

std::vector<RefreshPeriod::Beat> plausible(const Model& m, std::vector<RefreshPeriod::Beat> beats) {
  std::erase_if(beats, [&](const auto& beat) {
    return beat.interval < shortest_period || beat.interval > longest_period ||
           m.gap_index.first_hiding_all({beat.ts - beat.interval, beat.ts});
  });
  return beats;
}

/// The period of the nearest rate that displays have, if it is within 3%.
std::optional<std::int64_t> common_period_near(std::int64_t measured) {
  std::optional<std::int64_t> nearest;
  for (const std::int64_t hertz : {24, 30, 48, 50, 60, 72, 75, 90, 96, 100, 120, 144, 165, 240}) {
    const std::int64_t period = (1'000'000'000 + hertz / 2) / hertz;
    if (std::abs(period - measured) < (nearest ? std::abs(*nearest - measured) : period * 3 / 100))
      nearest = period;
  }
  return nearest;
}

}  // namespace

RefreshPeriod::RefreshPeriod(const Model& model, std::vector<Beat> frame_beats)
    : stated_(model.stated_refresh),
      beats_(plausible(model, vsync_beats(model))),
      from_vsync_(!beats_.empty()) {
  if (!from_vsync_) beats_ = plausible(model, std::move(frame_beats));
}

std::optional<std::int64_t> RefreshPeriod::at(Timestamp ts) const {
  if (!stated_.empty()) {
    const auto later =
        std::ranges::upper_bound(stated_.begin() + 1, stated_.end(), ts, {}, &StatedRefresh::ts);
    return later[-1].period > 0 ? std::optional(later[-1].period) : std::nullopt;
  }
  if (beats_.empty()) return std::nullopt;
  const auto here =
      std::partition_point(beats_.begin(), beats_.end(), [ts](const Beat& beat) { return beat.ts < ts; });
  std::vector<std::int64_t> near;
  std::transform(here - std::min(here - beats_.begin(), beats_either_side),
                 here + std::min(beats_.end() - here, beats_either_side), std::back_inserter(near),
                 [](const Beat& beat) { return beat.interval; });
  std::sort(near.begin(), near.end());

  // The median passes over skipped beats, and the mean of those near it evens out jitter.
  const std::int64_t median = near[(near.size() - 1) / 2];
  std::int64_t sum = 0;
  std::int64_t count = 0;
  for (const std::int64_t interval : near) {
    if (std::abs(interval - median) > median / 8) continue;
    sum += interval;
    ++count;
  }
  const auto common = common_period_near(sum / count);
  if (from_vsync_) return common.value_or(sum / count);
  // Frames that are steadily slow have a beat too, and must not set their own budget by it.
  return common <= period_at_60_hertz ? common : std::nullopt;
}

std::vector<StatedRefresh> RefreshPeriod::stated_for(Interval range) const {
  if (!stated_.empty() || beats_.empty()) return stated_;
  std::vector<StatedRefresh> changes{{range.from, at(range.from).value_or(0)}};
  for (const Beat& beat : beats_) {
    if (beat.ts < range.from || beat.ts >= range.to) continue;
    const std::int64_t period = at(beat.ts + 1).value_or(0);
    if (period != changes.back().period) changes.push_back({beat.ts + 1, period});
  }
  return changes;
}

}  // namespace zonetrace::trace
