#include <gtest/gtest.h>

#include <filesystem>
#include <functional>

#include "trace/support.hpp"

namespace zonetrace::test {
namespace {

constexpr int little_cpu = 0, big_cpu = 4;

/// A phone on which thread 5 does `work` again and again. Threads 5 to 9 are one process.
class Repeats {
 public:
  explicit Repeats(bool states_classes = true) {
    if (states_classes) {
      s_.line("# zonetrace cpu: cpu=0 cluster=0 capacity=380")
          .line("# zonetrace cpu: cpu=4 cluster=1 capacity=1024");
    }
    s_.at(now_);
    for (int tid = 5; tid <= 9; ++tid) s_.log(tid, "tracing_mark_write: C|5|alive|1", 5);
    s_.log(20, "tracing_mark_write: C|20|alive|1", 20);
    clock(little_cpu, 1800).clock(big_cpu, 2400);
    for (int i = 0; i < 5; ++i) work([](Repeats& r) { r.run(4); });
  }

  Repeats& work(const std::function<void(Repeats&)>& body, int cpu = big_cpu) {
    cpu_ = cpu;
    run(10).here().switch_to(0, "R", 5).mark(5, "B|5|work");
    body(*this);
    here().mark(5, "E").switch_to(5, "S", 0);
    return *this;
  }
  Repeats& run(std::int64_t millis) {
    now_ += millis * ms;
    return *this;
  }
  Repeats& inside(const std::string& name, const std::function<void(Repeats&)>& body) {
    here().mark(5, "B|5|" + name);
    body(*this);
    here().mark(5, "E");
    return *this;
  }
  /// `waker` has the CPU meanwhile, and 0 stands for an interrupt.
  Repeats& wait(std::string_view state, std::int64_t millis, int waker, const std::string& reason = "",
                const std::string& flags = "") {
    here().switch_to(5, state, waker);
    // A round number would pass for a timer's.
    now_ += millis * ms + 400'000;
    if (state != "R") here().flags(!flags.empty() ? flags : waker == 0 ? "d.h2" : "d..2").wake(waker, 5);
    if (!reason.empty()) here().log(waker, "sched_blocked_reason: pid=5 " + reason);
    here().flags("d..2").switch_to(waker, "S", 5);
    return *this;
  }
  Repeats& clock(int cpu, int mhz) {
    here().log(0, "cpu_frequency: state=" + std::to_string(mhz * 1000) + " cpu_id=" + std::to_string(cpu));
    return *this;
  }
  Repeats& limits(int cpu, int least_mhz, int most_mhz) {
    here().log(0, "cpu_frequency_limits: min=" + std::to_string(least_mhz * 1000) +
                      " max=" + std::to_string(most_mhz * 1000) + " cpu_id=" + std::to_string(cpu));
    return *this;
  }
  Script& here() { return s_.at(now_, cpu_); }

  /// Of the last `work`. Thread 6 may be given a name.
  std::string ask_of_last(const std::string& columns, const std::string& table,
                          const std::string& name = "t6") const {
    std::string text = s_;
    for (std::size_t at = 0; (at = text.find("t6", at)) != std::string::npos; at += name.size())
      text.replace(at, 2, name);
    return ask(text, "select " + columns + " from " + table +
                         " where slice_id = (select max(id) from slice where name = 'work') limit 1");
  }
  std::string of_last_frame(std::int64_t budget) const {
    const Table frames = load(s_).frames({.names = {"work"}}, budget).value();
    return frames.at(frames.row_count() - 1, "diagnosis").text();
  }
  std::string diagnosis() const { return ask_of_last("diagnosis", "why_diagnosis"); }
  std::string evidence() const { return ask_of_last("detail", "why_diagnosis"); }

