#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <map>

#include "trace/support.hpp"

namespace zonetrace::test {
namespace {

constexpr int input_app = 5;
constexpr std::string_view app_channel = "cfff362 org.ex.app/org.ex.app.MainActivity (server)";
constexpr std::string_view app_window = "org.ex.app/org.ex.app.MainActivity";

/// Writes the markers of system_server, an app and the compositor, in any order. Times are in ms.
class TouchedPhone {
 public:
  TouchedPhone() { mark(0, 1, "C|1|started|1").mark(1000, 1, "C|1|started|0"); }

  TouchedPhone& mark(double at, int tid, const std::string& marker) {
    markers_.emplace(at, std::pair(tid, marker));
    return *this;
  }
  TouchedPhone& slice(double from, double to, int pid, int tid, const std::string& name) {
    return mark(from, tid, fmt::format("B|{}|{}", pid, name)).mark(to, tid, fmt::format("E|{}", pid));
  }
  TouchedPhone& touch(double at) { return mark(at, 21, "C|20|iq|1").mark(at + 0.1, 22, "C|20|iq|0"); }
  TouchedPhone& send(double at, std::string_view channel, int waiting) {
    const std::string_view kept = channel.substr(0, 36);
    mark(at, 22, fmt::format("C|20|oq:{}|1", kept)).mark(at + 0.02, 22, fmt::format("C|20|oq:{}|0", kept));
    return wait_queue(at + 0.03, channel, waiting);
  }
  TouchedPhone& wait_queue(double at, std::string_view channel, int length) {
    return mark(at, 22, fmt::format("C|20|wq:{}|{}", channel.substr(0, 36), length));
  }
  /// With `fields`, as from Android 11.
  TouchedPhone& deliver(double from, double to, const std::string& fields = "", int pid = input_app,
                        std::string_view window = app_window) {
    for (const int length : {1, 0})
      mark(from, pid, fmt::format("C|{}|aq:pending:{}|{}", pid, window, length));
    mark(from, pid, fmt::format("S|{}|deliverInputEvent|{}", pid, ++cookie_));
    if (!fields.empty()) mark(from, pid, fmt::format("B|{}|deliverInputEvent src=0x1002 {}", pid, fields));
    mark(to, pid, fmt::format("F|{}|deliverInputEvent|{}", pid, cookie_));
    return fields.empty() ? *this : mark(to, pid, fmt::format("E|{}", pid));
  }
  /// A touch that the app handles from 1 to 3 ms later.
  TouchedPhone& tap(double at) {
    return touch(at)
        .send(at + 0.2, app_channel, 1)
        .deliver(at + 1, at + 3)
        .wait_queue(at + 3.5, app_channel, 0);
  }
  TouchedPhone& callback(double at) {
    return slice(at, at + 4, input_app, input_app, "Choreographer#doFrame");
  }
  /// Its buffer is queued 8 ms after it begins, and latched after 14.
  TouchedPhone& frame(double at) {
    callback(at).mark(at + 3.5, 6, "B|5|DrawFrame").buffer(at + 8, 6, std::string(app_window) + "#0");
    return mark(at + 8.5, 6, "E|5");
  }
  TouchedPhone& buffer(double queued, int tid, const std::string& layer) {
    mark(queued - 0.5, tid, "B|5|queueBuffer")
        .mark(queued, 31, "C|30|" + layer + "|1")
        .mark(queued, tid, "E|5");
    mark(queued + 5.5, 30, "B|30|latchBuffer").mark(queued + 6, 30, "C|30|" + layer + "|0");
    return mark(queued + 6, 30, "E|30");
  }

  operator std::string() const {
    Script script;
    script.line("surfaceflinger-30 (30) [000] d..2 0.000000: tracing_mark_write: C|30|VSYNC-sf|0");
    for (const auto& [at, marker] : markers_) {
      script.at(std::llround(at * 1000) * 1000);
      if (marker.first == 0) {
        script.line(marker.second);
      } else {
        script.mark(marker.first, marker.second);
      }
    }
    std::string text = script;
    for (std::size_t at = 0; (at = text.find(" t30-30 ", at)) != std::string::npos;)
      text.replace(at, 8, " surfaceflinger-30 ");
    return text;
  }

