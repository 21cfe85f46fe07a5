#include "trace/analysis/android/startup_time.hpp"

#include "trace/analysis/calls/wait_costs.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

class StartupDivider {
 public:
  using Use = StartupStretch::Use;
  using Kind = StartupMarkers::Kind;

  StartupDivider(Explainer& explainer, const BinderCalls& calls, const StartupMarkers& markers,
                 const Startup& startup)
      : explainer_(explainer), m_(explainer.model()), calls_(calls), markers_(markers), startup_(startup) {
    for (const Phase& phase : startup.phases) {
      if (phase.slice == none) continue;
      if (steps_.empty()) first_step_ = phase.span.from;
      steps_.push_back(phase.span);
      if (markers.kind_of(phase.slice) == Kind::frame) first_frame_ = phase.span.from;
    }
    for (const RowId slice : markers.begun_in(startup.upid, startup.span)) {
      if (markers.kind_of(slice) == Kind::draw) draws_.push_back(slice);
    }
  }

  // From the end backwards, because whether a sleep held the start up depends on what follows it.
  std::vector<StartupStretch> divide() && {
    std::vector<std::pair<Segment, Interval>> parts;
    explainer_.for_each_segment(startup_.main_thread, startup_.span,
                                [&](const Segment& segment, Interval part) {
                                  if (part.length() > 0) parts.emplace_back(segment, part);
                                });
    for (; !parts.empty(); parts.pop_back()) add_part(parts.back().first, parts.back().second);
    std::ranges::reverse(stretches_);
    return std::move(stretches_);
  }

 private:
  void add(Use use, Interval span, RowId slice = none, Utid utid = none) {
    if (span.length() > 0)
      stretches_.push_back({use, span, utid == none ? startup_.main_thread : utid, slice});
  }

  void add_part(const Segment& segment, Interval part) {
    for (; !steps_.empty() && steps_.back().to > part.from; steps_.pop_back()) awaits_system_later_ = false;
    const Reason reason = explainer_.reason(segment.reason);
    const RowId marker = markers_.innermost_around(segment.slice);
    if (marker != none && markers_.kind_of(marker) == Kind::frame) has_frame_later_ = true;

    // A call begins and ends while its caller runs, so it is no segment of its own.
    for (Timestamp end = part.to; end > part.from;) {
      const Rows begun = calls_.blocking_calls_of(startup_.main_thread, {0, end});
      const BinderCall* call = calls_.call_at(startup_.main_thread, end - 1);
      const bool is_waiting = call != nullptr && known_wait_of(m_, *call).to >= end;
      Timestamp begin = part.from;
      if (!begun.empty()) {
        const Interval latest = known_wait_of(m_, calls_.all()[begun.back()]);
        begin = std::max(begin, latest.to < end ? latest.to : latest.from);
      }
      if (is_waiting) {
        add(Use::binder, {begin, end}, call->slice);
      } else {
        add_outside_calls(reason, segment.slice, marker, {begin, end});
      }
      end = begin;
    }
  }

  void add_outside_calls(const Reason& reason, RowId slice, RowId marker, Interval part) {
    const bool is_early = part.to <= first_step_;
    const bool is_absent = reason.circumstance == &circumstances::not_yet_created ||
                           reason.circumstance == &circumstances::not_yet_woken ||
                           (is_early && reason.cause == Cause::unknown);
    if (slice == none && (is_absent || (is_early && reason.cause == Cause::sleeping)))
      return add(Use::launch, part);
    if (slice == none && reason.cause == Cause::sleeping) return add_idle(reason, part);

    const bool may_run =
        reason.circumstance == &circumstances::on_cpu || reason.circumstance == &circumstances::no_switches;
    if (may_run && marker != none && markers_.kind_of(marker) < Kind::class_definition)
      return add(Use::marked, part, marker);
    add(Use::work, part);
  }

  /// Outside all slices, the thread waits in its looper, or in a message that has no marker. If it goes on to
  /// wait for the system before its next step, neither held it up.
  void add_idle(const Reason& reason, Interval part) {
    awaits_system_later_ = awaits_system_later_ || part.to == startup_.span.to || is_of_system(reason.other);
    const Use use = !awaits_system_later_                          ? Use::work
                    : has_frame_later_ && part.from > first_frame_ ? Use::between_frames
                                                                   : Use::system;
    for (std::size_t begun = started_by(draws_, m_.slices.ts, part.to - 1); begun > 0 && part.length() > 0;
         --begun) {
      const Interval draw = known_part_of_slice(m_, draws_[begun - 1]).within(part);
      if (draw.length() == 0) break;
      add(use, {draw.to, part.to});
      add(Use::work, draw, none, m_.slice_track(draws_[begun - 1]).utid);
      part.to = draw.from;
    }
    add(use, part);
  }

  /// The system's messages come through the app's binder threads, and a refresh from the compositor.
  bool is_of_system(Utid waker) const {
    if (waker == none) return false;
    const StringId name = m_.threads[waker].name;
    return m_.process_of(waker) != startup_.upid ||
           (name != none &&
            (starts_with_any_case(m_.strings[name], "binder") || m_.strings[name] == "RenderThread"));
  }

  Explainer& explainer_;
  const Model& m_;
  const BinderCalls& calls_;
  const StartupMarkers& markers_;
  const Startup& startup_;
  /// Those that the walk has not reached yet.
  std::vector<Interval> steps_;
  Timestamp first_step_ = no_time;
  std::vector<RowId> draws_;
  Timestamp first_frame_ = std::numeric_limits<Timestamp>::max();

  std::vector<StartupStretch> stretches_;
  bool awaits_system_later_ = false;
  bool has_frame_later_ = false;
};

}  // namespace

std::vector<StartupStretch> divide_startup(Explainer& explainer, const BinderCalls& calls,
                                           const StartupMarkers& markers, const Startup& startup) {
  return StartupDivider(explainer, calls, markers, startup).divide();
}

}  // namespace zonetrace::trace
