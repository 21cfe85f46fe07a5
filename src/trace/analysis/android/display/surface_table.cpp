#include <cmath>

#include "trace/analysis/android/display.hpp"
#include "trace/analysis/android/display/drops.hpp"
#include "trace/analysis/android/display/thread_activity.hpp"
#include "trace/analysis/results.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// Google Play calls a session slow if over a quarter of its intervals miss 20 frames a second.
bool is_slow_session(const std::vector<std::int64_t>& intervals) {
  // A picture that stays for three refreshes at 60 Hz is on the line, and its jitter must not decide.
  constexpr std::int64_t slow_interval = 54'000'000;
  return 4 * (intervals.end() - std::ranges::upper_bound(intervals, slow_interval)) > std::ssize(intervals);
}

/// A video, a wallpaper or a toolkit may well mean to draw slowly.
bool may_be_a_game(const Model& m, const Surface& surface) {
  const std::string_view thread = thread_name(m, surface.producer);
  return surface.draws_itself && surface.steady_interval && !surface.queues_ahead &&
         !draws_on_demand(thread) && !contains(thread, "Codec") && !contains(surface.layer, "Wallpaper") &&
         (surface.producer != none || contains(surface.layer, "SurfaceView"));
}

}  // namespace

TableSchema surface_schema() {
  TableSchema t("surface", "a layer that got buffers");
  t.add("layer", as::label, "its name");
  t.add("pid", as::pid, "the process that draws it");
  t.add("process_name", as::label, "that process's name");
  t.add("tid", as::tid, "the thread that queued most of its buffers");
  t.add("buffers", as::count, "how many it got");
  t.add("fps", {.type = ColumnType::real}, "pictures a second, without idle stretches; NULL if too few tell");
  t.add("dropped", as::count,
        "the refreshes that lacked a picture which was due; NULL if the trace cannot tell");
  t.add("discarded", as::count, "the buffers that a newer one replaced before they were shown");
  for (const char* name : {"p50_interval", "p99_interval"})
    t.add(name, as::duration, "that percentile of the times from one picture to the next, by nearest rank");
  t.add("max_interval", as::duration, "the longest");
  t.add("bound", as::label, "what sets its rate: `cpu`, `gpu`, `pacing` or `heat`; NULL for Android's views");
  t.add("bound_tid", as::tid, "for `cpu` and `heat`, the busiest thread");
  t.add("bound_thread", as::label, "that thread's name");
  t.add("detail", as::text, "the evidence for `bound`");
  t.add("slow_session", as::flag,
        "whether over a quarter of its intervals miss 20 fps, as Google Play counts; NULL if it is no game");
  return t;
}

Table surfaces_table(Explainer& explainer, const Filter& filter) {
  Display display(explainer);
  return surfaces_table(display, filter);
}

Table surfaces_table(Display& display, const Filter& filter) {
  const Model& m = display.model();
  Selector selector(m, filter);
  std::vector<Selector::Named> names;
  for (const Surface& surface : display.surfaces()) names.push_back({surface.layer});
  const std::vector<bool> is_named = selector.match_names(names, "layer");
  const Interval range{selector.from(), selector.to()};

  TableBuilder rows(surface_schema().result_columns());
  for (std::size_t id = 0; id < names.size(); ++id) {
    const Surface& surface = display.surfaces()[id];
    const bool passes = surface.producer == none ? selector.process_passes(surface.upid)
                                                 : selector.thread_passes(surface.producer) &&
                                                       selector.ran_on_cpus(surface.producer, range);
    const SurfaceStatistics sums = statistics_of(surface, range);
    if (!is_named[id] || !passes || sums.buffers == 0) continue;
    const auto interval = [&](std::size_t percent) {
      return sums.intervals.empty() ? Value() : at_percentile(sums.intervals, percent);
    };
    const Bound bound = display.bound_of(surface, range);
    rows.add_row({surface.layer.empty() ? Value() : surface.layer, pid_of(m, surface.upid),
                  display.process_name(surface.upid), tid_of(m, surface.producer), sums.buffers,
                  sums.fps ? Value(std::round(*sums.fps * 100) / 100) : Value(), sums.dropped, sums.discarded,
                  interval(50), interval(99), interval(100), bound.label.empty() ? Value() : bound.label,
                  tid_of(m, bound.utid), thread_name_of(m, bound.utid),
                  bound.detail.empty() ? Value() : bound.detail,
                  may_be_a_game(m, surface) && sums.fps ? Value(is_slow_session(sums.intervals)) : Value()});
  }
  Table table = std::move(rows).finish();
  if (!display.surfaces().empty()) return with_notes(table, selector.notes(table.empty()));
  table.add_note("this trace shows no buffers; record with 'atrace gfx'");
  return table;
}

}  // namespace zonetrace::trace
