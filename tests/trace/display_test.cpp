#include <gtest/gtest.h>

#include <filesystem>
#include <map>

#include "runtime/text/quantities.hpp"
#include "trace/support.hpp"
#include "zonetrace/convert.hpp"

namespace zonetrace::test::display {
namespace {

constexpr int app = 5;
constexpr int render = 6;
constexpr int compositor = 9;
constexpr std::string_view window = "org.ex.app/org.ex.app.Main#0";

/// A phone's markers. Times are in refreshes, and the compositor latches just after each whole one.
class Phone {
 public:
  /// What tells of the layer's queue.
  enum class Queue { layer_counter, buffer_tx, queued_buffer, nothing };

  explicit Phone(int hertz = 60, Queue queue = Queue::layer_counter, std::string layer = std::string(window))
      : period_(1e9 / hertz), queue_(queue), layer_(std::move(layer)) {}

  Phone& slice(int tid, const std::string& name, double from, double to) {
    const std::string pid = std::to_string(tid == compositor ? compositor : app);
    mark(from, tid, "B|" + pid + "|" + name);
    mark(to, tid, "E|" + pid);
    return *this;
  }

  /// A frame whose render thread works from `drawn` until it queues a buffer.
  Phone& frame(double start, double drawn, double queued) {
    slice(app, "Choreographer#doFrame", start, drawn + 0.01).slice(render, "DrawFrame", drawn, queued + 0.02);
    return buffer(queued);
  }
  Phone& frames(int first, int end) {
    for (int vsync = first; vsync < end; ++vsync) frame(vsync + 0.01, vsync + 0.2, vsync + 0.5);
    return *this;
  }

  /// The compositor takes it at the first refresh after `due`.
  Phone& buffer(double queued, double due = 0) {
    if (!hides_app) slice(render, "queueBuffer", queued - 0.01, queued + 0.01);
    buffers_.emplace(queued, std::max(queued, due));
    return *this;
  }

  /// The thread is on its CPU for that time, and else asleep.
  Phone& runs(int tid, double from, double to) {
    const std::string name = " next_comm=t" + std::to_string(tid) + " next_pid=" + std::to_string(tid);
    event(from, 0, tid,
          "sched_switch: prev_comm=idle prev_pid=0 prev_prio=120 prev_state=R ==>" + name + " next_prio=120");
    event(to, tid, tid,
          "sched_switch: prev_comm=t" + std::to_string(tid) + " prev_pid=" + std::to_string(tid) +
              " prev_prio=120 prev_state=S ==> next_comm=idle next_pid=0 next_prio=120");
    return *this;
  }

  std::string text() const {
    Phone all = *this;
    all.compose();
    std::string joined;
    for (const auto& [ts, line] : all.lines_) joined += line;
    return joined;
  }

  std::string drops() const { return ask(text(), "select id, dropped from frame where dropped > 0"); }

  bool hides_app = false;
  bool discards = false;
  /// The compositor latches nothing at this refresh.
  int stall = -1;

 private:
  void event(double at, int tid, int cpu, const std::string& body) {
    const std::int64_t ts = 1000 * ms + std::llround(at * period_ / 1000) * 1000;
    const std::string name = tid == compositor ? "surfaceflinger" : "t" + std::to_string(tid);
    lines_.emplace(ts, "  " + name + "-" + std::to_string(tid) + " [00" + std::to_string(cpu) + "] d..2 " +
                           text::format_timestamp(ts) + ": " + body + "\n");
  }
  void mark(double at, int tid, const std::string& marker) {
    event(at, tid, tid, "tracing_mark_write: " + marker);
  }

  void count(double at, int waiting) {
    if (queue_ == Queue::nothing) return;
    const std::string name = queue_ == Queue::layer_counter ? "9|" + layer_
                             : queue_ == Queue::buffer_tx   ? "9|BufferTX - " + layer_
                                                            : "5|QueuedBuffer - VRI[Main]#0BLAST#0";
    mark(at, compositor, "C|" + name + "|" + std::to_string(waiting + (queue_ == Queue::queued_buffer)));
  }

