#include "trace/analysis/android/startup_background.hpp"

#include <fmt/core.h>

#include "runtime/text/quantities.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

bool is_installer(const Model& m, const Thread& thread) {
  const StringId id = thread.upid != none && m.processes[thread.upid].name != none
                          ? m.processes[thread.upid].name
                          : thread.name;
  if (id == none) return false;
  const std::string_view name = m.strings[id].substr(m.strings[id].rfind('/') + 1);
  return name.starts_with("dex2oat") || name == "installd";
}

/// Less than this is too little to act on.
bool is_telling(std::int64_t dur, const Startup& startup) {
  return dur > 0 && dur >= startup.span.length() / 20;
}

}  // namespace

StartupBackground::StartupBackground(const Model& m, const StartupMarkers& markers,
                                     const std::vector<Startup>& startups)
    : model_(m), markers_(markers), startups_(startups) {
  std::uint32_t longest = none;
  for (std::uint32_t i = 0; i < startups.size(); ++i) {
    longest_earlier_.push_back(longest);
    if (startups[i].ended && (longest == none || startups[i].span.to > startups[longest].span.to))
      longest = i;
  }
  std::vector<bool> installs(m.threads.size());
  for (Utid utid = 0; utid < installs.size(); ++utid) installs[utid] = is_installer(m, m.threads[utid]);
  if (std::find(installs.begin(), installs.end(), true) == installs.end()) return;
  for (RowId row = 0; row < m.sched.utid.size(); ++row) {
    if (installs[m.sched.utid[row]]) installer_runs_.push_back(row);
  }
}

void StartupBackground::add_costs(const Startup& startup, std::vector<StartupCost>& costs) const {
  const auto first = std::ssize(costs);
  if (StartupCost jit = marked_time(startup, StartupMarkers::Kind::jit);
      is_telling(jit.verdict.cost, startup)) {
    jit.what = "background_jit";
    jit.verdict.diagnosis = Diagnosis::jit;
    jit.verdict.evidence =
        fmt::format("the just-in-time compiler took {} for {}, which ran interpreted until then",
                    text::format_duration(jit.verdict.cost), text::format_count(*jit.count, "method"));
    jit.advice =
        "Ship a baseline profile that covers the start, so that its code is compiled when the app is "
        "installed.";
    costs.push_back(std::move(jit));
  }
  if (StartupCost gc = marked_time(startup, StartupMarkers::Kind::gc); is_telling(gc.verdict.cost, startup)) {
    gc.what = "background_gc";
    gc.verdict.diagnosis = Diagnosis::gc;
    gc.verdict.evidence =
        fmt::format("the garbage collector took {} for {}", text::format_duration(gc.verdict.cost),
                    text::format_count(*gc.count, "collection"));
    gc.advice = "Allocate less before the first picture.";
    costs.push_back(std::move(gc));
  }
  for (const auto& cost : {installer(startup), other_start(startup), missing_compilation(startup)}) {
    if (cost) costs.push_back(*cost);
  }
  std::for_each(costs.begin() + first, costs.end(), [](StartupCost& cost) { cost.is_part = false; });
  std::ranges::stable_sort(costs.begin() + first, costs.end(), std::greater(),
                           [](const StartupCost& cost) { return cost.verdict.cost; });
}

StartupCost StartupBackground::marked_time(const Startup& startup, StartupMarkers::Kind kind) const {
  Verdict sum;
  std::int64_t count = 0;
  for (const RowId slice : markers_.begun_in(startup.upid, startup.span)) {
    const Utid utid = model_.slice_track(slice).utid;
    const RowId parent = model_.slices.parent[slice];
    if (markers_.kind_of(slice) != kind || utid == startup.main_thread ||
        (parent != none && markers_.kind_of(parent) == kind))
      continue;
    const Interval span = known_part_of_slice(model_, slice).within(startup.span);
    ++count;
    sum.cost += span.length();
    if (span.length() > sum.worst.length())
      std::tie(sum.worst, sum.slice, sum.utid) = std::tuple(span, slice, utid);
  }
  return {.verdict = sum, .count = count};
}

// `location=PATH status=S filter=F reason=R`, from OpenDexFilesFromOat in art/runtime/oat_file_manager.cc.
std::optional<StartupCost> StartupBackground::missing_compilation(const Startup& startup) const {
  for (const RowId slice : markers_.begun_in(startup.upid, startup.span)) {
    if (markers_.kind_of(slice) != StartupMarkers::Kind::compilation ||
        model_.slice_track(slice).utid != startup.main_thread)
      continue;
    std::string_view location = model_.strings[model_.slices.name[slice]];
    const std::string_view state = *take_after_last(location, " filter=");
    const bool is_the_apps = contains(location, startup.package) || state.starts_with("run-from-apk");
    if (!is_the_apps || state.starts_with("speed") || state.starts_with("everything") ||
        state.starts_with("space"))
      continue;
    return StartupCost{
        .what = "not_compiled",
        .verdict = {.diagnosis = Diagnosis::jit,
                    .evidence =
                        fmt::format("the app's code was not compiled ahead of time (filter={})", state),
                    .utid = startup.main_thread,
                    .slice = slice},
        .advice = "Ship a baseline profile, and measure a release build that has been compiled with it."};
  }
  return std::nullopt;
}

std::optional<StartupCost> StartupBackground::installer(const Startup& startup) const {
  const SchedColumns& sched = model_.sched;
  Verdict sum{.diagnosis = Diagnosis::cpu_contention};
  // Runs that began before the start lie among the latest, one for each CPU or so.
  const std::size_t before = started_by(installer_runs_, sched.ts, startup.span.from);
  for (std::size_t i = before - std::min(before, model_.cpus.size());
       i < installer_runs_.size() && sched.ts[installer_runs_[i]] < startup.span.to; ++i) {
    const Interval span = known_part_of_sched(model_, installer_runs_[i]).within(startup.span);
    sum.cost += span.length();
    if (span.length() > sum.worst.length())
      std::tie(sum.worst, sum.culprit) = std::tuple(span, sched.utid[installer_runs_[i]]);
  }
  if (!is_telling(sum.cost, startup)) return std::nullopt;
  sum.evidence = fmt::format("an app was being installed or compiled, which took {} of CPU time, as in {}",
                             text::format_duration(sum.cost), describe_thread(model_, sum.culprit));
  return StartupCost{.what = "installer",
                     .verdict = sum,
                     .advice = "Measure again when dex2oat and installd have finished."};
}

std::optional<StartupCost> StartupBackground::other_start(const Startup& startup) const {
  const auto index = static_cast<std::size_t>(&startup - startups_.data());
  for (const std::size_t other : {std::size_t{longest_earlier_[index]}, index + 1}) {
    if (other >= startups_.size() || !startups_[other].ended || startups_[other].package == startup.package)
      continue;
    const Interval both = startups_[other].span.within(startup.span);
    if (!is_telling(both.length(), startup)) continue;
    return StartupCost{
        .what = "other_start",
        .verdict = {.diagnosis = Diagnosis::cpu_contention,
                    .cost = both.length(),
                    .evidence = fmt::format("{} was starting too, for {} of it", startups_[other].package,
                                            text::format_duration(both.length())),
                    .slice = startups_[other].markers.front(),
                    .worst = both,
                    .culprit = startups_[other].main_thread},
        .advice = "Measure one start at a time."};
  }
  return std::nullopt;
}

}  // namespace zonetrace::trace
