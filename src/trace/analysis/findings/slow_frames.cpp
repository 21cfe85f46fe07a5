#include "trace/analysis/findings/slow_frames.hpp"

#include <map>

#include "runtime/profile/measures.hpp"
#include "runtime/text/quantities.hpp"

namespace zonetrace::trace {
namespace {

/// So many of a process's slow frames are enough to rank their causes.
constexpr std::size_t most_diagnosed = 2000;

auto badness_of(const SlowFrame* slow) {
  return std::tuple(!slow->only_queued, slow->frame->has_drops(), slow->cost,
                    slow->verdict ? slow->verdict->cost : 0, slow->frame->span.length());
}

void diagnose_slow_frames(Display& display, std::vector<SlowFrame*>& frames) {
  std::vector<SlowFrame*> worst = frames;
  if (worst.size() > most_diagnosed) {
    std::ranges::stable_sort(worst, std::greater(), badness_of);
    worst.resize(most_diagnosed);
  }
  for (SlowFrame* slow : worst) slow->verdict = display.verdict(*slow->frame);
  std::optional<Diagnosis> cause;
  for (SlowFrame* slow : frames) {
    if (!slow->verdict) continue;
    if (slow->verdict->diagnosis != Diagnosis::previous_frame) {
      cause = slow->verdict->diagnosis;
    } else if (cause) {
      slow->verdict->diagnosis = *cause;
      slow->only_queued = true;
    }
  }
}

}  // namespace

std::int64_t time_over_budget(const Frame& frame) {
  return std::max<std::int64_t>(frame.span.length() - frame.budget, 0);
}

std::vector<SlowFrame> find_slow_frames(Display& display, const Roles& roles, const Selector& selector) {
  std::vector<SlowFrame> all;
  for (const Frame& frame : display.frames()) {
    if (!frame.has_drops() && (frame.drew == false || frame.missed != true)) continue;
    if (frame.upid == none || roles.party_of_process(frame.upid) != Party::program ||
        !frame_passes(selector, frame))
      continue;
    all.push_back({&frame, frame.has_drops()
                               ? frame.dropped.value_or(0) * display.refresh_period(frame.span.from)
                               : time_over_budget(frame)});
  }
  std::map<Upid, std::vector<SlowFrame*>> by_process;
  for (SlowFrame& slow : all) by_process[slow.frame->upid].push_back(&slow);
  for (auto& [upid, frames] : by_process) diagnose_slow_frames(display, frames);
  return all;
}

void FrameTally::add(const SlowFrame& slow_frame) {
  const bool is_felt = slow_frame.frame->dropped != 0;
  if (is_felt && felt() == 0) cost = 0;
  if (is_felt || felt() == 0) profiles::add_to(cost, slow_frame.cost);
  ++slow;
  profiles::add_to(dropped, slow_frame.frame->dropped.value_or(0));
  if (!slow_frame.frame->dropped) ++uncertain;
  if (worst == nullptr || badness_of(&slow_frame) > badness_of(worst)) worst = &slow_frame;
}

std::string FrameTally::in_words() const {
  if (dropped > 0) return "dropped " + text::format_count(dropped, "frame");
  return "had " + text::format_count(slow, "frame") + " over budget";
}

}  // namespace zonetrace::trace
