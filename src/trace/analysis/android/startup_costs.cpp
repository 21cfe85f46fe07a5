#include <fmt/core.h>

#include <map>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/android/packages.hpp"
#include "trace/analysis/android/startup_background.hpp"
#include "trace/analysis/android/startup_time.hpp"
#include "trace/analysis/calls/wait_costs.hpp"

namespace zonetrace::trace {
namespace {

/// How the stretches of one kind are told. In `words`, {0} is the time and {1} the count.
struct StartupCostKind {
  std::string_view what;
  Diagnosis diagnosis;
  std::string_view words;
  std::string_view counted;
  std::string_view advice;
};

const StartupCostKind& kind_of_stretch(const StartupMarkers& markers, const StartupStretch& stretch) {
  static constexpr StartupCostKind binder{
      "binder", Diagnosis::binder, "the main thread waited {0} in {1}", "blocking binder call",
      "Put off the calls that the first picture does not need, or make them on a background thread."};
  static constexpr StartupCostKind launch{
      "launch", Diagnosis::other_thread,
      "the system took {0} to get the app going, before its main thread had work to do", "",
      "This is the system's time: it pauses the activity in front and starts the process. If it is long, "
      "look at that "
      "activity's onPause and at system_server."};
  static constexpr StartupCostKind system{"system", Diagnosis::other_thread,
                                          "the main thread was idle for {0}, waiting for the system's next "
                                          "step, a refresh or the window to be shown",
                                          "",
                                          "This is the system's time. If it is long, look at what "
                                          "system_server and surfaceflinger did meanwhile."};
  static constexpr StartupCostKind between_frames{
      "between_frames", Diagnosis::unknown,
      "the main thread was idle for {0} between frames, before its window was shown", "",
      "If a splash screen or a pre-draw listener holds back the first picture, speed up what that waits "
      "for."};
  static constexpr StartupCostKind verification{"class_verification", Diagnosis::class_loading,
                                                "the main thread ran for {0} to verify {1}", "class",
                                                "Have classes verified when the app is installed: measure a "
                                                "release build, and keep calls of newer APIs in "
                                                "classes of their own."};
  static constexpr StartupCostKind dex{
      "dex", Diagnosis::class_loading, "the main thread ran for {0} to open dex files", "",
      "Shrink the code with R8, store dex files uncompressed, and load plug-ins after the first picture."};
  static constexpr StartupCostKind inflation{
      "inflation", Diagnosis::own_work, "the main thread ran for {0} to inflate {1}", "layout",
      "Flatten the first screen's layouts, and put what is not shown at once in a ViewStub."};
  static constexpr StartupCostKind resources{
      "resources", Diagnosis::own_work, "the main thread ran for {0} to load resources", "",
      "Shrink the resources, and create fewer contexts with a configuration of their own."};
  static constexpr StartupCostKind libraries{
      "native_libraries", Diagnosis::own_work, "the main thread ran for {0} to load native libraries", "",
      "Load native libraries on a background thread, or when they are first needed."};

  using Use = StartupStretch::Use;
  using Kind = StartupMarkers::Kind;
  if (stretch.use == Use::binder) return binder;
  if (stretch.use == Use::launch) return launch;
  if (stretch.use == Use::system) return system;
  if (stretch.use == Use::between_frames) return between_frames;
  const Kind kind = markers.kind_of(stretch.slice);
  if (kind == Kind::class_verification) return verification;
  if (kind == Kind::dex) return dex;
  if (kind == Kind::inflation) return inflation;
  return kind == Kind::resources ? resources : libraries;
}

/// The usual advice for these is about frames.
std::string_view advice_for_start(Diagnosis diagnosis) {
  if (diagnosis == Diagnosis::own_work) {
    return "Put off what the first picture does not need, and ship a baseline profile; more trace sections "
           "or stack "
           "samples will show which part is slow.";
  }
  if (diagnosis == Diagnosis::little_core || diagnosis == Diagnosis::low_clock) {
    return "The system chooses cores and clocks, and usually boosts a start: check for a power-saving mode, "
           "and keep "
           "other threads quiet until the first picture.";
  }
  return advice_for(diagnosis);
}

StartupCost unknown_start(std::string evidence, std::string_view advice) {
  return {
      .what = name_of(Diagnosis::unknown), .verdict = {.evidence = std::move(evidence)}, .advice = advice};
}

}  // namespace

struct StartupCosts::Sources {
  Explainer& explainer;
  const std::vector<Startup>& startups;
  const Model& m = explainer.model();
  Diagnostician diagnostician{explainer};
  BinderCalls calls{m};
  StartupMarkers markers{m};
  StartupBackground background{m, markers, startups};

  StartupCost sum_of(const StartupCostKind& kind, const std::vector<StartupStretch>& stretches) const {
    Verdict verdict{.diagnosis = kind.diagnosis, .utid = stretches.front().utid};
    std::map<RowId, std::int64_t> by_slice;
    for (const StartupStretch& stretch : stretches) {
      verdict.cost += stretch.span.length();
      by_slice[stretch.slice] += stretch.span.length();
      if (stretch.span.length() > verdict.worst.length()) verdict.worst = stretch.span;
    }
    const auto [longest, longest_dur] =
        *std::ranges::max_element(by_slice, {}, [](const auto& sum) { return sum.second; });
    const std::int64_t count = std::ssize(by_slice);
    verdict.slice = longest;
    verdict.evidence = fmt::format(fmt::runtime(kind.words), text::format_duration(verdict.cost),
                                   count_in_words(count, kind.counted));
    if (const BinderCall* call = calls.call_of(longest)) {
      verdict.culprit = call->server;
      verdict.worst = reach_of_slice(m, longest);
      verdict.evidence +=
          count == 1 ? ": " : "; the longest, " + text::format_duration(longest_dur) + ", was ";
      verdict.evidence += call_in_words(calls, *call);
    }
    return {kind.what, verdict, longest == none ? std::nullopt : std::optional(count), kind.advice};
  }

