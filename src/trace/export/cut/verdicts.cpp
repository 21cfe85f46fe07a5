#include "trace/export/cut/verdicts.hpp"

#include "trace/analysis/android/frames.hpp"
#include "trace/analysis/android/startups.hpp"

namespace zonetrace::trace::exporting {
namespace {

bool has_any(const Choice& choice, const std::vector<RowId>& slices) {
  return std::ranges::any_of(slices, [&](RowId slice) { return choice.slices[slice]; });
}

/// Chooses those that meet the range. False if some do not.
bool add_slices(const Selector& selector, Choice& choice, const std::vector<RowId>& slices) {
  bool all = true;
  for (const RowId slice : slices) {
    const bool meets = choice.meets(selector.model().slices.ts[slice], selector.model().slices.dur[slice]);
    choice.slices[slice] = choice.slices[slice] || meets;
    all = all && meets;
  }
  return all;
}

void keep_frames(const Selector& selector, Choice& choice) {
  const Model& m = selector.model();
  const std::vector<Frame> frames = find_android_frames(m);
  choice.refresh =
      refresh_period_of(m, frames).stated_for({std::max(choice.range.from, m.first_ts()), choice.range.to});
  const auto is_kept = [&](RowId row) { return choice.surfaces[row]; };
  for (const Frame& frame : frames) {
    const bool has_surfaces = std::ranges::any_of(frame.surfaces, is_kept);
    if (!has_any(choice, frame.slices) && !has_any(choice, frame.inner_markers) && !has_surfaces) continue;
    const bool has_slices = add_slices(selector, choice, frame.slices);
    add_slices(selector, choice, frame.inner_markers);
    const bool has_all_surfaces = std::ranges::all_of(frame.surfaces, is_kept);
    if (!has_all_surfaces) {
      for (const RowId row : frame.surfaces) choice.surfaces[row] = false;
    }
    if (frame.slices.empty() || (has_all_surfaces && has_slices)) continue;
    if (choice.slices[frame.slices.front()]) choice.clipped.push_back(frame.slices.front());
  }
}

void keep_startups(const Selector& selector, Choice& choice) {
  const Model& m = selector.model();
  const std::vector<Startup> launches = find_launches(m);
  const std::vector<std::vector<RowId>> phases = phase_slices_of(m, launches);
  // The system's process marks a start, but it is the app's.
  const Selector by_task(m, {.processes = selector.filter().processes, .threads = selector.filter().threads});
  for (std::size_t i = 0; i < launches.size(); ++i) {
    const Startup& launch = launches[i];
    const bool of_the_app = !launch.package.empty() && startup_passes(by_task, launch);
    if (!has_any(choice, launch.markers) && !has_any(choice, launch.notices) &&
        !(of_the_app && selector.filter().names.empty()))
      continue;
    const bool has_markers = add_slices(selector, choice, launch.markers);
    const bool has_notices = add_slices(selector, choice, launch.notices);
    if (by_task.thread_passes(launch.main_thread)) add_slices(selector, choice, phases[i]);
    if (has_markers && has_notices) continue;
    for (const RowId marker : launch.markers) {
      // Without its outcome, a launch that failed would pass for a start.
      choice.slices[marker] = choice.slices[marker] && !launch.package.empty();
      if (choice.slices[marker]) choice.clipped.push_back(marker);
    }
  }
}

}  // namespace

void keep_verdicts_whole(const Selector& selector, Choice& choice) {
  // A start brings its first frame.
  keep_startups(selector, choice);
  keep_frames(selector, choice);
}

}  // namespace zonetrace::trace::exporting
