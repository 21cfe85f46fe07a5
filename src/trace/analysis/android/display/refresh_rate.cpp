#include "trace/analysis/android/display/refresh_rate.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

constexpr std::int64_t shortest_period = 3'000'000;
// Vsync is only logged while someone draws, so a longer interval is a pause.
constexpr std::int64_t longest_period = 50'000'000;
constexpr std::ptrdiff_t ticks_either_side = 12;

bool is_vsync(std::string_view name) {
  return is_app_vsync(name) || name == "VSYNC-sf" || (skip_prefix(name, "HW_VSYNC_") && all_digits(name));
}

/// Adds the time from a track's last tick to this one, if that can be one period.
void add_tick(const Model& m, Timestamp& last, Timestamp ts, std::vector<Interval>& ticks) {
  const Interval tick{std::exchange(last, ts), ts};
  if (tick.from != no_time && tick.length() >= shortest_period && tick.length() <= longest_period &&
      !m.gap_index.first_hiding_all(tick))
    ticks.push_back(tick);
}

std::vector<Interval> vsync_ticks(const Model& m) {
  std::vector<bool> is_wanted;
  is_wanted.reserve(m.counter_tracks.size());
  for (const CounterTrack& track : m.counter_tracks) is_wanted.push_back(is_vsync(m.strings[track.name]));
  std::vector<Timestamp> last(m.counter_tracks.size(), no_time);
  std::vector<Interval> ticks;
  for (std::size_t row = 0; row < m.counters.ts.size(); ++row) {
    if (is_wanted[m.counters.track[row]]) add_tick(m, last[m.counters.track[row]], m.counters.ts[row], ticks);
  }
  return ticks;
}

/// The compositor plans its frames by the vsync, however late they then are.
std::vector<Interval> timeline_ticks(const Model& m) {
  std::vector<Timestamp> planned;
  for (const TimelineFrame& row : m.frame_timeline) {
    if (row.layer == none && row.expected_ts != no_time) planned.push_back(row.expected_ts);
  }
  std::ranges::sort(planned);
  Timestamp last = no_time;
  std::vector<Interval> ticks;
  for (const Timestamp ts : planned) add_tick(m, last, ts, ticks);
  return ticks;
}

std::vector<Interval> frame_ticks(const Model& m, const std::vector<Frame>& frames) {
  std::vector<Timestamp> last(m.slice_tracks.size(), no_time);
  std::vector<Interval> ticks;
  for (const Frame& frame : frames) {
    if (!frame.slices.empty() && !frame.clipped)
      add_tick(m, last[m.slices.track[frame.slices.front()]], frame.span.from, ticks);
  }
  return ticks;
}

/// SurfaceFlinger's first slice at a vsync: `commit ID` from Android 13, and before that one of these.
bool starts_a_composition(std::string_view name) {
  const std::string_view word = take_word(name);
  return word == "onMessageInvalidate" || word == "handleMessageInvalidate" ||
         (word == "commit" && to_integer<std::int64_t>(take_word(name)));
}

