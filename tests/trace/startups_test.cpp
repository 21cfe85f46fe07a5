#include <gtest/gtest.h>

#include <filesystem>

#include "trace/support.hpp"

namespace zonetrace::test {
namespace {

/// A start of org.ex.app, whose main thread is 5, from 10 ms on. Thread 1 is the system's. Times are in ms.
class StartScript {
 public:
  explicit StartScript(std::string package = "org.ex.app") : package_(std::move(package)) {
    s_.log(1, "tick:", 1).at(10 * ms, 1).mark(1, "S|1|launching: " + package_ + "|0");
  }

  /// The main thread wakes at that time: by an interrupt if the waker is 0.
  StartScript& wake_at(std::int64_t when, int waker) {
    now_ = when;
    s_.at(now_ * ms, waker == 0 ? 0 : 1).flags(waker == 0 ? "d.h2" : "d..2").wake(waker, 5).flags("d..2");
    s_.at(now_ * ms).switch_to(0, "R", 5);
    return *this;
  }
  StartScript& sleep() {
    s_.at(now_ * ms).switch_to(5, "S", 0);
    return *this;
  }
  StartScript& begin(const std::string& name) {
    s_.at(now_ * ms).mark(5, "B|5|" + name);
    return *this;
  }
  StartScript& end(std::int64_t after = 0) {
    s_.at((now_ += after) * ms).mark(5, "E");
    return *this;
  }
  StartScript& run(const std::string& name, std::int64_t dur) { return begin(name).end(dur); }
  /// A slice of another thread of the app.
  StartScript& beside(int tid, const std::string& name, std::int64_t from, std::int64_t to) {
    s_.at(from * ms, 2).switch_to(0, "R", tid).mark(tid, "B|5|" + name);
    s_.at(to * ms, 2).mark(tid, "E").switch_to(tid, "S", 0);
    return *this;
  }
  Script& script() { return s_; }

  Trace shown_at(std::int64_t when) {
    s_.at(when * ms, 1).mark(1, "F|1|launching: " + package_ + "|0");
    for (int cpu = 0; cpu < 3; ++cpu) s_.at(900 * ms, cpu).log(0, "tick:");
    return load(s_);
  }

