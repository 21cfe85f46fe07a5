#include "trace/analysis/default_subjects.hpp"

#include <fmt/core.h>

#include <functional>

#include "trace/analysis/android/display.hpp"
#include "trace/analysis/android/roles.hpp"
#include "trace/analysis/android/startups.hpp"
#include "trace/analysis/incidents/incidents.hpp"
#include "trace/analysis/selections.hpp"

namespace zonetrace::trace {
namespace {

constexpr std::size_t slowest_slices = 5;

/// The recorder and test harnesses are explained only for one who asks for them.
class Bystanders {
 public:
  explicit Bystanders(const Selector& selector)
      : model_(selector.model()),
        roles_(model_),
        are_asked_for_(!selector.filter().processes.empty() || !selector.filter().threads.empty()) {}

  bool own(RowId slice) const {
    const SliceTrack& track = model_.slice_track(slice);
    const Party party = track.utid != none   ? roles_.party_of(track.utid)
                        : track.upid != none ? roles_.party_of_process(track.upid)
                                             : Party::kernel;
    return !are_asked_for_ && (party == Party::recorder || party == Party::harness);
  }

 private:
  const Model& model_;
  Roles roles_;
  bool are_asked_for_;
};

void add_first_anr(const Selector& selector, DefaultSubjects& chosen) {
  for (const Incident& anr : find_incidents(selector.model())) {
    if (anr.kind != IncidentKind::anr || !incident_passes(selector, anr)) continue;
    const auto stretch = stretch_of_anr(selector.model(), anr);
    if (!stretch || !selector.thread_passes(stretch->utid)) continue;
    if (chosen.stretch) {
      chosen.note += "; the table incident has more, which --from and --to pick";
      return;
    }
    chosen.stretch = {none, stretch->utid, stretch->span};
    chosen.slices.insert(chosen.slices.begin(), none);
    chosen.note = fmt::format("the first is the main thread of {} during its ANR{}{}", describe_victim(anr),
                              anr.detail.empty() ? "" : ": ", anr.detail);
  }
}

std::vector<RowId> slowest_starts(const Selector& selector, std::size_t most) {
  const Model& m = selector.model();
  std::vector<std::pair<std::int64_t, RowId>> starts;
  for (const Startup& startup : find_startups(m)) {
    const Interval known{startup.span.from, known_part_of_slice(m, startup.markers.front()).to};
    if (startup_passes(selector, startup)) starts.emplace_back(-known.length(), startup.markers.front());
  }
  std::ranges::sort(starts);
  std::vector<RowId> markers(std::min(starts.size(), most));
  for (std::size_t i = 0; i < markers.size(); ++i) markers[i] = starts[i].second;
  return markers;
}

/// A game's frame has only the call that queued its buffer, and one of the timeline may have no slice at all.
/// For those it is the slice in which they lost their time, if there is one.
std::vector<RowId> slices_to_explain(const Model& m, const Frame& frame,
                                     const std::optional<Verdict>& verdict) {
  if (frame.kind != Frame::Kind::buffer && !frame.slices.empty()) return slowest_first(m, frame.slices);
  const auto is_of_frame = [&](RowId slice) {
    return slice != none && reach_of_slice(m, slice).length() <= 2 * frame.span.length();
  };
  RowId slice = verdict ? verdict->slice : none;
  if (!is_of_frame(slice)) return {};
  while (is_of_frame(m.slices.parent[slice])) slice = m.slices.parent[slice];
  return {slice};
}

/// A frame is ranked as a whole, and brings the slices of both its threads.
void add_worst_frames(const Selector& selector, Display& display, const Bystanders& bystanders,
                      std::size_t most, DefaultSubjects& chosen) {
  const Model& m = selector.model();
  std::vector<RowId>& slices = chosen.slices;
  std::vector<const Frame*> frames;
  for (const Frame& frame : display.frames()) {
    // The time from one buffer to the next is no work, unless it was too long.
    const bool is_work =
        (frame.kind != Frame::Kind::buffer && !frame.slices.empty()) || frame.needs_diagnosis();
    if (frame.drew != false && is_work && frame_passes(selector, frame)) frames.push_back(&frame);
  }
  std::ranges::stable_sort(frames, std::greater(), [](const Frame* frame) {
    return std::tuple(frame->dropped.value_or(0), frame->missed == true, frame->span.length());
  });
  std::vector<bool> is_taken(m.slices.ts.size());
  for (auto frame = frames.begin(); frame != frames.end() && most > 0; ++frame) {
    const std::optional<Verdict> verdict = display.verdict(**frame);
    if (verdict && verdict->diagnosis == Diagnosis::previous_frame) continue;
    const std::size_t before = slices.size();
    const std::vector<RowId> own = slices_to_explain(m, **frame, verdict);
    if (own.empty() && !chosen.stretch && verdict && verdict->utid != none && verdict->worst.length() > 0) {
      chosen.stretch = stretch_that_shows(*verdict, display.work_of(**frame));
      slices.push_back(none);
    }
    for (const RowId slice : own) {
      if (!is_taken[slice] && !bystanders.own(slice)) slices.push_back(slice);
      is_taken[slice] = true;
    }
    if (slices.size() > before) --most;
  }
}

std::vector<RowId> slowest_other_slices(Selector& selector, const Display& display,
                                        const Bystanders& bystanders, std::size_t at_least) {
  const Model& m = selector.model();
  std::vector<bool> drew_nothing(m.slices.ts.size());
  for (const Frame& frame : display.frames()) {
    for (const RowId slice : frame.slices) drew_nothing[slice] = frame.drew == false;
  }
  for (RowId slice = 0; slice < drew_nothing.size(); ++slice) {
    if (m.slices.parent[slice] != none && drew_nothing[m.slices.parent[slice]]) drew_nothing[slice] = true;
  }
  std::vector<RowId> slices = select_slices(selector);
  const auto left_out =
      std::erase_if(slices, [&](RowId slice) { return drew_nothing[slice] || bystanders.own(slice); });
  if (left_out > 0 && slices.empty()) {
    selector.note(
        "the only slices are callbacks that drew nothing, or the recorder's or a test harness's; --name "
        "explains those");
  }
  const auto is_outermost = [&](RowId slice) {
    return m.slice_track(slice).kind == SliceKind::thread && m.slices.depth[slice] == 0;
  };
  // A zone around the whole run would hide everything else.
  const auto is_worth_it = [&](RowId slice) {
    return m.slice_track(slice).kind == SliceKind::thread && m.slices.dur[slice].is_known();
  };
  if (std::cmp_greater_equal(std::ranges::count_if(slices, is_outermost), slowest_slices)) {
    std::erase_if(slices, std::not_fn(is_outermost));
  } else if (std::ranges::any_of(slices, is_worth_it)) {
    std::erase_if(slices, std::not_fn(is_worth_it));
  }
  return slowest_first(m, slices, std::max(slowest_slices, at_least));
}

}  // namespace

DefaultSubjects default_subjects(Selector& selector, std::size_t at_least) {
  Explainer explainer(selector.model());
  Display display(explainer);
  const Bystanders bystanders(selector);
  const std::size_t of_a_kind = std::max(slowest_of_a_kind, at_least);
  DefaultSubjects chosen{slowest_starts(selector, of_a_kind)};
  add_first_anr(selector, chosen);
  add_worst_frames(selector, display, bystanders, of_a_kind, chosen);
  if (chosen.slices.empty()) chosen.slices = slowest_other_slices(selector, display, bystanders, at_least);
  return chosen;
}

std::vector<RowId> slowest_first(const Model& m, const std::vector<RowId>& slices, std::size_t most) {
  std::vector<std::pair<std::int64_t, RowId>> order;
  order.reserve(slices.size());
  for (const RowId slice : slices) {
    const bool is_ranked = m.slices.dur[slice].is_known() || m.slice_track(slice).kind == SliceKind::thread;
    order.emplace_back(is_ranked ? -known_part_of_slice(m, slice).length() : 1, slice);
  }
  std::sort(order.begin(), order.end());
  std::vector<RowId> sorted;
  for (std::size_t i = 0; i < std::min(most, order.size()); ++i) sorted.push_back(order[i].second);
  return sorted;
}

}  // namespace zonetrace::trace