 private:
  std::multimap<double, std::pair<int, std::string>> markers_;
  int cookie_ = 0;
};

std::string input_rows(const TouchedPhone& phone, std::string_view columns) {
  return ask(phone, fmt::format("select {} from input_event", columns));
}

constexpr std::string_view input_stages =
    "dur / 1000, dispatch_dur / 1000, handle_dur / 1000, frame_dur / 1000, compositor_dur / 1000";

TEST(InputEvents, RunFromTheTouchToTheLatchInFourStages) {
  TouchedPhone phone;
  phone.tap(10).frame(16);
  EXPECT_EQ(input_rows(phone, input_stages), "20000,1000,2000,11000,6000");
  EXPECT_EQ(input_rows(phone, "id, ts, pid, window, frame_id, backlog, least_dur = dur"),
            fmt::format("0,10000000,5,{},0,0,1", app_window));
}

TEST(InputEvents, ThatAreBatchedShareADeliveryAndAFrame) {
  TouchedPhone phone;
  phone.frame(16).frame(32);
  phone.touch(4).send(4.2, app_channel, 1).touch(9).send(9.2, app_channel, 2);
  // The third is too new for the first frame, though it is sent before that.
  phone.touch(14).send(14.2, app_channel, 3);
  phone.deliver(16.5, 17).wait_queue(17.2, app_channel, 2).wait_queue(17.3, app_channel, 1);
  phone.deliver(32.5, 33).wait_queue(33.2, app_channel, 0);
  EXPECT_EQ(input_rows(phone, "dur / 1000, frame_id, backlog"), "26000,0,0; 21000,0,1; 32000,1,2");
}

TEST(InputEvents, KeepTheirOrderWhenTheDispatcherHearsLate) {
  TouchedPhone phone;
  phone.touch(4).send(4.2, app_channel, 1).touch(5).send(5.2, app_channel, 2).deliver(6, 7).deliver(8, 9);
  phone.wait_queue(20, app_channel, 1).wait_queue(20.1, app_channel, 0);
  EXPECT_EQ(input_rows(phone, "dispatch_dur / 1000"), "2000; 3000");
}

TEST(InputEvents, BelongToTheTouchedWindowAlone) {
  for (const auto& [bar, wallpaper, monitor] :
       {std::tuple("Window{baec4cc u0 StatusBar}", "Window{4768101 u0 org.ex.Wallpaper}", "monitor"),
        std::tuple("903df71 StatusBar (server)", "4768101 org.ex.Wallpaper (server)", "Display 0 (server)"),
        std::tuple("903df71 StatusBar", "4768101 org.ex.Wallpaper", "[Gesture Monitor] swipe-up")}) {
    TouchedPhone phone;
    phone.tap(10).tap(50).frame(16);
    phone.send(10.15, bar, 1).deliver(10.5, 10.6, "", 8, "StatusBar").wait_queue(10.8, bar, 0);
    for (const double at : {10, 50}) {
      phone.send(at + 0.3, wallpaper, 1).wait_queue(at + 5, wallpaper, 0);
      phone.send(at + 0.4, monitor, 1).wait_queue(at + 6, monitor, 0);
    }
    phone.touch(90).send(90.2, monitor, 1).wait_queue(91, monitor, 0);
    EXPECT_EQ(input_rows(phone, "pid, window is null, dur / 1000"), "5,0,20000; 5,0,NULL; NULL,1,NULL")
        << bar;
  }
}

TEST(InputEvents, AreNoChangesOfFocus) {
  TouchedPhone phone;
  phone.mark(2, 22, "C|20|iq|0").send(2.2, app_channel, 1).wait_queue(3, app_channel, 0).tap(10).frame(16);
  EXPECT_EQ(input_rows(phone, "ts, dur / 1000"), "10000000,20000");
}

TEST(InputEvents, HaveNoDurationIfNoFrameFollowsFromThem) {
  EXPECT_EQ(input_rows(TouchedPhone().frame(100).tap(200).frame(400), input_stages),
            "NULL,1000,2000,NULL,NULL")
      << "the app was idle long before its next frame";
  EXPECT_EQ(input_rows(TouchedPhone().frame(100).tap(200).callback(205).frame(222), "dur, frame_id"),
            "NULL,NULL")
      << "its callback drew nothing";
  EXPECT_EQ(input_rows(TouchedPhone().tap(200).slice(204, 398, 5, 5, "onClick").frame(400), "dur / 1000"),
            "214000")
      << "a slow click is lag";
}

TEST(InputEvents, ThatAreNeverAnsweredWaitUntilTheTraceEnds) {
  TouchedPhone phone;
  phone.tap(10).touch(400).send(400.2, app_channel, 1);
  EXPECT_EQ(input_rows(phone, "pid, dur, least_dur / 1000"), "5,NULL,3000; 5,NULL,600000");
}

TEST(InputEvents, ReachAGameInTheNextFrameThatItBegins) {
  TouchedPhone phone;
  for (int at = 100; at < 500; at += 33)
    phone.slice(at - 30, at - 1, 5, 7, "render")
        .buffer(at, 7, "SurfaceView - org.ex.app/org.ex.app.MainActivity#0");
  phone.tap(210);
  EXPECT_EQ(input_rows(phone, "(ts + dur) / 1000000, compositor_dur / 1000"), "271,6000");
}

TEST(InputEvents, AreFollowedByTheirMessagesFromAndroid14) {
  for (const auto& [motion, finished] : {std::pair("0x1", "0x2"), std::pair("MOTION", "FINISHED")}) {
    for (const bool has_counters : {true, false}) {
      TouchedPhone phone;
      const auto message = [&](double at, int tid, std::string_view verb, int seq, std::string_view type) {
        phone.slice(at, at + 0.001, tid == 22 ? 20 : 5, tid,
                    fmt::format("{}Message(inputChannel=cfff362 {} ({}), seq={:#x}, type={})", verb,
                                app_window, tid == 22 ? "server" : "client", seq, type));
      };
      for (const int seq : {1, 2, 3}) {
        const double at = 4 * seq;
        phone.slice(at, at + 0.01, 20, 21, fmt::format("notifyMotion(id={:#x})", seq));
        phone.slice(at + 0.15, at + 0.16, 20, 22,
                    fmt::format("prepareDispatchCycleLocked(inputChannel={}, id={:#x})", app_channel, seq));
        if (has_counters)
          phone.touch(at).send(at + 0.2, app_channel, seq).wait_queue(60 + seq, app_channel, 3 - seq);
        message(at + 0.21, 22, "send", seq, motion);
        message(at + 1, 5, "receive", seq, motion);
        message((seq < 3 ? 17 : 33) + 0.1 * seq, 5, "send", seq, finished);
        message(60 + seq, 22, "receive", seq, finished);
      }
      phone.frame(16).frame(32).deliver(16.5, 17).deliver(32.5, 33);
      EXPECT_EQ(input_rows(phone, "dur / 1000, backlog"), "26000,0; 22000,1; 34000,2")
          << motion << has_counters;
    }
  }
}

TEST(InputEvents, StartAtTheirOwnTimeIfOnlyTheAppShowsThem) {
  const auto rows = [](std::string_view parent_ts, std::int64_t event_time) {
    TouchedPhone phone;
    phone.mark(1, 9, fmt::format("trace_event_clock_sync: parent_ts={}", parent_ts)).frame(16);
    phone.deliver(11, 13, fmt::format("eventTimeNano={} id=0x1", event_time));
    return input_rows(phone, "ts / 1000, dur / 1000, dispatch_dur / 1000, least_dur / 1000");
  };
  EXPECT_EQ(rows("500.000000", 500'007'000'000), "8000,22000,3000,22000");
  EXPECT_EQ(rows("500000.000000", 500'000'007'000'000), "11000,NULL,NULL,19000")
      << "a float is too coarse by then";
  EXPECT_EQ(rows("500.000000", 900'000'000'000), "11000,NULL,NULL,19000") << "it cannot come from the future";
}

TEST(InputEvents, AreUnknownAcrossAGap) {
  TouchedPhone phone;
  phone.tap(10)
      .slice(14, 14.5, 9, 9, "other")
      .mark(15, 0, "CPU:0 [LOST 9 EVENTS]")
      .frame(16)
      .tap(110)
      .frame(116);
  EXPECT_EQ(input_rows(phone, "dur / 1000, handle_dur / 1000"), "NULL,2000; 20000,2000");
}

TEST(InputEvents, PassTheFiltersAndSayWhatToRecord) {
  const Trace trace = load(TouchedPhone().tap(10).tap(110));
  EXPECT_EQ(rows_of(trace.table("input_event", {.names = {"org.ex.*"}, .from = "+50ms"}), {"id"}), "1");
  EXPECT_EQ(rows_of(trace.table("input_event", {.processes = {"20"}})), "");
  EXPECT_NE(load(TouchedPhone()).table("input_event")->notes().at(0).find("atrace input"), std::string::npos);
}

TEST(InputEvents, OfRealPhonesAreAsTheirRawTablesShow) {
  const auto folder = std::filesystem::path(ZONETRACE_SHARED_DIR) / "traces";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << "needs the shared traces";
  const Trace launcher = Trace::load(folder / "phone/systrace-xiaomi-launcher.html.gz").value();
  EXPECT_EQ(ask(launcher, "select ts, round(dur / 1e6) = 37, pid from input_event where id = 0"),
            "28305998049000,1,3553");
  EXPECT_EQ(ask(launcher, "select count(*), count(distinct slice_id), min(pid), max(pid) from input_event"),
            "15,10,3553,3553");
  EXPECT_EQ(ask(launcher,
                "select dur between 26e6 and 30e6 from input_event where dur is not null order by dur "
                "limit 1 offset (select count(dur) / 2 from input_event)"),
            "1");
  EXPECT_EQ(ask(launcher,
                "select count(*) from input_event where dur != dispatch_dur + handle_dur + frame_dur + "
                "compositor_dur"),
            "0");
  const Trace flutter = Trace::load(folder / "phone/systrace-flutter.html.gz").value();
  EXPECT_EQ(ask(flutter, "select count(*), count(dur), min(pid), max(pid) from input_event"),
            "14,14,1259,1259");
  EXPECT_EQ(ask(Trace::load(folder / "perfetto-pixel6a-startup.pftrace").value(),
                "select count(*) from input_event"),
            "0")
      << "its two events are changes of focus";
}

}  // namespace
}  // namespace zonetrace::test