  void compose() {
    auto queued = buffers_.begin();
    auto taken = buffers_.begin();
    const auto waiting = [&] { return static_cast<int>(std::distance(taken, queued)); };
    count(-10, 0);
    for (int vsync = -10; taken != buffers_.end(); ++vsync) {
      for (; queued != buffers_.end() && queued->first < vsync; ++queued) count(queued->first, waiting() + 1);
      mark(vsync, compositor, "C|9|VSYNC-app|" + std::to_string(vsync & 1));
      if (taken == queued || taken->second > vsync || vsync == stall) continue;
      taken = discards ? queued : std::next(taken);
      count(vsync + 0.005, waiting());
    }
  }

  double period_;
  Queue queue_;
  std::string layer_;
  std::multimap<std::int64_t, std::string> lines_;
  std::map<double, double> buffers_;
};

/// Frame 10 takes a refresh too long on the render thread, and the next waits for it.
Phone with_slow_frame(Phone phone) {
  return phone.frames(0, 10).frame(10.01, 10.2, 11.6).frame(11.01, 11.62, 12.1).frames(12, 20);
}

TEST(Drops, AreReadFromEveryAndroidsCountersAtAnyRate) {
  using enum Phone::Queue;
  for (const Phone::Queue queue : {layer_counter, buffer_tx, queued_buffer}) {
    for (const int hertz : {60, 90, 120, 144}) {
      EXPECT_EQ(ask(with_slow_frame(Phone(hertz, queue)).text(),
                    "select id, dropped, diagnosis = 'previous_frame' from frame where missed"),
                "10,1,0; 11,0,1")
          << static_cast<int>(queue) << " at " << hertz;
    }
  }
}

TEST(Drops, AreFoundWhateverAMakerDoesToTheNames) {
  Phone phone = with_slow_frame(Phone(60, Phone::Queue::layer_counter, "org.ex.app/org.ex.ap"));
  phone.slice(render, "boost level: 3", 11.595, 11.596);
  EXPECT_EQ(phone.drops(), "10,1");
}

TEST(Drops, AreUnknownWithoutTheQueueAndANoteSaysWhatToRecord) {
  const Trace trace = load(with_slow_frame(Phone(60, Phone::Queue::nothing)).text());
  EXPECT_EQ(ask(trace, "select frames, missed, dropped from frame_stats"), "20,2,NULL");
  EXPECT_NE(trace.frames()->notes().at(0).find("atrace gfx"), std::string::npos);
}

TEST(Drops, BelongToTheSlowFrameEvenIfItsBufferIsDiscarded) {
  Phone phone;
  phone.discards = true;
  phone.frames(0, 10).frame(10.01, 10.2, 11.3).frame(11.01, 11.32, 11.7).frames(12, 20);
  EXPECT_EQ(ask(phone.text(), "select id, dropped, layer from frame where present_ts is null"),
            "10,1," + std::string(window));
  EXPECT_EQ(ask(phone.text(), "select pid, tid, buffers, dropped, discarded, bound from surface"),
            "5,6,20,1,1,NULL");
}

TEST(Drops, AreHiddenByASpareBuffer) {
  Phone phone = with_slow_frame(Phone());
  phone.frame(20.01, 20.2, 21.3).frame(21.01, 21.32, 21.7).frames(22, 25);
  EXPECT_EQ(ask(phone.text(), "select missed, dropped from frame where id = 20"), "1,0");
}

TEST(Drops, AreNotIdleStretchesOrCallbacksThatDrawNothing) {
  Phone phone;
  phone.frames(0, 5)
      .slice(app, "Choreographer#doFrame", 5.01, 5.1)
      .frames(6, 10)
      .frames(13, 15)
      .frames(90, 95);
  for (int vsync = 96; vsync < 120; vsync += 2) phone.frames(vsync, vsync + 1);
  EXPECT_EQ(ask(phone.text(), "select id, dropped from frame where drew = 0"), "5,0");
  EXPECT_EQ(ask(phone.text(), "select frames, dropped from frame_stats"), "28,0");
  EXPECT_EQ(phone.frame(120.01, 120.2, 121.5).frames(122, 123).drops(), "29,1") << "late at half the rate";
}

TEST(Drops, AtTheStartOfAMotionCountFromTheSecondRefresh) {
  EXPECT_EQ(Phone().frames(0, 3).frame(50.01, 50.2, 51.5).drops(), "");
  EXPECT_EQ(Phone().frames(0, 3).frame(50.01, 50.2, 54.5).drops(), "3,4");
}

TEST(Drops, IncludeWhatKeptTheMainThreadFromItsCallback) {
  const auto phone_with = [](auto add_delay) {
    Phone phone;
    for (int vsync = 0; vsync < 10; ++vsync)
      phone.runs(app, vsync + 0.005, vsync + 0.22).runs(render, vsync + 0.2, vsync + 0.53);
    add_delay(phone.frames(0, 10));
    return phone.frame(12.4, 12.5, 12.8).runs(render, 12.5, 12.83).text();
  };
  constexpr std::string_view sql =
      "select id, missed, dropped, diagnosis, detail like '%began%late' from frame where dropped";
  EXPECT_EQ(ask(phone_with([](Phone& phone) { phone.runs(app, 9.6, 12.6); }), sql), "10,0,2,own_work,1");
  EXPECT_EQ(ask(phone_with([](Phone& phone) { phone.runs(app, 9.6, 9.7).runs(app, 12.39, 12.6); }),
                "select id, dropped from frame where dropped"),
            "10,2")
      << "a sleep that outlasts the vsync was not the looper's";
  const auto polls = [](Phone& phone) {
    phone.runs(app, 9.59, 9.6).runs(app, 10.52, 10.53).runs(app, 11.45, 11.46).runs(app, 12.39, 12.6);
  };
  EXPECT_EQ(ask(phone_with(polls), "select id, dropped from frame where dropped"), "10,2");
  EXPECT_EQ(ask(phone_with([](Phone& phone) { phone.runs(app, 11.9, 12.6); }), sql), "")
      << "it was idle until then";
}

TEST(Drops, AreTheCompositorsIfTheBufferWasReady) {
  Phone phone;
  phone.stall = 6;
  constexpr std::string_view sql = "select id, dropped, diagnosis from frame where diagnosis is not null";
  EXPECT_EQ(ask(phone.frames(0, 10).text(), sql), "5,1,unknown") << "with no fence, it may have been the GPU";
  phone.slice(render, "Trace GPU completion fence 7", 5.502, 5.504);
  EXPECT_EQ(ask(phone.slice(7, "waiting for GPU completion 7", 5.51, 5.6).text(), sql), "5,1,compositor");
}

TEST(Drops, AreTheGpusIfItsFenceCameLate) {
  Phone phone;
  phone.frames(0, 5).slice(app, "Choreographer#doFrame", 5.01, 5.21).slice(render, "DrawFrame", 5.2, 5.52);
  phone.buffer(5.5, 6.5).slice(render, "Trace GPU completion fence 7", 5.502, 5.504).frames(6, 9);
  phone.slice(7, "waiting for GPU completion 7", 5.51, 6.5);
  EXPECT_EQ(ask(phone.text(), "select id, dropped, diagnosis from frame where dropped"), "5,1,gpu");
}

TEST(Drops, AreTheGpusEvenIfItsBufferWasLatchedUnfinished) {
  const auto drops = [](int stall) {
    Phone phone;
    phone.stall = stall;
    phone.frames(0, 10).slice(render, "Trace GPU completion fence 7", 5.502, 5.504);
    phone.slice(7, "waiting for GPU completion 7", 5.51, 7.2);
    return ask(phone.text(), "select id, dropped, diagnosis from frame where dropped");
  };
  EXPECT_EQ(drops(7), "5,1,gpu");
  EXPECT_EQ(drops(-1), "") << "no latch was held back, so only the report of the fence was late";
}

TEST(Drops, SurviveACutToTheProcess) {
  const Trace whole = load(with_slow_frame(Phone()).text());
  EXPECT_EQ(ask(cut(whole, {.processes = {"5"}}).value(), "select id, dropped from frame where dropped"),
            "10,1");
  EXPECT_EQ(ask(cut(whole, {.threads = {"6"}}).value(), "select dropped from frame where id = 10"), "NULL");
}

TEST(Drops, AreTheWholeTracesOrUnknownAfterACutInTime) {
  const Trace whole = load(with_slow_frame(Phone()).text());
  int told = 0;
  for (std::int64_t from = 1100; from < 1220; from += 7) {
    const Trace part = cut(whole, {.from = std::to_string(from * ms) + "ns"}).value();
    const std::string drops = ask(part, "select ts / 1000000, dropped from frame where dropped");
    EXPECT_TRUE(drops.empty() || drops == "1166,1") << from << ": " << drops;
    EXPECT_EQ(ask(part, "select count(*) from frame where ts / 1000000 = 1166 and dropped = 0"), "0") << from;
    told += !drops.empty();
  }
  EXPECT_GT(told, 5);
}

Phone game_at(double stride, int hertz = 60) {
  Phone phone(hertz, Phone::Queue::layer_counter, "SurfaceView - " + std::string(window));
  for (int i = 0; i < 60; ++i) phone.buffer(0.45 + i * stride);
  return phone;
}

TEST(Surfaces, AreHeldToTheirOwnRate) {
  struct Case {
    int hertz, fps;
  };
  for (const auto [hertz, fps] :
       {Case{60, 60}, {60, 30}, {60, 24}, {60, 45}, {60, 50}, {90, 60}, {120, 40}, {144, 24}}) {
    const Trace trace = load(game_at(static_cast<double>(hertz) / fps, hertz).text());
    EXPECT_EQ(ask(trace, "select buffers, cast(round(fps) as int), dropped, slow_session from surface"),
              "60," + std::to_string(fps) + ",0,0");
    EXPECT_EQ(ask(trace, "select count(*), sum(missed), count(diagnosis) from frame where source = 'buffer'"),
              "60,0,0")
        << fps;
  }
  EXPECT_EQ(ask(game_at(4).text(), "select slow_session from surface"), "1");
}

TEST(Surfaces, DropWhatIsLateForThatRateButNotWhatIsPaused) {
  EXPECT_EQ(game_at(2).buffer(122.45).buffer(124.45).drops(), "60,2");
  EXPECT_EQ(game_at(2).buffer(300.45).buffer(302.45).drops(), "");
  Phone slower = game_at(1);
  for (int i = 0; i < 40; ++i) slower.buffer(61.45 + 2 * i);
  EXPECT_EQ(slower.drops(), "") << "it has changed its rate";
}

TEST(Surfaces, ThatKeepTheirPaceNearTheLatchDropNothing) {
  // One picture comes a refresh early or late, and the rest of them catch up only a few pictures on.
  for (const double usual : {0.98, 1.02}) {
    Phone phone(60, Phone::Queue::layer_counter, "SurfaceView - " + std::string(window));
    for (int i = 0; i < 60; ++i) phone.buffer(2 * i + (i >= 20 && i < 24 ? 2 - usual : usual));
    EXPECT_EQ(ask(phone.text(), "select cast(round(fps) as int), dropped from surface"), "30,0") << usual;
  }
}

TEST(Surfaces, HaveNoRateFromAFewBuffers) {
  EXPECT_EQ(ask(Phone().frame(0.01, 0.2, 4.5).text(), "select buffers, dropped, fps from surface"),
            "1,4,NULL");
  EXPECT_EQ(ask(Phone().frames(0, 3).text(), "select buffers, fps from surface"), "3,NULL");
}

TEST(Surfaces, AreASlowSessionOnlyIfTheyMayBeAGame) {
  Phone phone(60, Phone::Queue::layer_counter, "org.ex.app.SkyWallpaper#0");
  for (int i = 0; i < 60; ++i) phone.buffer(0.45 + 4 * i);
  EXPECT_EQ(ask(phone.text(), "select cast(round(fps) as int), slow_session from surface"), "15,NULL");
}

TEST(Surfaces, WithNoRateAndNoSchedulerEventsLeaveAShortGapUnknown) {
  Phone phone(60, Phone::Queue::layer_counter, "SurfaceView - " + std::string(window));
  phone.buffer(0.5).buffer(1.5).buffer(4.5).buffer(90.5);
  EXPECT_EQ(ask(phone.text(), "select dropped from frame where id > 0"), "0; NULL; 0");
}

TEST(Surfaces, MayQueueAheadAsAVideoDoes) {
  Phone phone(60, Phone::Queue::layer_counter, "SurfaceView - " + std::string(window));
  for (int i = 0; i < 60; ++i) phone.buffer(2.5 * (i - i % 7) + 0.1 * (i % 7) + 0.3, 2.5 * i + 3.2);
  EXPECT_EQ(ask(phone.text(),
                "select cast(round(fps) as int), dropped, (select sum(missed) from frame) from surface"),
            "24,0,0");
}

TEST(Surfaces, AreFoundFromTheCompositorsMarkersAlone) {
  Phone phone(60, Phone::Queue::layer_counter, "SurfaceView - " + std::string(window));
  phone.hides_app = true;
  for (int i = 0; i < 30; ++i) phone.buffer(0.5 + i + (i >= 20));
  EXPECT_EQ(ask(phone.text(), "select tid, buffers, dropped from surface"), "NULL,30,1");
  Phone views;
  views.hides_app = true;
  for (int i = 0; i < 30; ++i) views.buffer(0.5 + i + (i >= 20));
  EXPECT_EQ(ask(views.text(), "select buffers, dropped from surface"), "30,NULL")
      << "a window may have paused";
}

TEST(Surfaces, AreNotQueuesThatEndInsideTheApp) {
  const auto surfaces = [](const std::string& queue) {
    Phone phone(60, Phone::Queue::nothing);
    for (int i = 0; i < 9; ++i) phone.buffer(i + 0.5).slice(render, queue + ": 1", i + 0.495, i + 0.496);
    return ask(phone.text(), "select layer, cast(round(fps) as int), dropped from surface");
  };
  EXPECT_EQ(surfaces("SurfaceView[Main]#1(BLAST Consumer)1"), "SurfaceView[Main]#1,60,NULL");
  EXPECT_EQ(surfaces("SurfaceTexture-0-5-1"), "");
}

TEST(Surfaces, AreBoundByWhatHasNoTimeToSpare) {
  const auto bound = [](double on_cpu, double on_gpu) {
    Phone phone = game_at(1.5);
    for (int i = 0; i < 60; ++i) {
      const double queued = 0.45 + i * 1.5;
      phone.runs(render, queued + 0.02 - on_cpu, queued + 0.02);
      phone.slice(render, "Trace GPU completion fence " + std::to_string(i), queued + 0.002, queued + 0.004);
      phone.slice(7, "waiting for GPU completion " + std::to_string(i), queued + 0.01, queued + on_gpu);
    }
    return ask(phone.text(), "select bound, bound_tid from surface");
  };
  EXPECT_EQ(bound(1.45, 0.3), "cpu,6");
  EXPECT_EQ(bound(0.3, 1.45), "gpu,NULL");
  EXPECT_EQ(bound(0.3, 0.3), "pacing,NULL");
}

TEST(Surfaces, AreBoundByHeatUnderALoweredCeiling) {
  Phone phone = game_at(1.5);
  for (int i = 0; i < 60; ++i) phone.runs(render, i * 1.5 - 0.98, i * 1.5 + 0.47);
  const auto clock = [](std::int64_t ts, const std::string& khz) {
    return std::string(Script()
                           .at(ts, 6)
                           .log(0, "cpu_frequency_limits: min=300000 max=" + khz + " cpu_id=6")
                           .log(0, "cpu_frequency: state=" + khz + " cpu_id=6"));
  };
  EXPECT_EQ(ask(clock(830 * ms, "2400000") + clock(831 * ms, "1200000") + phone.text(),
                "select bound, bound_tid from surface"),
            "heat,6");
}

TEST(RefreshPeriod, IsNotSetByASlowAppThatSkipsVsyncs) {
  Script s;
  for (int vsync = 0; vsync < 160; vsync += vsync >= 50 && vsync < 110 ? 2 : 1)
    s.at(vsync * 8'333'333LL).mark(9, "C|9|VSYNC-app|1").mark(5, "B|5|Choreographer#doFrame").mark(5, "E");
  EXPECT_EQ(ask(s, "select distinct budget from frame"), "8333333");
}

TEST(RefreshPeriod, FromTheFramesAloneOutlastsASlowStretch) {
  Script s;
  for (int vsync = 0; vsync < 150; vsync += vsync < 50 ? 1 : 2)
    s.at(vsync * 11'111'111LL).mark(5, "B|5|Choreographer#doFrame").mark(5, "E");
  EXPECT_EQ(ask(s, "select distinct budget from frame"), "11111111");
}

TEST(RefreshPeriod, IsTheCompositorsWhenSlowFramesKeepAnotherDisplaysPace) {
  for (const std::string name :
       {"commit 7 vsyncIn 9.00ms", "onMessageInvalidate", "handleMessageInvalidate"}) {
    Phone phone(90, Phone::Queue::nothing);
    for (int vsync = 0; vsync < 200; ++vsync) phone.slice(compositor, name, vsync + 0.1, vsync + 0.2);
    for (int i = 0; i < 130; ++i) phone.slice(app, "Choreographer#doFrame", 1.5 * i, 1.5 * i + 1.49);
    EXPECT_EQ(ask(phone.text(), "select budget, sum(missed) from frame group by 1"), "11111111,130") << name;
  }
}

TEST(OwnFrames, AreFoundByNameWithOneBudgetAndWithoutGpuSpans) {
  Script s;
  std::int64_t now = 0;
  for (int i = 0; i < 90; ++i) {
    const std::int64_t length = i == 40 ? 30 * ms : 5 * ms;
    s.at(now).switch_to(0, "R", 5).mark(5, "B|5|Frame").mark(5, "S|5|frame|1");
    s.at(now + length).mark(5, "E").mark(5, "F|5|frame|1").switch_to(5, "S", 0);
    now += std::max<std::int64_t>(length + ms, i < 30 ? 11'111'111 : i < 60 ? 13'333'333 : 16'666'667);
  }
  EXPECT_EQ(ask(s, "select count(*), min(budget), max(budget), count(dropped) from frame"),
            "90,16666667,16666667,0");
  EXPECT_EQ(ask(s, "select id, diagnosis from frame where missed"), "40,own_work");
  EXPECT_EQ(ask(Phone().frames(0, 3).slice(app, "frame", 5, 6).text(), "select count(*) from frame"), "3")
      << "Android's frames come first";
}

class SharedDisplay : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(folder_)) GTEST_SKIP() << "needs the shared traces";
  }
  Trace open(const char* name) const { return Trace::load(folder_ / name).value(); }

 private:
  std::filesystem::path folder_ = std::filesystem::path(ZONETRACE_SHARED_DIR) / "traces";
};

