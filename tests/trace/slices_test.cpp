#include <gtest/gtest.h>

#include "trace/support.hpp"

namespace zonetrace::test {
namespace {

TEST(Slices, NestOnTheirOwnThread) {
  Script s;
  s.at(1)
      .mark(5, "E")
      .mark(5, "B|5|frame 12")
      .at(2)
      .mark(5, "B|5|a|b")
      .mark(6, "E|5")
      .at(3)
      .mark(5, "I|5|now");
  s.at(5).mark(5, "E|5").at(9).mark(5, "E").mark(6, "B|5|open");
  const Trace trace = load(s);
  EXPECT_EQ(ask(trace, "select name, base_name, kind, dur, self_dur, depth, parent_id, tid from slice"),
            "frame 12,frame,thread,8,5,0,NULL,5; a|b,a|b,thread,3,3,1,0,5; now,now,instant,0,0,0,NULL,5; "
            "open,open,thread,NULL,NULL,0,NULL,6");
  EXPECT_EQ(diagnosed(trace, "unmatched_ends"), 2);
  EXPECT_EQ(diagnosed(trace, "unfinished_slices"), 1);
}

TEST(Slices, EveryWriterOfMarkersIsUnderstood) {
  for (const char* begin : {"0: B|5|draw", "0: B|5|draw|0", "print: tracing_mark_write: B|5|draw",
                            "print:   0xffff00000819ff24s: B|5|draw", "0xffff00000819ff24: B|5|draw",
                            "print: ip=0xffff0000 buf=B|5|draw"}) {
    EXPECT_EQ(ask(Script().log(5, begin).at(4).log(5, "0: E|5||0"), "select name, dur from slice"), "draw,4")
        << begin;
  }
}

TEST(Slices, AsyncOnesPairByTheirWholeKey) {
  Script s;
  s.at(1)
      .mark(5, "S|5|get|x|1")
      .at(2)
      .mark(5, "S|5|get|x|2")
      .mark(7, "S|7|get|x|1")
      .at(4)
      .mark(6, "F|5|get|x|1");
  s.at(5).mark(5, "S|5|get|x|1").at(6).mark(5, "F|5|get|x|1").mark(5, "F|5|get|x|9");
  const Trace trace = load(s);
  EXPECT_EQ(ask(trace, "select name, dur, pid, utid from slice"),
            "get|x,3,5,NULL; get|x,NULL,5,NULL; get|x,NULL,7,NULL; get|x,1,5,NULL");
  EXPECT_EQ(diagnosed(trace, "unmatched_ends"), 1);
}

TEST(Slices, OnATrackTheyPairByTheTrack) {
  Script s;
  s.at(1)
      .mark(5, "G|5|net|a|1")
      .mark(5, "G|5|disk|b|1")
      .at(3)
      .mark(5, "H|5|disk|1")
      .at(4)
      .mark(5, "H|5|net|a|1")
      .mark(5, "N|5|net|c|d");
  EXPECT_EQ(ask(s, "select name, track, kind, dur, pid from slice"),
            "a,net,async,3,5; b,disk,async,2,5; c|d,net,instant,0,5");
}

TEST(Slices, OpenHarmonysLevelsAreNoPartOfAName) {
  Script s;
  s.at(1)
      .mark(5, "B|5|H:draw|M62|k=v")
      .mark(5, "S|5|H:load|7|M62|net")
      .mark(5, "S|5|H:old 8")
      .mark(5, "C|5|H:n|3|M62|1");
  s.at(2).mark(5, "E|5|M62").mark(5, "F|5|H:load|7|M62").mark(5, "F|5|H:old 8").mark(5, "C|5|H:n 4");
  const Trace trace = load(s);
  EXPECT_EQ(ask(trace, "select name, dur from slice"), "H:draw,1; H:load,1; H:old,1");
  EXPECT_EQ(ask(trace, "select name, value from counter"), "H:n,3; H:n,4");
}

TEST(Counters, StayExact) {
  const std::pair<const char*, const char*> cases[] = {
      {"C|5|a|9223372036854775807", "a,9223372036854775807"},
      {"C|5|a|-9223372036854775808", "a,-9223372036854775808"},
      {"C|5|a|b|12", "a|b,12"},
      {"C|5|a|3|category", "a,3"},
      {"C|5|a|0.25", "a,0.250000"},
      {"C|5|a|2.0", "a,2"},
  };
  for (const auto& [marker, expected] : cases) {
    EXPECT_EQ(ask(Script().mark(5, marker), "select name, value from counter"), expected) << marker;
  }
  Script clocks;
  clocks.log(5, "clock_set_rate: bus state=200 cpu_id=3").log(5, "gpu_frequency: state=434 gpu_id=0");
  EXPECT_EQ(ask(clocks, "select name, value, cpu from counter"), "bus Frequency,200,NULL; gpufreq,434,NULL");
}

TEST(KernelSlices, InterruptsBelongToACpuAndWorkToAThread) {
  Script s;
  s.at(1, 2)
      .mark(5, "B|5|outer")
      .log(5, "softirq_entry: vec=3 [action=NET_RX]")
      .at(2, 2)
      .log(5, "irq_handler_entry: irq=9 name=eth 0");
  s.at(3, 2)
      .log(5, "irq_handler_exit: irq=9 ret=handled")
      .at(5, 2)
      .log(5, "softirq_exit: vec=3 [action=NET_RX]");
  s.log(5, "workqueue_execute_start: work struct (ptrval): function flush [ext4]").at(9, 3);
  s.log(5, "workqueue_execute_end: work struct (ptrval)").mark(5, "E");
  EXPECT_EQ(ask(s, "select name, kind, track, cpu, tid, dur, self_dur from slice"),
            "outer,thread,NULL,NULL,5,8,8; NET_RX,kernel,softirq,2,NULL,4,4; eth 0,kernel,irq,2,NULL,1,1; "
            "flush,kernel,workqueue,NULL,5,4,4");
}

std::string binder(int id, int to, int reply, const char* flags = "0x10") {
  return "binder_transaction: transaction=" + std::to_string(id) +
         " dest_node=1 dest_proc=" + std::to_string(to) + " dest_thread=0 reply=" + std::to_string(reply) +
         " flags=" + flags + " code=0x1";
}
std::string received(int id) { return "binder_transaction_received: transaction=" + std::to_string(id); }

TEST(KernelSlices, ABinderCallFlowsToItsHandling) {
  Script s;
  s.at(1)
      .log(5, binder(70, 8, 0))
      .at(2)
      .log(9, received(70))
      .at(5)
      .log(9, binder(71, 5, 1))
      .at(7)
      .log(5, received(71));
  s.at(8).log(5, binder(72, 8, 0, "0x11")).at(9).log(9, received(72));
  const Trace trace = load(s);
  EXPECT_EQ(
      ask(trace, "select name, tid, pid, dur from slice"),
      "binder transaction,5,5,6; binder reply,9,8,3; binder transaction async,5,5,0; binder async rcv,9,8,0");
  EXPECT_EQ(ask(trace, "select * from flow"), "0,1; 2,3");
}

TEST(KernelSlices, AFailedBinderCallDoesNotTakeTheNextReply) {
  Script s;
  s.at(1)
      .log(5, binder(70, 8, 0))
      .at(4)
      .log(5, binder(71, 8, 0))
      .log(9, received(71))
      .log(9, binder(72, 5, 1));
  EXPECT_EQ(ask(s.at(6).log(5, received(72)), "select dur, depth from slice where tid = 5"), "NULL,0; 2,0");
}

TEST(BaseName, DropsIdsAndKeepsWords) {
  const std::pair<const char*, const char*> cases[] = {
      {"Choreographer#doFrame 191185", "Choreographer#doFrame"},
      {"launchingActivity#28", "launchingActivity"},
      {"HWC fence 50 has signaled", "HWC fence has signaled"},
      {"commit -1 vsyncIn 16.34ms", "commit vsyncIn"},
      {"token=BinderProxy@f5595e5 0xc97747d", "token=BinderProxy"},
      {"h264 hwuiTask0", "h264 hwuiTask0"},
      {"2048", "2048"},
  };
  for (const auto& [name, expected] : cases) {
    EXPECT_EQ(ask(Script().mark(5, std::string("B|5|") + name), "select base_name from slice"), expected);
  }
}

TEST(Slices, ABeginWithNoNameStillTakesItsEnd) {
  EXPECT_EQ(ask(Script().mark(5, "B|5|outer").mark(5, "B|5").at(1).mark(5, "E").at(9).mark(5, "E"),
                "select name, dur from slice"),
            "outer,9; ,1");
}

}  // namespace
}  // namespace zonetrace::test