/// The compositor wakes on a vsync however slow the apps are, and so does a callback on an idle thread. One
/// that follows the last at once keeps the app's own pace.
std::vector<Interval> wake_up_ticks(const Model& m, const std::vector<Frame>& frames) {
  std::vector<bool> is_wanted(m.strings.size());
  for (StringId name = 0; name < is_wanted.size(); ++name)
    is_wanted[name] = starts_a_composition(m.strings[name]);
  std::vector<Timestamp> last(m.slice_tracks.size(), no_time);
  std::vector<Interval> ticks;
  for (RowId slice = 0; slice < m.slices.ts.size(); ++slice) {
    if (!is_wanted[m.slices.name[slice]]) continue;
    const RowId parent = m.slices.parent[slice];
    const Upid upid = m.process_of(m.slice_track(slice));
    const StringId process = upid == none ? none : m.processes[upid].name;
    if ((parent == none || !is_wanted[m.slices.name[parent]]) &&
        (process == none || m.strings[process].ends_with("surfaceflinger")))
      add_tick(m, last[m.slices.track[slice]], m.slices.ts[slice], ticks);
  }
  if (ticks.empty()) return ticks;

  constexpr std::int64_t shortest_rest = 1'000'000;
  std::vector<Timestamp> idle_from(m.slice_tracks.size(), no_time);
  for (const Frame& frame : frames) {
    if (frame.slices.empty() || frame.clipped) continue;
    const auto track = m.slices.track[frame.slices.front()];
    const Interval callback = reach_of_slice(m, frame.slices.front());
    if (std::exchange(idle_from[track], callback.to) > callback.from - shortest_rest) {
      last[track] = no_time;
    } else {
      add_tick(m, last[track], callback.from, ticks);
    }
  }
  std::ranges::stable_sort(ticks, {}, &Interval::to);
  return ticks;
}

enum class TickSource : std::uint8_t { vsync, timeline, threads };

/// 0 if the ticks around that time do not tell.
std::int64_t period_around(const std::vector<Interval>& ticks, TickSource source, Timestamp ts) {
  const auto here = std::ranges::lower_bound(ticks, ts, {}, &Interval::to);
  std::vector<std::int64_t> near;
  std::ranges::transform(here - std::min(here - ticks.begin(), ticks_either_side),
                         here + std::min(ticks.end() - here, ticks_either_side), std::back_inserter(near),
                         &Interval::length);
  std::ranges::sort(near);

  // The median passes over skipped ticks, and the mean of those near it evens out jitter.
  const std::int64_t median = near[(near.size() - 1) / 2];
  std::erase_if(near, [median](std::int64_t length) { return std::abs(length - median) > median / 8; });
  const std::int64_t mean = std::reduce(near.begin(), near.end()) / std::ssize(near);
  const auto common = common_period_near(mean);
  // While a game runs at about half the rate, the vsync is asked for twice in a row only now and then.
  const auto is_half = [&](Interval tick) { return std::abs(2 * tick.length() - mean) < mean / 50; };
  const auto half = common_period_near(mean / 2);
  if (source != TickSource::threads && half &&
      std::any_of(here - std::min(here - ticks.begin(), 2 * ticks_either_side), here, is_half) &&
      std::any_of(here, here + std::min(ticks.end() - here, 2 * ticks_either_side), is_half))
    return *half;
  if (source == TickSource::vsync) return common.value_or(mean);
  // Frames that are steadily slow have a pace too, and must not set their own budget by it.
  return common <= period_at_60_hertz ? common.value_or(0) : 0;
}

bool is_multiple(std::int64_t period, std::int64_t of) {
  return of > 0 && period > of + of / 2 && std::abs(period - refreshes_in(period, of) * of) < of / 25;
}

/// Vsync ticks only when it is asked for, so a slow app, or a game at 30 fps, makes the display look slower.
void allow_for_skipped_ticks(std::vector<StatedRefresh>& changes, Timestamp end) {
  constexpr std::int64_t shortest_stay = 1'000'000'000;
  constexpr std::int64_t period_at_48_hertz = 20'833'333;
  std::int64_t shortest = period_at_60_hertz;
  for (const StatedRefresh change : changes) {
    if (change.period > 0) shortest = std::min(shortest, change.period);
  }
  for (std::size_t at = 1; at < changes.size(); ++at) {
    // A display that slows down stays so for a while.
    const std::int64_t before = changes[at - 1].period;
    // Frames that are too slow to show a rate are still on the same display.
    if (changes[at].period == 0) changes[at].period = before;
    std::size_t back = at;
    while (back < changes.size() && changes[back].ts - changes[at].ts < shortest_stay &&
           is_multiple(changes[back].period, before))
      ++back;
    const bool is_brief = back < changes.size() ? changes[back].period == before &&
                                                      changes[back].ts - changes[at].ts < shortest_stay
                                                : end - changes[at].ts < shortest_stay / 3;
    for (std::size_t i = at; is_brief && i < back; ++i) changes[i].period = before;
  }
  for (StatedRefresh& change : changes) {
    for (const std::int64_t period : {shortest, period_at_60_hertz, std::int64_t{11'111'111}}) {
      if (change.period > period_at_48_hertz && is_multiple(change.period, period)) change.period = period;
    }
  }
}

}  // namespace