TEST_F(SharedDisplay, TheLauncherDropsFourFramesOnLittleCores) {
  const Trace trace = open("phone/systrace-xiaomi-launcher.html.gz");
  EXPECT_EQ(ask(trace, "select pid, ts / 1000, dropped, diagnosis from frame where dropped"),
            "3553,28306207627,1,little_core; 3553,28306295952,1,little_core; 3553,28306374177,1,little_core; "
            "3553,28306474314,1,little_core");
  EXPECT_EQ(ask(trace, "select ts / 1000 from frame where diagnosis = 'previous_frame'"),
            "28306217610; 28306306842; 28306384750; 28306398667");
  EXPECT_EQ(ask(trace,
                "select pid, buffers, cast(round(fps) as int), dropped, discarded, bound from surface where "
                "buffers > 1"),
            "3553,40,80,4,3,NULL; 3346,89,45,0,0,pacing");
  EXPECT_EQ(ask(trace, "select pid, count(*), sum(drew) from frame where pid in (4595, 30992) group by 1"),
            "4595,328,0; 30992,328,0");
  EXPECT_EQ(ask(trace, "select pid from frame_stats"), "3243; 3346; 3553");
}

TEST_F(SharedDisplay, FlutterDropsTwo) {
  const Trace trace = open("phone/systrace-flutter.html.gz");
  EXPECT_EQ(ask(trace, "select printf('%.1f', fps), dropped, tid from surface where pid = 1259"),
            "59.4,2,1308");
  EXPECT_EQ(ask(trace,
                "select 1646953426241000 between ts and ts + dur, 1646953810265000 between ts and ts + dur, "
                "detail like '1.ui (1307) ran%little%' from frame where dropped"),
            "1,0,1; 0,1,0");
}

TEST_F(SharedDisplay, FramesOfTheTimelineAloneHaveACauseAndABudget) {
  EXPECT_EQ(ask(open("phone/perfetto-emulator-logs.pftrace"),
                "select count(*) - count(cause), min(budget) > 0, count(*) - count(process_name), count(*) - "
                "count(dropped) from frame"),
            "0,1,0,0");
}

TEST_F(SharedDisplay, AStartsFramesAreFollowedThroughBlast) {
  EXPECT_EQ(ask(open("perfetto-pixel6a-startup.pftrace"),
                "select count(present_ts), sum(dropped), min(layer like "
                "'%TrivialStartupFullyDrawnActivity#1600') from frame where pid = 7663"),
            "3,0,1");
}

}  // namespace
}  // namespace zonetrace::test::display
