#include "trace/analysis/android/display/zone_frames.hpp"

#include <map>
#include <set>

#include "trace/analysis/android/display/thread_activity.hpp"
#include "trace/analysis/results.hpp"
#include "trace/analysis/selections.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// Work that was timed elsewhere comes on a track of its own, or on a made-up thread.
bool is_gpu_span(const Model& m, RowId slice) {
  const SliceTrack& track = m.slice_track(slice);
  return track.kind != SliceKind::thread || starts_with_any_case(thread_name(m, track.utid), "gpu");
}

/// The profiler shows its tracks, whatever their names, and its fibers as threads with ids that Linux never
/// gives.
bool is_off_the_cpu(const Model& m, RowId slice) {
  constexpr std::int32_t first_invented_tid = 1'000'000'000;
  return is_gpu_span(m, slice) || m.threads[m.slice_track(slice).utid].tid >= first_invented_tid;
}

/// The rate that the frames keep, if it is one that a program may aim at.
std::optional<std::int64_t> beat_of(const Model& m, std::span<const Frame* const> frames) {
  std::vector<std::int64_t> intervals;
  std::vector<std::int64_t> lengths;
  std::map<std::uint32_t, Timestamp> last_on_track;
  for (const Frame* frame : frames) {
    const auto [last, is_first] =
        last_on_track.try_emplace(m.slices.track[frame->slices.front()], frame->span.from);
    if (!is_first) intervals.push_back(frame->span.from - std::exchange(last->second, frame->span.from));
    lengths.push_back(frame->span.length());
  }
  if (intervals.empty()) return std::nullopt;
  std::ranges::sort(intervals);
  std::ranges::sort(lengths);
  const auto period = common_period_near(at_percentile(intervals, 50));
  if (!period) return std::nullopt;
  // A loop that runs as fast as it can passes through the rates of displays by chance.
  const auto near =
      std::ranges::count_if(intervals, [&](auto one) { return std::abs(one - *period) <= *period / 12; });
  if (2 * near < std::ssize(intervals)) return std::nullopt;
  // Frames that are steadily slow have a pace too. Those of a game that holds itself to 30 leave time over.
  const bool is_held_to_30 =
      refreshes_in(*period * 30, 1'000'000) == 1000 && at_percentile(lengths, 50) < *period / 10 * 9;
  return *period <= period_at_60_hertz || is_held_to_30 ? period : std::nullopt;
}

std::vector<Frame> frames_of_zones(const Model& m, const RefreshRate& refresh, std::vector<RowId> zones) {
  std::erase_if(zones, [&](RowId slice) { return m.slice_track(slice).kind == SliceKind::instant; });
  if (!std::ranges::all_of(zones, [&](RowId slice) { return is_off_the_cpu(m, slice); }))
    std::erase_if(zones, [&](RowId slice) { return is_off_the_cpu(m, slice); });
  std::vector<Frame> frames = frames_of_slices(m, zones);
  std::map<Upid, std::vector<const Frame*>> by_process;
  for (const Frame& frame : frames) by_process[frame.upid].push_back(&frame);
  std::map<Upid, std::optional<std::int64_t>> budgets;
  for (const auto& [upid, own] : by_process) {
    budgets[upid] = beat_of(m, own);
    if (!budgets[upid] && refresh.is_from_display())
      budgets[upid] = refresh.known_period(own[own.size() / 2]->span.from);
  }
  for (Frame& frame : frames) {
    frame.kind = Frame::Kind::zone;
    frame.intended_ts = frame.span.from;
    frame.budget = budgets[frame.upid].value_or(period_at_60_hertz);
    frame.is_budget_assumed = !budgets[frame.upid];
  }
  return frames;
}

}  // namespace

std::vector<Frame> named_frames(Selector& selector, const RefreshRate& refresh) {
  return frames_of_zones(selector.model(), refresh, select_slices(selector));
}

std::vector<Frame> own_frames(const Model& m, const RefreshRate& refresh, const std::vector<Frame>& others) {
  std::vector<bool> is_named(m.strings.size());
  bool has_any = false;
  std::string scratch;
  for (StringId id = 0; id < is_named.size(); ++id) {
    is_named[id] = starts_with_any_case(m.strings[id], "frame") &&
                   equals_any_case(base_name(m.strings[id], scratch), "frame");
    has_any = has_any || is_named[id];
  }
  if (!has_any) return {};
  std::set<Upid> has_frames;
  for (const Frame& frame : others) {
    if (frame.drew != false) has_frames.insert(frame.upid);
  }
  std::vector<RowId> zones;
  for (RowId slice = 0; slice < m.slices.ts.size(); ++slice) {
    if (is_named[m.slices.name[slice]] && !is_gpu_span(m, slice) &&
        !has_frames.contains(m.process_of(m.slice_track(slice))))
      zones.push_back(slice);
  }
  return frames_of_zones(m, refresh, std::move(zones));
}

}  // namespace zonetrace::trace