std::optional<std::int64_t> common_period_near(std::int64_t measured) {
  std::optional<std::int64_t> nearest;
  for (const std::int64_t hertz : {24, 30, 48, 50, 60, 72, 75, 90, 96, 100, 120, 144, 165, 240}) {
    const std::int64_t period = (1'000'000'000 + hertz / 2) / hertz;
    if (std::abs(period - measured) < (nearest ? std::abs(*nearest - measured) : period * 3 / 100))
      nearest = period;
  }
  return nearest;
}

std::vector<StatedRefresh> refresh_periods(const Model& m, const std::vector<Frame>& frames, Interval range) {
  if (!m.stated_refresh.empty()) return m.stated_refresh;
  std::vector<Interval> ticks = vsync_ticks(m);
  TickSource source = TickSource::vsync;
  if (ticks.empty()) std::tie(ticks, source) = std::pair(timeline_ticks(m), TickSource::timeline);
  if (ticks.empty()) std::tie(ticks, source) = std::pair(wake_up_ticks(m, frames), TickSource::threads);
  if (ticks.empty()) ticks = frame_ticks(m, frames);
  if (ticks.empty()) return {};
  std::vector<StatedRefresh> changes{{no_time, period_around(ticks, source, no_time)}};
  for (const Interval tick : ticks) {
    const std::int64_t period = period_around(ticks, source, tick.to + 1);
    if (period != changes.back().period) changes.push_back({tick.to + 1, period});
  }
  allow_for_skipped_ticks(changes, ticks.back().to);
  std::vector<StatedRefresh> in_range;
  for (const StatedRefresh change : changes) {
    if (change.ts <= range.from || in_range.empty()) {
      in_range = {{range.from, change.period}};
    } else if (change.ts < range.to && change.period != in_range.back().period) {
      in_range.push_back(change);
    }
  }
  return in_range;
}

RefreshRate::RefreshRate(const Model& m, const std::vector<Frame>& frames)
    : periods_(refresh_periods(m, frames, {no_time, INT64_MAX})),
      is_from_display_(!m.stated_refresh.empty() || !m.frame_timeline.empty()) {
  std::vector<bool> is_wanted;
  is_wanted.reserve(m.counter_tracks.size());
  for (const CounterTrack& track : m.counter_tracks) {
    is_wanted.push_back(is_app_vsync(m.strings[track.name]));
    is_from_display_ = is_from_display_ || is_vsync(m.strings[track.name]);
  }
  for (std::size_t row = 0; row < m.counters.ts.size(); ++row) {
    if (is_wanted[m.counters.track[row]]) app_vsyncs_.push_back(m.counters.ts[row]);
  }
}

std::optional<std::int64_t> RefreshRate::known_period(Timestamp ts) const {
  if (periods_.empty()) return std::nullopt;
  const auto later =
      std::ranges::upper_bound(periods_.begin() + 1, periods_.end(), ts, {}, &StatedRefresh::ts);
  return later[-1].period > 0 ? std::optional(later[-1].period) : std::nullopt;
}

std::optional<Timestamp> RefreshRate::last_app_vsync(Timestamp ts) const {
  const auto later = std::ranges::upper_bound(app_vsyncs_, ts);
  return later == app_vsyncs_.begin() ? std::nullopt : std::optional(later[-1]);
}

}  // namespace zonetrace::trace
