#include <zonetrace/compare.hpp>
#include <zonetrace/profiler.hpp>
#include <zonetrace/view.hpp>

#include "program.hpp"

using zonetrace::Comparison;
using zonetrace::Run;
using zonetrace::ZoneView;
using zonetrace::ZoneWeight;

static zonetrace::Profile frame_of(int microseconds) {
  zonetrace::Profiler profiler;
  profiler.add_span("GPU", "frame", std::chrono::steady_clock::now(),
                    std::chrono::microseconds(microseconds));
  return profiler.snapshot();
}

static void add_up(const zonetrace::Trace& trace) {
  const zonetrace::ZoneOptions options{.filter = {.names = {"mix"}},
                                       .kinds = {"thread"},
                                       .by_thread = true,
                                       .weight = ZoneWeight::time,
                                       .view = ZoneView::top_down,
                                       .load = {}};
  const zonetrace::HotSpotReport mixes =
      zonetrace::hot_spots({.source = trace, .name = "player"}, options).value();
  CHECK(mixes.warnings.empty() && mixes.table.at(1, "path") == "Audio Mixer;mix" &&
        mixes.table.at(1, "total") == 2'261'000);

  const Run saved{STORED "/profile.json"};
  CHECK(hot_spots(saved, {.weight = ZoneWeight::samples, .view = ZoneView::flat}, 40)->table.at(0, "name") ==
        "physics");
  CHECK(hot_spots(saved, {.weight = ZoneWeight::calls, .view = ZoneView::bottom_up})->table.at(0, "calls") ==
        11);
  CHECK(hot_spots(Run{STORED "/page.html"}, {.event = "cycles"})->table.at(1, "samples") == 5);
}

static void compare() {
  const zonetrace::DiffRules rules{.per = "frame", .fail_above = 10, .min_share = 1, .keep_lossy = false};
  const Comparison pair = zonetrace::diff({frame_of(1000)}, {frame_of(2000)}, {}, rules).value();
  CHECK(pair.table.at(0, "path") == "(all)" && pair.table.at(0, "growth").real() == 100 &&
        !pair.failures.empty());
  CHECK(pair.warnings.empty() && zonetrace::diff({frame_of(1000)}, {frame_of(2000)})->failures.empty());

  const Comparison sets =
      zonetrace::diff_sets({{frame_of(1000)}, {frame_of(1001)}, {frame_of(1002)}, {"no such file"}},
                           {{frame_of(2000)}, {frame_of(2001)}, {frame_of(2002)}})
          .value();
  const zonetrace::SetAside& missing = sets.set_aside.at(0);
  CHECK(sets.table.at(0, "stands_out") == 1 && missing.name == "no such file" && !missing.reason.empty());

  std::string flames, changes;
  CHECK(zonetrace::write_page(frame_of(1000), into(flames)) && has(flames, "content=\"profile\""));
  CHECK(zonetrace::write_page(pair, into(changes)) && has(changes, "content=\"diff\""));
}

void use_comparisons(const zonetrace::Trace& trace) {
  add_up(trace);
  compare();
}