 private:
  std::string package_;
  Script s_;
  std::int64_t now_ = 0;
};

constexpr std::string_view start_costs = "select what, dur / 1000000, count from startup_cost";

TEST(StartupCost, TheTimeBeforeAColdStartsProcessAndBetweenItsStepsIsTheSystems) {
  StartScript s;
  s.wake_at(40, 1).run("bindApplication", 60).sleep().wake_at(108, 1).run("activityResume", 5).sleep();
  const Trace trace = s.shown_at(120);
  EXPECT_EQ(ask(trace, start_costs), "own_work,65,NULL; launch,30,NULL; system,15,NULL");
  EXPECT_EQ(ask(trace, "select type, diagnosis from startup"), "cold,own_work");
}

TEST(StartupCost, MarkersTellApartWhatTheMainThreadRanFor) {
  StartScript s;
  s.wake_at(10, 1).begin("bindApplication").run("OpenDexFilesFromOat(/data/app/base.apk)", 7);
  s.run("ResourcesManager#getResources", 5).run("dlopen: libgame.so", 4).end(1).begin("activityResume");
  s.begin("inflate").run("FrameLayout", 20).run("VerifyClass a.B", 6).run("VerifyClass a.C", 6);
  s.run("Lorg/ex/View;", 3).end(10).end(1).sleep();
  const Trace trace = s.shown_at(73);
  EXPECT_EQ(ask(trace, start_costs),
            "inflation,30,1; class_verification,12,2; dex,7,1; resources,5,1; native_libraries,4,1; "
            "class_loading,3,NULL; own_work,2,NULL");
  EXPECT_EQ(ask(trace, "select detail from startup_cost where what = 'class_verification'"),
            "the main thread ran for 12.0 ms to verify 2 classes");
}

TEST(StartupCost, ASleepWithNoMarkerCountsOnlyIfTheNextStepWasWaitingForIt) {
  StartScript held;
  held.wake_at(10, 1).run("bindApplication", 5).sleep().wake_at(65, 0).run("activityResume", 5).sleep();
  EXPECT_EQ(ask(held.shown_at(70), start_costs), "timed_sleep,50,NULL; own_work,10,NULL");

  StartScript idle;
  idle.wake_at(10, 1).run("bindApplication", 5).sleep().wake_at(55, 0).sleep();
  idle.wake_at(65, 1).run("activityResume", 5).sleep();
  EXPECT_EQ(ask(idle.shown_at(70), start_costs), "system,50,NULL; own_work,10,NULL");
}

TEST(StartupCost, TheRenderThreadsFirstDrawIsTheApps) {
  StartScript s;
  s.wake_at(10, 1).run("activityResume", 5).run("Choreographer#doFrame 1", 5).sleep();
  EXPECT_EQ(ask(s.beside(6, "DrawFrames 1", 19, 60).shown_at(62), start_costs),
            "own_work,50,NULL; system,2,NULL");
}

TEST(StartupCost, AFirstPictureThatIsHeldBackIsNotBlamedOnTheSystem) {
  StartScript s;
  s.wake_at(10, 1).run("activityResume", 2);
  for (int frame = 1; frame <= 5; ++frame) s.sleep().wake_at(16 * frame, 1).run("Choreographer#doFrame", 1);
  EXPECT_EQ(ask(s.sleep().shown_at(83), start_costs),
            "between_frames,60,NULL; own_work,7,NULL; system,6,NULL");
}

TEST(StartupCost, WhyGivesAStartsMarkerTheSameVerdict) {
  StartScript s;
  s.wake_at(10, 1).run("bindApplication", 5).sleep().wake_at(55, 0).sleep();
  const Trace trace = s.wake_at(65, 1).run("activityResume", 5).sleep().shown_at(70);
  EXPECT_EQ(ask(trace,
                "select w.diagnosis, w.detail = s.detail, w.advice = s.advice from startup s join "
                "why_diagnosis w using (slice_id)"),
            "other_thread,1,1")
      << "an idle main thread's timer is no timed sleep";
}

TEST(StartupCost, WhatGoesOnBesideAStartComesAfterItsParts) {
  const auto beside = [](const std::string& filter) {
    StartScript s;
    s.wake_at(10, 1).run(
        "location=/data/app/org.ex.app/base.odex status=up-to-date filter=" + filter + " reason=install", 0);
    s.run("activityResume", 100).sleep();
    s.beside(7, "JIT compiling void a.b()", 11, 41).beside(8, "Background concurrent copying GC", 50, 60);
    s.script()
        .at(20 * ms, 1)
        .mark(1, "S|1|launching: org.other|0")
        .at(40 * ms, 1)
        .mark(1, "F|1|launching: org.other|0");
    const std::string head = "dex2oat64-9 (9) [003] d..2 0.0";
    s.script().line(
        "<idle>-0 (-----) [003] d..2 0.012000: sched_switch: prev_comm=swapper/3 prev_pid=0 prev_prio=120 "
        "prev_state=R ==> next_comm=dex2oat64 next_pid=9 next_prio=120");
    s.script().line(head +
                    "92000: sched_switch: prev_comm=dex2oat64 prev_pid=9 prev_prio=120 prev_state=S ==> "
                    "next_comm=swapper/3 next_pid=0 next_prio=120");
    return ask(s.shown_at(110), "select what, dur / 1000000, is_part from startup_cost where startup_id = 0");
  };
  const std::string always =
      "own_work,100,1; installer,80,0; background_jit,30,0; other_start,20,0; background_gc,10,0";
  EXPECT_EQ(beside("speed-profile"), always);
  EXPECT_EQ(beside("verify"), always + "; not_compiled,NULL,0");
}

TEST(StartupCost, AGapLeavesTheDiagnosisUnknownButTellsOfTheTimeBeforeIt) {
  // With events missing, only its name tells which process is the app's.
  StartScript s("t5");
  s.wake_at(10, 1).run("inflate", 20).run("activityResume", 0).script().line("CPU:0 [LOST 9 EVENTS]");
  s.wake_at(60, 1).run("reportFullyDrawn()", 1).sleep();
  EXPECT_EQ(ask(s.shown_at(70), "select dur, full_dur, diagnosis, detail from startup"),
            "NULL,NULL,unknown,the trace holds only a part of it; in 20.0 ms of that, the main thread ran "
            "for 20.0 ms to inflate 1 layout");
}

TEST(StartupFullDur, EndsAtTheAppsReportButNotBeforeItsFirstPicture) {
  const auto full_dur = [](std::int64_t reported, const std::string& meanwhile = "I|1|nothing") {
    StartScript s;
    s.wake_at(10, 1)
        .run("activityResume", 5)
        .sleep()
        .wake_at(reported, 0)
        .run("reportFullyDrawn() for Main", 1);
    s.run("reportFullyDrawn() for Main", 1).sleep().script().at(200 * ms, 1).mark(1, meanwhile);
    return ask(s.shown_at(50), "select full_dur / 1000000 from startup limit 1");
  };
  EXPECT_EQ(full_dur(310), "300");
  EXPECT_EQ(full_dur(20), "40");
  EXPECT_EQ(full_dur(310, "I|1|launchingActivity#2:completed-same-process:org.ex.app"), "NULL");
  EXPECT_EQ(full_dur(310, "B|1|ActivityManager:ReportingFullyDrawn org.ex.app"), "190");
}

TEST(StartupCost, ThePixel6aSleepsInOnResumeAndThenWaitsForBinder) {
  const std::string folder = ZONETRACE_SHARED_DIR "/traces/";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << "the shared recordings are not here";
  for (const std::string name : {"perfetto-pixel6a-startup.pftrace", "android-benchmark.txt.gz"}) {
    const Trace trace = Trace::load(folder + name).value();
    EXPECT_EQ(ask(trace,
                  "select type, (dur + 50000) / 100000, (full_dur + 500000) / 1000000, diagnosis,"
                  " detail like '%performResume%', dur - (select sum(dur) from startup_cost where is_part)"
                  " between -5 and 5 from startup"),
              "warm,1565,645,timed_sleep,1,1");
    EXPECT_EQ(ask(trace, "select what, (dur + 50000) / 100000, count from startup_cost limit 2"),
              "timed_sleep,1001,NULL; binder,238,14");
    for (const std::string app :
         {"androidx.benchmark.integration.macrobenchmark.target", "7663", "enchmark.target"}) {
      EXPECT_EQ(rows_of(trace.why({{.processes = {app}}})->head(1), {"slice_id"}),
                ask(trace, "select slice_id from startup"))
          << app;
    }
  }
}

}  // namespace
}  // namespace zonetrace::test
