#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>

#include "runtime/text/quantities.hpp"
#include "support.hpp"
#include "trace/analysis/android/roles.hpp"
#include "trace/model/trace_access.hpp"
#include "zonetrace/reports.hpp"

namespace zonetrace::test::of_findings {
namespace {

/// Writes a trace of named threads in any order. Times are milliseconds, from 10 s on the trace's clock.
class Device {
 public:
  Device& task(int tid, int pid, std::string name) {
    tasks_[tid] = {pid, std::move(name)};
    return *this;
  }
  Device& log(int tid, double at, const std::string& body, int cpu = 0) {
    const auto& [pid, name] = tasks_[tid];
    const std::int64_t ts = 10'000 * ms + std::llround(at * 1000) * 1000;
    lines_.emplace(
        ts, fmt::format("{}-{} ({}) [00{}] {} {}: {}\n", name, tid, pid == 0 ? "-----" : std::to_string(pid),
                        cpu, tid == 0 ? "d.h2" : "d..2", text::format_timestamp(ts), body));
    return *this;
  }
  Device& mark(int tid, double at, const std::string& marker) {
    return log(tid, at, "tracing_mark_write: " + marker);
  }
  Device& slice(int tid, double from, double to, const std::string& name) {
    return mark(tid, from, fmt::format("B|{}|{}", tasks_[tid].first, name)).mark(tid, to, "E");
  }
  /// An interrupt wakes it `waited` before it gets the CPU.
  Device& run(int tid, double from, double to, int cpu = 0, double waited = 0,
              std::string_view end_state = "S") {
    constexpr std::string_view change =
        "sched_switch: prev_comm={} prev_pid={} prev_prio=120 prev_state={} ==> next_comm={} next_pid={} "
        "next_prio=120";
    const std::string name = tasks_[tid].second;
    log(0, from - waited,
        fmt::format("sched_waking: comm={} pid={} prio=120 target_cpu=00{}", name, tid, cpu), cpu);
    log(0, from, fmt::format(change, "swapper", 0, "R", name, tid), cpu);
    return log(tid, to, fmt::format(change, name, tid, end_state, "swapper", 0), cpu);
  }
  /// A frame of the app, from 1 ms of work on each side of `stall`.
  Device& frame(int tid, double from, double stall = 0) {
    run(tid, from - 0.01, from + 1).run(tid, from + 1.01 + stall, from + 2.01 + stall);
    return slice(tid, from, from + 2 + stall, "Choreographer#doFrame");
  }

  operator std::string() const {
    std::string text = "# tracer: nop\n";
    for (const auto& [ts, line] : lines_) text += line;
    return text;
  }

