#include <thread>
#include <zonetrace/profile.hpp>
#include <zonetrace/profiler.hpp>

#include "program.hpp"

using zonetrace::PathStats;
using zonetrace::Profile;
using zonetrace::Profiler;
using zonetrace::Weight;
using zonetrace::ZoneDetail;
using zonetrace::ZoneMode;

struct World {
  static void step() { ZT_FUNCTION(); }
};

static void use_default_profiler() {
  Profiler& profiler = zonetrace::profiler();
  profiler.reset({.counters = {"cpu.time"}});
  {
    ZT_ZONE("frame");
    World::step();
    { ZT_ZONE_WHY("load"); }
    { ZT_ZONE_COUNTERS("counted"); }
    { ZT_ZONE_DYNAMIC(std::string("made ") + "late"); }
    const zonetrace::Zone zone("object");
  }
  CHECK(profiler.folded(Weight::calls) ==
        "frame 1\nframe;World::step 1\nframe;load 1\nframe;counted 1\nframe;made late 1\nframe;object 1\n");

  const std::vector<PathStats> paths = profiler.paths();
  const zonetrace::Causes why = paths[2].causes.value();
  CHECK(!paths[0].causes && why.calls == 1 && why.on_cpu >= 0ns && why.off_cpu >= 0ns);
  CHECK(!why.waiting_for_cpu || *why.waiting_for_cpu + why.asleep.value() == why.off_cpu);
  CHECK(why.voluntary_switches.has_value() == why.involuntary_switches.has_value());
  CHECK(why.minor_faults.has_value() == why.major_faults.has_value() && why.migrations.value_or(0) < 1000);
  const zonetrace::ZoneCount count = paths[3].counters.at(0);
  CHECK(count.name == "cpu.time" && count.calls == 1 && count.value && count.share <= 1 && !paths[3].ipc);

  zonetrace::ZoneStack fiber("fiber");
  CHECK(profiler.switch_stack(&fiber) == nullptr && profiler.switch_stack(nullptr) == &fiber);
  profiler.reset();
  CHECK(profiler.path_count() == 0);
}

static void use_caps_and_stacks() {
  const zonetrace::ProfilerOptions options{
      .max_paths = 3, .max_depth = 2, .mode = ZoneMode::timed, .percentiles = false};
  Profiler profiler(options);
  profiler.name_thread("main");
  {
    ZT_ZONE_ON(profiler, "a");
    const zonetrace::Zone b(profiler, "b"), deep(profiler, "deep", ZoneDetail::why);
  }
  profiler.enter("c", ZoneDetail::time);
  profiler.enter("one too many", ZoneDetail::counters);
  CHECK(profiler.depth() == 2);
  profiler.leave();
  {
    zonetrace::ZoneStack job(profiler, "job");
    profiler.switch_stack(&job);
    profiler.enter("work");
    profiler.switch_stack(nullptr);
  }
  CHECK(profiler.folded(Weight::calls) == "a 1\na;b 1\na;b;_overflow 1\nc 1\nc;_overflow 1\nwork 1\n");
  CHECK(profiler.paths()[3].open_calls == 1 && profiler.paths()[0].max && !profiler.paths()[0].p50);
  const std::vector<Profile> threads = profiler.snapshot().threads();
  CHECK(threads.size() == 2 && threads[0].thread_name() == "main" && threads[1].thread_name() == "job");
  CHECK(threads[0].thread_id() >= 0 && threads[1].thread_id() == 0);
}

static void use_reports() {
  Profiler profiler;
  for (const auto time : {10ms, 10ms, 30ms})
    profiler.add_span("GPU", "frame;shadows", std::chrono::steady_clock::now(), time);
  profiler.add_span("GPU", "frame", std::chrono::steady_clock::now(), 60ms);

  const Profile profile = profiler.snapshot();
  const PathStats hottest = profile.hot_spots(1).at(0);
  CHECK(hottest.path == "GPU;frame;shadows" && hottest.name == "shadows" && hottest.depth == 2);
  CHECK(hottest.calls == 3 && hottest.total == 50ms && hottest.self == 50ms && !hottest.estimated);
  CHECK(hottest.min == 10ms && hottest.p50 <= 11ms && hottest.p90 >= 28ms && hottest.p99 >= 28ms &&
        hottest.max == 30ms);
  CHECK(profile.path_count() == 3 && profile.paths()[1].self == 10ms && profiler.hot_spots(2).size() == 2);
  CHECK(Profile().path_count() == 0);

  CHECK(profile.folded() == "GPU;frame 10\nGPU;frame;shadows 50\n" && profiler.folded() == profile.folded());
  CHECK(profile.folded(Weight::automatic) == profile.folded(Weight::milliseconds));
  CHECK(has(profile.folded(Weight::microseconds), " 50000\n") &&
        has(profile.folded(Weight::nanoseconds), " 50000000\n"));
  CHECK(profile.write_folded_to("a.folded") && text_of("a.folded") == profile.folded());
  CHECK(profiler.write_folded_to("b.folded", Weight::calls) &&
        text_of("b.folded") == profile.folded(Weight::calls));
  CHECK(profile.write_json("run.json") && text_of("run.json") == profile.json() &&
        has(profile.json(), "zonetrace-profile"));
  CHECK(has(profile.explain(), "shadows") && has(profiler.explain(), "shadows"));
  profile.show();
  profiler.show();
}

static void use_sampler() {
  Profiler profiler(Profiler::Options{.mode = ZoneMode::off});
  { ZT_ZONE_ON(profiler, "unseen"); }
  profiler.set_mode(ZoneMode::sampled);
  ZT_ZONE_ON(profiler, "waiting");
  CHECK(profiler.mode() == ZoneMode::sampled && !profiler.start_sampling(0ms));
  CHECK(profiler.start_sampling() && profiler.is_sampling());
  while (profiler.ticks() < 2) std::this_thread::sleep_for(1ms);
  profiler.stop_sampling();

  const Profile profile = profiler.snapshot();
  CHECK(!profiler.is_sampling() && profile.path_count() == 1 && profile.paths()[0].estimated);
  CHECK(profile.paths()[0].samples == profile.ticks());
  CHECK(profile.folded(Weight::samples) == "waiting " + std::to_string(profile.ticks()) + "\n");
}

static void use_timeline_and_markers() {
  {
    Profiler profiler;
    CHECK(profiler.start_timeline() && profiler.start_timeline(Profiler::default_timeline_size / 2));
    CHECK(profiler.set_budget("frame", 1us, "slow.json") &&
          profiler.set_budget("other", 1h, "never.json", 1));
    CHECK(profiler.start_markers("markers.txt"));
    {
      ZT_ZONE_ON(profiler, "frame");
      std::this_thread::sleep_for(20ms);
    }
    profiler.stop_markers();
    profiler.stop_timeline();
    { ZT_ZONE_ON(profiler, "later"); }
    CHECK(profiler.write_timeline("timeline.json"));
  }
  for (const char* file : {"timeline.json", "slow.json", "markers.txt"})
    CHECK(has(text_of(file), "frame") && !has(text_of(file), "later"));
}

void use_profiler() {
  use_default_profiler();
  use_caps_and_stacks();
  use_reports();
  use_sampler();
  use_timeline_and_markers();
}
