#include "trace/report/frame_groups.hpp"

#include <map>

#include "runtime/profile/measures.hpp"

namespace zonetrace::report {

using trace::Diagnosis;
using trace::Frame;
using trace::Upid;

void FrameCounts::add(const Frame& frame) {
  ++frames;
  slow += frame.missed == true ? 1 : 0;
  profiles::add_to(dropped, frame.dropped.value_or(0));
  unsure += frame.dropped ? 0 : 1;
  slow_unsure += frame.missed == true && !frame.dropped ? 1 : 0;
}

void FrameCounts::operator+=(const FrameCounts& other) {
  frames += other.frames;
  slow += other.slow;
  profiles::add_to(dropped, other.dropped);
  unsure += other.unsure;
  slow_unsure += other.slow_unsure;
}

FrameGroups group_frames(trace::Display& display, const trace::Selector& selector,
                         std::span<const Upid> foreground) {
  struct Listed {
    SurfaceFrames shown;
    /// The cause of its latest frame that was slow by itself.
    CauseGroup* latest_cause = nullptr;
  };
  std::map<std::pair<Upid, std::uint32_t>, Listed> surfaces;
  std::map<std::pair<Upid, Diagnosis>, CauseGroup> causes;
  std::map<Upid, std::int64_t> idle;
  FrameGroups groups;
  const auto harm = [](const Frame& frame) {
    return std::pair(frame.dropped.value_or(0), frame.span.length());
  };
  for (const Frame& frame : display.frames()) {
    if (!frame_passes(selector, frame)) continue;
    if (!frame.counts()) {
      ++(frame.drew == false ? idle[frame.upid] : groups.partial);
      continue;
    }
    auto& [shown, latest_cause] = surfaces[{frame.upid, frame.surface}];
    shown.upid = frame.upid;
    shown.surface = frame.surface == trace::none ? nullptr : &display.surfaces()[frame.surface];
    shown.are_zones = frame.kind == Frame::Kind::zone;
    shown.counts.add(frame);
    if (frame.ended || frame.missed == true) shown.durations.push_back(frame.span.length());
    if (frame.missed == false && !frame.has_drops()) continue;

    trace::Verdict verdict = display.verdict(frame).value_or(trace::Verdict());
    if (verdict.diagnosis == Diagnosis::previous_frame && latest_cause != nullptr) {
      latest_cause->counts.add(frame);
      ++latest_cause->queued_behind;
      continue;
    }
    CauseGroup& group = causes[{frame.upid, verdict.diagnosis}];
    latest_cause = &group;
    group.counts.add(frame);
    if (group.worst != nullptr && harm(frame) <= harm(*group.worst)) continue;
    group.worst = &frame;
    group.verdict = std::move(verdict);
  }

  const auto nearness = [&](Upid upid) { return foreground.end() - std::ranges::find(foreground, upid); };
  for (auto& [key, listed] : surfaces) {
    if (listed.shown.surface != nullptr) {
      constexpr std::size_t fewest_for_a_rate = 5;
      const auto sums = statistics_of(*listed.shown.surface, {selector.from(), selector.to()});
      if (sums.intervals.size() >= fewest_for_a_rate) listed.shown.fps = sums.fps;
    }
    std::ranges::sort(listed.shown.durations);
    groups.surfaces.push_back(std::move(listed.shown));
  }
  std::ranges::stable_sort(groups.surfaces, std::greater(), [&](const SurfaceFrames& each) {
    return std::tuple(nearness(each.upid), each.counts.dropped, each.counts.slow_unsure, each.counts.frames);
  });
  for (auto& [key, group] : causes) groups.causes.push_back(std::move(group));
  std::ranges::stable_sort(groups.causes, std::greater(), [&](const CauseGroup& each) {
    return std::tuple(each.was_seen(), !each.was_unseen(), nearness(each.worst->upid), each.counts.dropped,
                      each.verdict.diagnosis != Diagnosis::unknown, each.counts.slow,
                      each.worst->span.length());
  });
  groups.idle.assign(idle.begin(), idle.end());
  std::ranges::stable_sort(groups.idle, std::greater(), [](const auto& each) { return each.second; });
  return groups;
}

}  // namespace zonetrace::report