 private:
  Script s_;
  std::int64_t now_ = 1000 * ms;
  int cpu_ = big_cpu;
};

TEST(Diagnosis, NamesWhatWasAddedToTheTypicalInstance) {
  struct Case {
    std::string_view why, expected;
    std::function<void(Repeats&)> added;
    std::string thread_6 = "t6";
  };
  const auto in = [](const std::string& name, const std::function<void(Repeats&)>& body) {
    return [=](Repeats& r) { r.inside(name, body); };
  };
  const auto runs = [](Repeats& r) { r.run(9); };
  const auto waits = [](const std::string& state, int waker, const std::string& reason = "",
                        const std::string& flags = "") {
    return [=](Repeats& r) { r.wait(state, 9, waker, reason, flags); };
  };
  const Case cases[] = {
      {"more of the same", "own_work", runs},
      {"a hard interrupt ends an ordinary sleep", "timed_sleep", waits("S", 0)},
      {"a soft one may be the network", "unknown", waits("S", 0, "", "d.s2")},
      {"preempted", "cpu_contention", waits("R", 20)},
      {"woken by a sibling", "other_thread", waits("S", 6)},
      {"a monitor", "lock", in("Lock contention on a monitor lock (owner tid: 6)", waits("S", 6))},
      {"a lock in the kernel", "lock", waits("D", 20, "iowait=0 caller=rwsem_down_read_slowpath+0x1")},
      {"a marked call", "binder", in("AIDL::java::IFoo::bar::client", waits("S", 20))},
      {"I/O", "disk", waits("D", 0, "iowait=1 caller=wait_on_page_bit+0x1")},
      {"the journal sets no iowait", "disk", waits("D", 20, "iowait=0 caller=jbd2_log_wait_commit+0x1")},
      {"a driver is no disk", "unknown", waits("D", 0, "iowait=0 caller=geni_i2c_xfer+0x1")},
      {"swap is I/O for want of memory", "memory_pressure",
       waits("D", 0, "iowait=1 caller=do_swap_page+0x1")},
      {"behind the reclaimer", "memory_pressure", waits("R", 6), "kswapd0"},
      {"stalled by the collector", "gc", in("GC: Wait For Completion Alloc", waits("S", 6))},
      {"collecting by itself", "gc", in("Alloc concurrent copying GC", runs)},
      {"behind its collector", "gc", waits("R", 6), "HeapTaskDaemon"},
      {"the compiler's lock", "jit", in("Lock contention on Jit code cache (owner tid: 6)", waits("S", 6))},
      {"verifying", "class_loading", in("VerifyClass com.example.Row", runs)},
      {"defining", "class_loading", in("Lcom/example/Row;", runs)},
      {"a read while a class loads", "disk",
       in("Lcom/example/Row;", waits("D", 0, "iowait=1 caller=filemap_fault+0x1"))},
      {"a shader", "shader_compile", in("shader_compile", in("driver_link_program", runs))},
      {"an interrupt in a swap is a fence", "gpu", in("eglSwapBuffers", waits("S", 0))},
      {"no free buffer", "buffer_wait", in("dequeueBuffer", waits("S", 20))},
      {"running in dequeueBuffer is no wait", "own_work", in("dequeueBuffer", runs)},
  };
  for (const Case& c : cases) {
    Repeats r;
    r.work([&](Repeats& in_work) { c.added(in_work.run(4)); });
    EXPECT_EQ(r.ask_of_last("diagnosis", "why_diagnosis", c.thread_6), c.expected) << c.why;
    EXPECT_EQ(r.ask_of_last("diagnosis", "why", c.thread_6), c.expected) << c.why;
  }
}

TEST(Diagnosis, ExplainsTheExcessAndNotTheLargestPart) {
  Repeats r;
  r.work([](Repeats& w) { w.run(4).inside("obtainView", [](Repeats& v) { v.wait("S", 2, 0); }); });
  EXPECT_EQ(r.ask_of_last("diagnosis, cost", "why_diagnosis"), "timed_sleep,2400000");
  EXPECT_EQ(r.ask_of_last("cause", "why"), "running");
  EXPECT_NE(r.evidence().find("in obtainView"), std::string::npos) << r.evidence();
}

TEST(Diagnosis, TellsCoreAndClockFromWork) {
  struct Case {
    std::string_view why, expected;
    int cpu, mhz, ceiling_mhz, millis;
    bool states_classes = true;
  };
  const Case cases[] = {
      {"as slow as a little core makes it", "little_core", little_cpu, 1800, 1800, 11},
      {"far slower than that", "own_work", little_cpu, 1800, 1800, 80},
      {"core and clock together outweigh the work", "low_clock", little_cpu, 450, 1800, 300},
      {"a third of the clock", "low_clock", big_cpu, 800, 2400, 12},
      {"at a lowered ceiling", "throttled", big_cpu, 800, 800, 12},
      {"well under a lowered ceiling", "low_clock", big_cpu, 800, 1800, 12},
      {"a clock that explains little", "own_work", big_cpu, 2000, 2400, 16},
      {"the clocks seen prove no class", "unknown", little_cpu, 1800, 1800, 11, false},
  };
  for (const Case& c : cases) {
    Repeats r(c.states_classes);
    if (c.cpu == big_cpu) r.limits(big_cpu, 300, c.ceiling_mhz);
    r.clock(c.cpu, c.mhz).work([&](Repeats& w) { w.run(c.millis); }, c.cpu);
    EXPECT_EQ(r.diagnosis(), c.expected) << c.why << ": " << r.evidence();
    EXPECT_EQ(r.ask_of_last("diagnosis", "why"), c.expected) << c.why;
  }
}

TEST(Diagnosis, BlamesNoWorkThatHadAmpleTimeAtTheUsualClock) {
  Repeats r;
  r.clock(big_cpu, 1090).work([](Repeats& w) { w.run(21); });
  EXPECT_EQ(r.of_last_frame(20 * ms), "low_clock");
  EXPECT_EQ(r.of_last_frame(10 * ms), "own_work");
}

TEST(Diagnosis, SaysWhenABoostEnded) {
  Repeats r;
  r.limits(big_cpu, 1056, 2400)
      .run(5)
      .limits(big_cpu, 710, 2400)
      .work([](Repeats& w) { w.run(11); }, little_cpu);
  EXPECT_NE(r.evidence().find("a boost had ended at 1.075000"), std::string::npos) << r.evidence();
}

TEST(Diagnosis, AUsualInstanceIsOwnWorkAtAnyClock) {
  Repeats r;
  r.clock(big_cpu, 600).work([](Repeats& w) { w.run(4); });
  EXPECT_EQ(r.ask_of_last("diagnosis, cost", "why_diagnosis"), "own_work,4000000");
  EXPECT_EQ(r.ask_of_last("diagnosis", "why"), "own_work");
}

TEST(Diagnosis, SaysWhatTheAwaitedThreadDid) {
  Repeats r;
  r.work([](Repeats& w) {
    w.run(4).here().switch_to(5, "S", 6).mark(6, "B|5|decode");
    w.run(9).here().mark(6, "E").wake(6, 5).switch_to(6, "S", 5);
  });
  EXPECT_NE(r.evidence().find("for t6 (6); that thread ran for 9.00 ms on big cores at 2.40 GHz in decode"),
            std::string::npos)
      << r.evidence();
}

TEST(Diagnosis, IsUnknownWhereLostEventsCouldChangeIt) {
  Repeats r;
  r.work([](Repeats& w) {
    w.run(4).wait("S", 2, 0).run(1).here().mark(5, "C|5|alive|1").line("CPU:4 [LOST 90 EVENTS]");
    w.run(20);
  });
  EXPECT_EQ(r.diagnosis(), "unknown");
}

TEST(Diagnosis, GoesByMarkersWhereThereAreNoSchedulerEvents) {
  Script s;
  s.at(0).mark(5, "B|5|work").mark(5, "B|5|VerifyClass a.B").at(9 * ms).mark(5, "E").at(10 * ms).mark(5, "E");
  s.mark(5, "B|5|other").at(20 * ms).mark(5, "E");
  EXPECT_EQ(ask(s, "select diagnosis from why_diagnosis where slice_id in (0, 2) order by slice_id"),
            "class_loading; unknown");
}

TEST(Diagnosis, OfTheSharedRecordings) {
  const std::filesystem::path folder = std::filesystem::path(ZONETRACE_SHARED_DIR) / "traces";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << "needs the shared traces";
  EXPECT_EQ(ask(Trace::load(folder / "phone/systrace-xiaomi-launcher.html.gz").value(),
                "select diagnosis, count(*) from slice join why_diagnosis on slice_id = id "
                "where pid = 3553 and name = 'DrawFrame' and slice.dur > 15e6 group by 1"),
            "little_core,6");
  EXPECT_EQ(ask(Trace::load(folder / "phone/systrace-flutter.html.gz").value(),
                "select diagnosis, detail like '1.ui (1307) ran %' from frame where dropped > 0 limit 1"),
            "low_clock,1");
  EXPECT_EQ(ask(Trace::load(folder / "perfetto-pixel6a-startup.pftrace").value(),
                "select diagnosis, cost / 1000000, detail like '%performResume%' from why_diagnosis "
                "where slice_id = (select slice_id from startup)"),
            "timed_sleep,100,1");
}

}  // namespace
}  // namespace zonetrace::test