  static std::string count_in_words(std::int64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : noun.ends_with('s') ? "es" : "s");
  }

  std::vector<StartupCost> parts_of(const Startup& startup) {
    // The diagnoses take the first part's thread for the main one.
    Work work{{{none, startup.main_thread, {startup.span.from, startup.span.from}}}};
    std::map<std::string_view, std::vector<StartupStretch>> by_kind;
    for (const StartupStretch& stretch : divide_startup(explainer, calls, markers, startup)) {
      if (stretch.use != StartupStretch::Use::work) {
        by_kind[kind_of_stretch(markers, stretch).what].push_back(stretch);
      } else if (Subject& last = work.parts.back();
                 last.utid == stretch.utid && last.span.to == stretch.span.from) {
        last.span.to = stretch.span.to;
      } else {
        work.parts.push_back({none, stretch.utid, stretch.span});
      }
    }
    std::vector<StartupCost> parts;
    parts.reserve(by_kind.size());
    for (const auto& [what, stretches] : by_kind)
      parts.push_back(sum_of(kind_of_stretch(markers, stretches.front()), stretches));
    const std::string main_thread = describe_thread(m, startup.main_thread);
    for (Verdict& verdict : diagnostician.verdicts(work)) {
      const bool is_of_main = verdict.utid == startup.main_thread;
      const std::string_view what = verdict.diagnosis == Diagnosis::binder && !is_of_main
                                        ? "render_binder"
                                        : name_of(verdict.diagnosis);
      // The start says whose it is.
      if (verdict.evidence.starts_with(main_thread))
        verdict.evidence.replace(0, main_thread.size(), "the main thread");
      // The evidence is of one thread, and includes what a slow core added.
      if (const std::string cost = text::format_duration(verdict.cost);
          verdict.diagnosis == Diagnosis::own_work &&
          !verdict.evidence.starts_with("the main thread ran for " + cost))
        verdict.evidence = fmt::format("the app's own code accounts for {}; {}", cost, verdict.evidence);
      // A call that got no reply is left to the diagnoses.
      if (const auto same = std::ranges::find(parts, what, &StartupCost::what); same != parts.end()) {
        same->verdict.cost += verdict.cost;
      } else {
        const std::string_view advice = advice_for_start(verdict.diagnosis);
        parts.push_back({.what = what, .verdict = std::move(verdict), .advice = advice});
      }
    }
    std::ranges::stable_sort(parts, std::greater(),
                             [](const StartupCost& part) { return part.verdict.cost; });
    return parts;
  }

  std::string describe_known_part(Startup startup) {
    if (const auto gap = m.gap_index.first_hiding_all(startup.span))
      startup.span = before(*gap, startup.span);
    const std::vector<StartupCost> parts =
        startup.main_thread == none ? std::vector<StartupCost>() : parts_of(startup);
    if (parts.empty()) return "the trace holds only a part of it";
    return fmt::format("the trace holds only a part of it; in {} of that, {}",
                       text::format_duration(startup.span.length()), parts.front().verdict.evidence);
  }
};

StartupCosts::StartupCosts(Explainer& explainer, const std::vector<Startup>& startups)
    : sources_(startups.empty() ? nullptr : new Sources{explainer, startups}) {}

std::vector<StartupCost> StartupCosts::of(const Startup& startup) {
  // Each is gone through in full, so starts that all overlap would take quadratic time.
  constexpr std::size_t most_overlapping = 16;
  const std::vector<Startup>& all = sources_->startups;
  const std::size_t far_later = static_cast<std::size_t>(&startup - all.data()) + most_overlapping;
  if (far_later < all.size() && all[far_later].span.from < startup.span.to)
    return {unknown_start("too many other starts overlap it", "Start one app at a time.")};
  if (startup.damaged) {
    return {unknown_start(
        sources_->describe_known_part(startup),
        "Record the whole start in one piece, with a buffer that is large enough to lose no events.")};
  }
  std::vector<StartupCost> costs;
  if (startup.main_thread != none) costs = sources_->parts_of(startup);
  if (costs.empty()) {
    costs.push_back(unknown_start(
        "the app's main thread is not in the trace",
        "Record again with the scheduler's events and the app's markers (sched am view dalvik)."));
  }
  sources_->background.add_costs(startup, costs);
  if (is_debuggable(sources_->m, startup.package)) {
    costs.push_back({.what = debuggable_cost,
                     .verdict = {.evidence = "the app is a debug build"},
                     .advice = advice_for_debuggable,
                     .is_part = false});
  }
  return costs;
}

const StartupCost& main_cost(const std::vector<StartupCost>& costs) {
  const auto doubt = std::ranges::find(costs, name_of(Diagnosis::unknown), &StartupCost::what);
  if (doubt == costs.end() || doubt == costs.begin()) return costs.front();
  const std::int64_t runner_up = doubt == costs.begin() + 1 ? 0 : costs[1].verdict.cost;
  // Between two that are nearly equal, either is a fair answer.
  const std::int64_t first = costs.front().verdict.cost;
  return runner_up + doubt->verdict.cost > first + first / 4 ? *doubt : costs.front();
}

}  // namespace zonetrace::trace
