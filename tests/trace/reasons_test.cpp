#include <gtest/gtest.h>

#include <string>

#include "support.hpp"

namespace zonetrace::test {
namespace {

constexpr std::int64_t us = 1000;

/// Thread 5 begins a slice on CPU 0 at 10 ms, and leaves that CPU to `next` at 11 ms.
Script falling_asleep(int next, std::string_view state = "S", Script s = {}) {
  s.at(10 * ms).switch_to(0, "R", 5).mark(5, "B|5|work");
  return s.at(11 * ms).switch_to(5, state, next);
}

/// Lets it finish on CPU 2, and gives the words for its longest cause.
std::string longest_detail(Script s, std::string_view columns = "detail") {
  s.flags("d..2").at(200 * ms, 2).switch_to(0, "R", 5).mark(5, "E|5");
  return ask(s, "select " + std::string(columns) +
                    " from why where slice_id = (select id from slice where name = 'work') "
                    "and cause != 'waiting_for_cpu' order by dur desc limit 1");
}

TEST(WakeUps, TheInnermostInterruptIsNamed) {
  struct Case {
    std::string_view flags;
    std::vector<std::string_view> entries, exits;
    std::string_view expected;
  };
  constexpr std::string_view irq_exit = "irq_handler_exit: irq=3 ret=handled";
  const Case cases[] = {
      {"d.h2", {"irq_handler_entry: irq=3 name=arch_timer"}, {irq_exit}, "a timer (arch_timer)"},
      {"X...", {"irq_handler_entry: irq=3 name=mct_comp_irq"}, {irq_exit}, "a timer (mct_comp_irq)"},
      {"d.h2", {"irq_handler_entry: irq=3 name=kgsl-3d0"}, {irq_exit}, "an interrupt (kgsl-3d0)"},
      {"d.h2", {"local_timer_entry: vector=236"}, {"local_timer_exit: vector=236"}, "a timer (local_timer)"},
      {"d.h2",
       {"irq_handler_entry: irq=3 name=IPI",
        "hrtimer_expire_entry: hrtimer=00000000c0ffee00 function=hrtimer_wakeup now=5"},
       {"hrtimer_expire_exit: hrtimer=00000000c0ffee00", irq_exit},
       "a timer (hrtimer_wakeup)"},
      {"d.s2",
       {"softirq_entry: vec=1 [action=TIMER]"},
       {"softirq_exit: vec=1 [action=TIMER]"},
       "a timer (TIMER)"},
      {"d.s2",
       {"softirq_entry: vec=3 [action=NET_RX]", "irq_handler_entry: irq=3 name=arch_timer", irq_exit},
       {"softirq_exit: vec=3 [action=NET_RX]"},
       "a soft interrupt (NET_RX)"},
      {"d.H2",
       {"softirq_entry: vec=1 [action=TIMER]"},
       {"softirq_exit: vec=1 [action=TIMER]"},
       "an interrupt"},
      {"d.s2", {}, {}, "a soft interrupt"},
  };
  for (const auto& c : cases) {
    Script s = falling_asleep(7);
    std::int64_t now = 50 * ms + 500 * us;
    for (const std::string_view entry : c.entries) s.at(now += us).log(7, entry);
    s.at(now += us).flags(std::string(c.flags)).wake(7, 5);
    for (const std::string_view exit : c.exits) s.at(now += us).log(7, exit);
    EXPECT_EQ(longest_detail(s), "woken by " + std::string(c.expected));
  }
}

TEST(WakeUps, AThreadedHandlerIsAnInterrupt) {
  Script s = falling_asleep(0);
  s.line("irq/231-fts_ts-40 (40) [001] d..2 0.031070: sched_waking: comm=t5 pid=5 prio=120 target_cpu=000");
  EXPECT_EQ(longest_detail(s), "woken by an interrupt (irq/231-fts_ts)");
}

TEST(WakeUps, ASleepLooksTimedByItsLengthAndItsCpu) {
  struct Case {
    std::string_view why, flags;
    int waker, cpu;
    std::int64_t dur;
    std::string_view expected;
  };
  constexpr Case cases[] = {
      {"as a timer does", "X...", 0, 0, 16'070, "an interrupt, likely a timer"},
      {"elsewhere", "X...", 0, 1, 16'070, "an interrupt"},
      {"at an odd time", "X...", 0, 0, 16'600, "an interrupt"},
      {"as soon as a device might", "X...", 0, 0, 2'070, "an interrupt"},
      {"hrtimers are hard", "d.s2", 0, 0, 16'070, "a soft interrupt"},
      {"under a stranger", "X...", 7, 0, 100'070, "t7 (7), or more likely by a timer"},
      {"not round enough for that", "X...", 7, 0, 16'070, "t7 (7)"},
      {"the flags say that it was the thread", "d..2", 7, 0, 100'070, "t7 (7)"},
  };
  for (const auto& c : cases) {
    Script s = falling_asleep(c.waker);
    s.at(11 * ms + c.dur * us, c.cpu).flags(std::string(c.flags)).wake(c.waker, 5);
    EXPECT_EQ(longest_detail(s), "woken by " + std::string(c.expected)) << c.why;
  }
}

TEST(WakeUps, RecordedInterruptsSettleWhoItWas) {
  const auto is_unsure = [](std::string_view irq, bool has_softirqs) {
    Script s;
    const auto interrupt = [&](std::int64_t ts) {
      s.at(ts, 1).log(0, "irq_handler_entry: irq=3 name=" + std::string(irq));
      s.at(ts + us, 1).log(0, "irq_handler_exit: irq=3 ret=handled");
      if (has_softirqs)
        s.log(0, "softirq_entry: vec=1 [action=TIMER]").log(0, "softirq_exit: vec=1 [action=TIMER]");
    };
    interrupt(1 * ms);
    s = falling_asleep(7, "S", s);
    s.at(50 * ms + 500 * us).flags("X...").wake(7, 5).switch_to(7, "R", 5).mark(5, "E|5");
    interrupt(60 * ms);
    return ask(s,
               "select unsure from why_chain where step = 0 and slice_id = (select id from slice where name "
               "= 'work')");
  };
  EXPECT_EQ(is_unsure("arch_timer", true), "0");
  EXPECT_EQ(is_unsure("arch_timer", false), "1") << "it may have been a softirq";
  EXPECT_EQ(is_unsure("virtio0", true), "1") << "x86's timer is not among these";
}

TEST(BlockedReasons, MayBeLoggedAtEitherEndOfTheWait) {
  constexpr std::string_view reason = "sched_blocked_reason: pid=5 iowait=1 caller=folio_wait_bit+0x1c/0x40";
  Script at_switch = falling_asleep(7, "D");
  at_switch.log(5, reason).at(50 * ms).wake(7, 5);
  Script at_wake_up = falling_asleep(7, "D");
  at_wake_up.at(50 * ms).wake(7, 5).log(7, reason);
  for (const Script& s : {at_switch, at_wake_up})
    EXPECT_EQ(longest_detail(s, "cause, dur, blocked_function"), "io,39000000,folio_wait_bit");
}

TEST(BlockedReasons, OneFromTheSwitchOutlivesALostWakeUp) {
  const auto cause_with = [](int explained) {
    Script s = falling_asleep(7, "D");
    s.log(5, "sched_blocked_reason: pid=" + std::to_string(explained) +
                 " iowait=1 caller=folio_wait_bit+0x1/0x2");
    s.line("# zonetrace missing: 30000000 31000000 - lost_events");
    return longest_detail(s, "cause, dur");
  };
  EXPECT_EQ(cause_with(5), "io,19000000");
  EXPECT_EQ(cause_with(8), "unknown,19000000");
}

TEST(Reclaim, IsASliceAndMarksTheTimeWithinIt) {
  Script s;
  s.at(10 * ms).switch_to(0, "R", 5).mark(5, "B|5|work");
  s.at(11 * ms).log(5, "mm_vmscan_direct_reclaim_begin: order=0 gfp_flags=GFP_HIGHUSER_MOVABLE|__GFP_CMA");
  s.at(13 * ms).switch_to(5, "D", 7).at(23 * ms).wake(7, 5).switch_to(7, "R", 5);
  s.at(24 * ms).log(5, "mm_vmscan_direct_reclaim_end: nr_reclaimed=32");
  s.log(5, "mm_compaction_begin: zone_start=0x1 migrate_pfn=0x2 free_pfn=0x3 zone_end=0x4, mode=async");
  s.at(26 * ms).log(5,
                    "mm_compaction_end: zone_start=0x1 migrate_pfn=0x2 free_pfn=0x3 zone_end=0x4, mode=async "
                    "status=success");
  s.at(27 * ms).mark(5, "E|5");
  EXPECT_EQ(ask(s, "select name, track, tid, dur from slice where kind = 'kernel'"),
            "mm_vmscan_direct_reclaim,reclaim,5,13000000; mm_compaction,reclaim,5,2000000");
  EXPECT_EQ(ask(s, "select dur / 1000000, detail from why where slice_id = 0 and dur > 0"),
            "10,woken by t7 (7), while reclaiming memory; 5,on a CPU, while reclaiming memory; 2,on a CPU");
}

TEST(Sentences, NameAThreadByItsProcessWhereThatHelps) {
  struct Case {
    std::string_view listing, expected;
  };
  constexpr Case cases[] = {
      {"7 - /system/bin/surfaceflinger\n# zonetrace task: 7 7 t7\n# zonetrace task: 7 8 t8",
       "the main thread of surfaceflinger (7)"},
      {"7 - kswapd0\n# zonetrace task: 7 7 kswapd0", "kswapd0 (7)"},
      {"8 - com.example.app\n# zonetrace task: 8 7 RenderThread\n# zonetrace task: 8 8 t8",
       "RenderThread (7) of com.example.app"},
      {"5 - com.example.app\n# zonetrace task: 5 7 RenderThread", "RenderThread (7)"},
  };
  for (const auto& c : cases) {
    Script s = falling_asleep(7, "S", Script().line("# zonetrace task: " + std::string(c.listing)));
    s.at(20 * ms, 1).switch_to(0, "R", 8).at(50 * ms).wake(7, 5);
    EXPECT_EQ(longest_detail(s), "woken by " + std::string(c.expected));
  }
}

}  // namespace
}  // namespace zonetrace::test
