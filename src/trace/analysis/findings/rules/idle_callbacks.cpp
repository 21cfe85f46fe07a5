// An app that asks for a callback at each refresh, and draws nothing in it.
#include <fmt/format.h>

#include "trace/analysis/findings/rules.hpp"

namespace zonetrace::trace {
namespace {

constexpr std::int64_t shortest_idle_run = 1000 * one_millisecond;
constexpr std::int64_t fewest_idle_callbacks = 30;

/// Callbacks in a row that drew nothing.
struct IdleRun {
  Interval span;
  std::int64_t count = 0;
  std::int64_t dur = 0;
  Utid utid = none;
};

/// For each process named PACKAGE:SUFFIX, the process PACKAGE; for the others, `none`.
std::vector<Upid> main_processes_of_apps(const Model& m) {
  std::map<std::string_view, Upid> by_name;
  for (Upid upid = 0; upid < m.processes.size(); ++upid) {
    if (m.processes[upid].name != none) by_name[m.strings[m.processes[upid].name]] = upid;
  }
  std::vector<Upid> mains(m.processes.size(), none);
  for (const auto& [name, upid] : by_name) {
    const auto main = by_name.find(name.substr(0, name.find(':')));
    if (main != by_name.end() && main->second != upid) mains[upid] = main->second;
  }
  return mains;
}

std::map<Upid, std::vector<IdleRun>> idle_runs(const Inquiry& inquiry) {
  const std::vector<Upid> mains = main_processes_of_apps(inquiry.model);
  std::map<Upid, std::vector<IdleRun>> runs;
  std::vector<bool> is_in_run(inquiry.model.processes.size());
  for (const Frame& frame : inquiry.display.frames()) {
    if (frame.upid == none || !frame_passes(inquiry.selector, frame)) continue;
    // The callbacks of a game or of Flutter pace a surface that has its own frames, and those end the run.
    if (frame.drew != false || frame.slices.empty() || !frame.ended) {
      is_in_run[frame.upid] = false;
      // A browser's callbacks pace the process that draws for it.
      if (mains[frame.upid] != none) is_in_run[mains[frame.upid]] = false;
      continue;
    }
    std::vector<IdleRun>& own = runs[frame.upid];
    if (!is_in_run[frame.upid] ||
        frame.span.from - own.back().span.to > 4 * inquiry.display.refresh_period(frame.span.from))
      own.push_back({.span = frame.span, .utid = worker_of(inquiry.model, frame.slices.front())});
    is_in_run[frame.upid] = true;
    own.back().span.to = frame.span.to;
    ++own.back().count;
    profiles::add_to(own.back().dur, frame.span.length());
  }
  for (auto& [upid, own] : runs) {
    std::erase_if(own, [&](const IdleRun& run) {
      // On other threads, the system animates windows, which draws nothing either.
      return !inquiry.roles.is_main_thread(run.utid) || run.span.length() < shortest_idle_run ||
             run.count < fewest_idle_callbacks;
    });
  }
  std::erase_if(runs, [&](const auto& own) {
    return own.second.empty() || inquiry.roles.party_of_process(own.first) != Party::program;
  });
  return runs;
}

}  // namespace

/// The cost is the process's CPU time meanwhile, or without scheduler events the callbacks' own time.
Findings find_idle_callbacks(Inquiry& inquiry) {
  const Model& m = inquiry.model;
  Findings findings;
  if (inquiry.is_unabridged()) {
    for (const Process& process : m.processes)
      findings.push_back(
          {.cost = std::max(process.cpu_dur, inquiry.range().length()), .worst = {.pid = process.pid}});
    return findings;
  }
  const std::map<Upid, std::vector<IdleRun>> runs = idle_runs(inquiry);
  if (runs.empty()) return {};
  std::vector<StretchSet> idling(m.processes.size());
  for (const auto& [upid, own] : runs) {
    for (const IdleRun& run : own) idling[upid].add(run.span);
  }
  std::vector<std::int64_t> cpu_dur(m.processes.size());
  for (RowId row = 0; row < m.sched.ts.size(); ++row) {
    const Upid upid = m.process_of(m.sched.utid[row]);
    if (upid != none && m.sched.dur[row].is_known() && idling[upid].contains(m.sched.ts[row]))
      cpu_dur[upid] += m.sched.dur[row].extent();
  }
  for (const auto& [upid, own] : runs) {
    Occurrences seen;
    IdleRun all;
    for (const IdleRun& run : own) {
      if (seen.add(run.span)) all.utid = run.utid;
      all.count += run.count;
      profiles::add_to(all.dur, run.dur);
    }
    const std::int64_t cost = m.sched.ts.empty() ? all.dur : cpu_dur[upid];
    if (cost < seen.cost / 100) continue;
    const std::int32_t pid = m.processes[upid].pid;
    findings.push_back(
        {.cost = cost,
         .detail =
             fmt::format("{} ran {} in {} and drew nothing, using {}% of a CPU",
                         inquiry.describe_process(upid), text::format_count(all.count, "frame callback"),
                         text::format_duration(seen.cost), percent_of(cost, seen.cost)),
         .command = fmt::format(
             "zonetrace query FILE 'select drew, count(*), sum(dur) from frame group by 1' --process {}",
             pid),
         .worst = {.span = seen.worst, .pid = pid},
         .diagnosis = Diagnosis::own_work,
         .advice = "Stop the animator or the Choreographer callback that posts itself again while nothing is "
                   "shown.",
         .impact = Impact::waste});
  }
  return findings;
}

}  // namespace zonetrace::trace