 private:
  std::map<int, std::pair<int, std::string>> tasks_{{0, {0, "<idle>"}}};
  std::multimap<std::int64_t, std::string> lines_;
};

constexpr int app = 100;
constexpr std::string_view kinds_found = "select kind, cost / 1000000, pid from finding";

/// An app that draws a few good frames, and a trace that lasts 2 s.
Device phone_with_app() {
  Device phone;
  phone.task(app, app, "com.app")
      .task(50, 50, "surfaceflinger")
      .run(50, 0, 1, 1)
      .run(50, 1999, 2000, 1)
      .run(50, 1997, 1998);
  for (int i = 1; i <= 5; ++i) phone.frame(app, i * 16.667);
  return phone;
}

std::string verdict_of(const std::string& text, const Filter& filter = {}) {
  const Table headline = load(text).summary(filter).value().headline;
  return headline.at(headline.row_count() - 1, "detail").text();
}

TEST(Roles, TellProgramsFromTheKernelTheRecorderAndHarnesses) {
  using enum trace::Party;
  struct Case {
    std::string_view why;
    int tid, pid;
    std::string name;
    trace::Party party;
    bool is_main = false, is_render = false;
  };
  const Case cases[] = {
      {"an app", 100, 100, "com.app", program, true},
      {"its render thread", 101, 100, "RenderThread", program, false, true},
      {"Flutter's", 102, 100, "1.raster", program, false, true},
      {"not Flutter's", 103, 100, "android.ui", program},
      {"Studio's agent in it", 104, 100, "Studio:Agent", recorder},
      {"alone in its process, but no main thread", 7, 7, "kworker/0:1", kernel},
      {"nor is a driver's thread of unknown name", 8, 8, "vendor_worker", program},
      {"known without a TGID", 9, 0, "traced_probes", recorder},
      {"a thread is its process's", 201, 200, "transport read", recorder},
      {"adb's daemon", 200, 200, "adbd", recorder},
      {"what adb runs", 210, 210, "ps", recorder},
      {"a test's process", 300, 300, "benchmark.tests", harness},
      {"which its runner gives away", 301, 300, "roidJUnitRunner", harness},
      {"but not the app under test", 310, 310, "enchmark.target", program, true},
  };
  Device phone;
  for (const Case& c : cases) phone.task(c.tid, c.pid, c.name).run(c.tid, c.tid, c.tid + 0.5);
  const Trace loaded = load(phone);
  const trace::Model& m = *trace::model_of(loaded);
  const trace::Roles roles(m);
  for (const Case& c : cases) {
    const auto utid = static_cast<trace::Utid>(std::ranges::find(m.threads, c.tid, &trace::Thread::tid) -
                                               m.threads.begin());
    EXPECT_EQ(roles.party_of(utid), c.party) << c.why;
    EXPECT_EQ(roles.is_main_thread(utid), c.is_main) << c.why;
    EXPECT_EQ(roles.is_render_thread(utid), c.is_render) << c.why;
  }
}

TEST(Headline, SaysThatNothingIsWrongOnlyWhereTheTraceCanTell) {
  EXPECT_EQ(verdict_of(phone_with_app()), "Nothing is wrong.");
  for (const Filter& filter : {Filter{.processes = {"nobody"}}, Filter{.from = "+9s"}})
    EXPECT_EQ(verdict_of(phone_with_app(), filter), "Nothing in the trace passes the filter.");
  EXPECT_NE(
      verdict_of(Device().task(50, 50, "surfaceflinger").run(50, 0, 1)).find("cannot tell what the user saw"),
      std::string::npos);
  EXPECT_NE(verdict_of(Device().task(5, 5, "tool").slice(5, 0, 1, "work")).find("cannot tell whether"),
            std::string::npos);
}

TEST(Headline, TheAppThatGetsInputIsInFrontThoughAnotherDrawsMore) {
  Device phone = phone_with_app().task(200, 200, "com.touched").frame(200, 500);
  const auto in_front = [&] {
    return rows_of(load(phone).summary().value().headline.head(1), {"topic", "pid"});
  };
  EXPECT_EQ(in_front(), "app,100");
  phone.slice(200, 500.1, 500.2, "deliverInputEvent");
  EXPECT_EQ(in_front(), "app,200");
}

TEST(Victims, OnAPhoneOnlyTheForegroundAppsWaitsCount) {
  const auto starved = [](const std::string& name, int tid, int pid) {
    return std::string(
        phone_with_app().task(9, 9, "hog").task(tid, pid, name).run(9, 500, 530).run(tid, 530, 531, 0, 29));
  };
  EXPECT_EQ(ask(starved("RenderThread", 101, app), "select kind, tid, diagnosis from finding"),
            "long_wait,101,cpu_contention");
  for (const char* name : {"kworker/0:1", "traced_probes", "monkey", "com.bystander"})
    EXPECT_EQ(ask(starved(name, 7, 7), kinds_found), "") << name;
  EXPECT_EQ(ask(starved("pool-1", 101, app), kinds_found), "");
  EXPECT_EQ(
      rows_of(load(starved("com.bystander", 7, 7)).table("finding", {.processes = {"7"}}), {"kind", "tid"}),
      "long_wait,7")
      << "unless it is asked for";
}

TEST(Victims, ThatAreShortOfTheSameCpusShareAFinding) {
  Device host;
  host.task(5, 5, "server").task(6, 5, "worker").task(9, 9, "hog").run(9, 0, 30);
  host.run(5, 30, 31, 0, 29).slice(5, 30.1, 30.9, "reply").run(6, 31, 32, 0, 10);
  EXPECT_EQ(
      ask(host, "select kind, tid, detail like '%behind hog (9). 1 other thread lost 10.0 ms%' from finding"),
      "long_wait,5,1");
}

TEST(MissedFrames, OfOneCauseAreOneFindingThatSaysWhatToRecord) {
  Device phone = phone_with_app();
  for (const double at : {200, 300, 400})
    phone.frame(app, at, 30).slice(app, at + 0.5, at + 31.5, "Thread.sleep");
  EXPECT_EQ(ask(phone,
                "select kind, diagnosis, detail like '%3 frames over%', advice like '%record "
                "SurfaceFlinger%' from finding"),
            "missed_frames,timed_sleep,1,1");
}

TEST(MissedFrames, TakeInTheSleepsOfTheSameProcessThatCostNoFrame) {
  Device phone = phone_with_app().frame(app, 200, 30).slice(app, 200.5, 231.5, "Thread.sleep");
  phone.run(app, 500, 501).slice(app, 500.5, 541.5, "Thread.sleep").run(app, 541, 542);
  EXPECT_EQ(ask(phone, "select kind, detail like '%. Also, com.app (100) slept%40.0 ms%' from finding"),
            "missed_frames,1");
}

TEST(BlockedThreads, AreFoundOutsideFrames) {
  const auto held_up = [](const std::string& marker, double dur) {
    Device phone = phone_with_app();
    return std::string(
        phone.run(app, 500, 501).slice(app, 500.5, 501.5 + dur, marker).run(app, 501 + dur, 502 + dur));
  };
  const std::string lock = "Lock contention on a monitor lock (owner tid: 0)";
  constexpr std::string_view found = "select kind, cost / 1000000, diagnosis from finding";
  EXPECT_EQ(ask(held_up("Thread.sleep", 30), found), "main_thread_sleep,30,timed_sleep");
  EXPECT_EQ(ask(held_up(lock, 30), found), "lock_contention,30,lock");
  EXPECT_EQ(ask(held_up(lock, 5), found), "") << "too short to cost a frame";
  EXPECT_EQ(ask(held_up(lock, 300), found), "unresponsive,302,lock") << "and not told twice";
}

TEST(BlockedThreads, AnIdleMainThreadIsNotUnresponsive) {
  EXPECT_EQ(ask(phone_with_app().run(app, 500, 560).run(app, 561, 640), kinds_found), "");
  EXPECT_EQ(ask(phone_with_app().run(app, 500, 640), kinds_found), "unresponsive,140,100");
}

TEST(BlockedThreads, ManyShortBinderCallsAddUp) {
  const auto calling = [](int calls, double dur = 2) {
    Device phone = phone_with_app().task(61, 60, "binder:60_1");
    for (int i = 0; i < calls; ++i) {
      const double at = 200 + i * 10;
      constexpr std::string_view sent =
          "binder_transaction: transaction={} dest_node=1 dest_proc={} dest_thread=0 reply={} flags=0x0 "
          "code=0x1";
      constexpr std::string_view received = "binder_transaction_received: transaction={}";
      phone.run(app, at - 0.1, at + 0.1)
          .run(61, at + 0.2, at + dur - 0.2)
          .run(app, at + dur - 0.1, at + dur + 0.1);
      phone.log(app, at, fmt::format(sent, 2 * i + 1, 60, 0))
          .log(61, at + 0.3, fmt::format(received, 2 * i + 1));
      phone.log(61, at + dur - 0.3, fmt::format(sent, 2 * i + 2, app, 1))
          .log(app, at + dur, fmt::format(received, 2 * i + 2));
    }
    return std::string(phone);
  };
  EXPECT_EQ(
      ask(calling(100), "select kind, diagnosis, detail like '%100 blocking binder calls%' from finding"),
      "blocking_calls,binder,1");
  EXPECT_EQ(ask(calling(100),
                "select detail glob '*Each was a call to*(transaction code 1)', advice like '%aidl%' "
                "from finding"),
            "1,1");
  EXPECT_EQ(ask(calling(5), kinds_found), "");
  EXPECT_EQ(ask(calling(1, 20), kinds_found), "") << "one that cost no frame is routine";
  EXPECT_EQ(ask(calling(1, 60), kinds_found), "blocking_calls,60,100");
}

TEST(Saturation, NamesWhoIsOnTopAndTakesTheFramesAndWaitsThatItCost) {
  const auto busy_until = [](double end) {
    Device phone = phone_with_app().task(9, 9, "traced_perf").task(10, 9, "unwinder").run(10, 500, end, 1);
    phone.run(9, 500, 600).run(app, 600, 601, 0, 50, "R").mark(app, 600.5, "B|100|Choreographer#doFrame");
    phone.run(9, 601, 650).run(app, 650, 652).mark(app, 651, "E").run(9, 652, end);
    return std::string(phone);
  };
  EXPECT_EQ(ask(busy_until(1000),
                "select kind, cost / 1000000, pid, detail like '%traced_perf (9)%1 frame%', advice like "
                "'%record again%' from finding"),
            "cpu_saturation,500,100,1,1");
  EXPECT_EQ(ask(busy_until(700), "select kind from finding limit 1"), "missed_frames")
      << "a burst is no saturation";
}

TEST(Saturation, RanksByTheFramesThatItCostAndNotByItsLength) {
  Device phone = phone_with_app().task(9, 9, "encoder").task(10, 9, "worker").run(10, 500, 1500, 1);
  phone.run(9, 500, 600).run(app, 600, 601, 0, 50, "R").mark(app, 600.5, "B|100|Choreographer#doFrame");
  phone.run(9, 601, 650).run(app, 650, 652).mark(app, 651, "E").run(9, 652, 1500);
  phone.run(app, 199, 291).slice(app, 200, 290, "Choreographer#doFrame").slice(app, 201, 289, "obtainView");
  EXPECT_EQ(ask(phone, "select kind, diagnosis from finding"),
            "missed_frames,own_work; cpu_saturation,cpu_contention");
}

TEST(MemoryPressure, ShowsInKswapdInDirectReclaimAndInKills) {
  const Device phone = phone_with_app().task(8, 8, "kswapd0").task(9, 9, "lmkd");
  constexpr std::string_view found = "select kind, cost / 1000000 from finding";
  EXPECT_EQ(ask(Device(phone).run(8, 500, 540).run(8, 560, 600), found), "memory_pressure,80");
  EXPECT_EQ(ask(Device(phone).run(8, 500, 510), found), "") << "some reclaim is normal";
  EXPECT_EQ(ask(Device(phone).run(8, 500, 580).run(9, 9000, 9001), found), "") << "as is a burst in 9 s";
  const auto slow_at = [&](double at) {
    return ask(Device(phone).run(8, 500, 580, 1).frame(app, at, 30),
               "select detail like '%at the same time' from finding where kind = 'memory_pressure'");
  };
  EXPECT_EQ(slow_at(520), "1");
  EXPECT_EQ(slow_at(1500), "0");
  EXPECT_EQ(ask(Device(phone)
                    .run(9, 499, 531)
                    .log(9, 500, "mm_vmscan_direct_reclaim_begin: order=0 gfp_flags=0x1")
                    .log(9, 530, "mm_vmscan_direct_reclaim_end: nr_reclaimed=9"),
                found),
            "memory_pressure,30");
  EXPECT_EQ(ask(Device(phone)
                    .run(9, 499, 502)
                    .mark(9, 500, "C|9|kill_one_process|77")
                    .slice(9, 500, 501, "lmk,77,1,900,0,0"),
                found),
            "")
      << "Android keeps cached apps in order to kill them";
  EXPECT_EQ(ask(Device(phone).run(9, 499, 502).mark(9, 500, "C|9|kill_one_process|77"),
                "select detail from finding"),
            "Memory was short: 1 low-memory kill");
}

TEST(Caps, CostNothingWhileTheClockIsBelowThem) {
  const auto at_clock = [](int khz) {
    Device phone = phone_with_app().task(9, 9, "encoder").run(9, 500, 600);
    phone.log(0, 0, "cpu_frequency_limits: min=300000 max=2000000 cpu_id=0")
        .log(0, 400, "cpu_frequency_limits: min=300000 max=1000000 cpu_id=0");
    phone.log(0, 400, "thermal_temperature: thermal_zone=skin id=1 temp_prev=46000 temp=47000");
    return std::string(phone.log(0, 400, fmt::format("cpu_frequency: state={} cpu_id=0", khz)));
  };
  EXPECT_EQ(
      ask(at_clock(1'000'000), "select kind, cost / 1000000, detail like '%skin reached 47%' from finding"),
      "capped_frequency,50,1");
  EXPECT_EQ(ask(at_clock(500'000), kinds_found), "");
}

TEST(Caps, ThatCostTwoProcessesTheirFramesAreOneFinding) {
  Device phone = phone_with_app().task(200, 200, "com.other").frame(200, 100).frame(200, 120);
  for (const auto& [at, khz] : {std::pair(0, 2'000'000), std::pair(400, 500'000)}) {
    phone.log(0, at, fmt::format("cpu_frequency_limits: min=300000 max={} cpu_id=0", khz));
    phone.log(0, at, fmt::format("cpu_frequency: state={} cpu_id=0", khz));
  }
  for (int i = 0; i < 6; ++i) {
    const int tid = i % 2 == 0 ? app : 200;
    const double at = 500 + i * 100;
    phone.run(tid, at - 0.1, at + 24.1).slice(tid, at, at + 24, "Choreographer#doFrame");
  }
  EXPECT_EQ(
      ask(phone, "select kind, diagnosis, detail like '%Also, com.other (200) had 3 frames%' from finding"),
      "missed_frames,throttled,1");
}

TEST(SlowStart, ASleepIsToldThoughTheStartIsQuickAndOwnWorkOnlyIfItIsSlow) {
  const auto start = [](double work, double sleep) {
    Device phone = phone_with_app().task(60, 60, "system_server");
    const double end = 502 + work + sleep;
    phone.mark(60, 500, "S|60|launching: com.app|0").mark(60, end, "F|60|launching: com.app|0");
    phone.run(app, 500, 501 + work)
        .run(app, 501 + work + sleep, end)
        .slice(app, 500.5, end - 0.5, "activityResume");
    return std::string(phone);
  };
  constexpr std::string_view found = "select kind, diagnosis, pid from finding";
  EXPECT_EQ(ask(start(20, 60), found), "slow_start,timed_sleep,100");
  EXPECT_EQ(ask(start(150, 1), found), "");
  EXPECT_EQ(ask(start(400, 1), found), "slow_start,own_work,100");
}

TEST(IdleCallbacks, WasteACpuOnlyIfTheyGoOn) {
  const auto idling = [](int callbacks) {
    Device phone = phone_with_app()
                       .task(200, 200, "com.idler")
                       .task(101, app, "RenderThread")
                       .slice(101, 18, 19, "DrawFrame");
    for (int i = 0; i < callbacks; ++i)
      phone.frame(200, 200 + i * 16.667).slice(200, 200.1 + i * 16.667, 200.9 + i * 16.667, "animation");
    return std::string(phone);
  };
  EXPECT_EQ(ask(idling(90), "select kind, pid, detail like '%90 frame callbacks%12%' from finding"),
            "idle_callbacks,200,1");
  EXPECT_EQ(ask(idling(20), kinds_found), "");
}

TEST(IdleCallbacks, AreNoWasteIfAnotherProcessOfTheAppDraws) {
  Device phone =
      phone_with_app().task(200, 200, "com.web").task(300, 300, "com.web:gpu").task(301, 300, "RenderThread");
  for (int i = 0; i < 90; ++i) {
    const double at = 200 + i * 16.667;
    phone.frame(200, at).slice(200, at + 0.1, at + 0.9, "animation");
    phone.frame(300, at + 5).slice(301, at + 6, at + 8, "DrawFrame");
  }
  EXPECT_EQ(ask(phone, kinds_found), "");
}

TEST(InputLag, IsToldWhereNoStallOrDropExplainsIt) {
  const auto waiting = [](double dur) {
    Device phone = phone_with_app().run(app, 500, 501).run(app, 500 + dur, 501 + dur);
    return std::string(phone.mark(app, 500.5, "S|100|deliverInputEvent|1")
                           .mark(app, 500.5 + dur, "F|100|deliverInputEvent|1"));
  };
  EXPECT_EQ(ask(waiting(200), kinds_found), "input_lag,200,100");
  EXPECT_EQ(ask(waiting(20), kinds_found), "");
}

TEST(SummaryPage, LeadsWithWhatTheUserSawAndKeepsTheRestForWide) {
  const Summary summary = load_example().summary().value();
  const std::string page = to_string(summary, "t.txt").value();
  EXPECT_TRUE(page.starts_with("Seen     com.example.player (4100) was in the foreground.")) << page;
  EXPECT_EQ(page.find("with no begin"), std::string::npos);
  EXPECT_NE(to_string(summary, "t.txt", {}, true).value().find("with no begin"), std::string::npos);
}

}  // namespace
}  // namespace zonetrace::test::of_findings
