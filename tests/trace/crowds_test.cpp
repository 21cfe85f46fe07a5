#include <gtest/gtest.h>

#include "trace/support.hpp"

// The short cuts that keep `why` linear on crowded traces give the same answers as the long way.
namespace zonetrace::test {
namespace {

TEST(Crowds, DeepAndOverlappingSlicesAreExplainedAsEachIsAlone) {
  constexpr int depth = 80;
  Script s;
  std::int64_t now = 0;
  const auto lose_the_cpu = [&](int turn) {
    s.at(now += 1000 + turn % 7).switch_to(1, "R", 2 + turn % 3);
    s.log(2 + turn % 3, "cpu_frequency: state=" + std::to_string(1'000'000 * (1 + turn % 2)) + " cpu_id=0");
    s.at(now += 1000 + turn % 5).switch_to(2 + turn % 3, "S", 1);
    s.at(now += 100);
  };
  s.switch_to(0, "R", 1);
  for (int i = 0; i < depth; ++i) {
    s.mark(1, i % 2 == 0 ? "B|1|even" : "B|1|odd").mark(1, "S|1|job|" + std::to_string(i));
    lose_the_cpu(i);
  }
  for (int i = 0; i < depth; ++i) {
    s.mark(1, "E").mark(1, "F|1|job|" + std::to_string(i));
    lose_the_cpu(i);
  }
  const Trace trace = load(s);
  auto sql = trace.sql();
  for (std::uint64_t id = 0; id < 2 * depth; ++id) {
    ASSERT_EQ(rows_of(sql->query("select * from why where slice_id = ?", {id})),
              rows_of(trace.why({.slices = {id}})))
        << id;
  }
}

TEST(Crowds, TheChainsOfThousandsOfOverlappingSlicesAreRefusedButEachCanBeHad) {
  Script s;
  for (int i = 0; i < 7000; ++i) s.at(i * 1000).mark(1, "B|1|never ends");
  const Trace trace = load(s);
  EXPECT_TRUE(ask(trace, "select count(*) from why_chain").ends_with("pick fewer"));
  EXPECT_EQ(ask(trace, "select dur from why_chain where slice_id = 0"), "6999000");
}

TEST(Crowds, EachHolderOfACrowdedCpuCountsAsOverlap) {
  Script s;
  s.switch_to(0, "R", 1);
  for (int i = 0; i < 5000; ++i) s.mark(1, "B|1|never ends");
  s.switch_to(1, "R", 2);
  for (int i = 1; i <= 5000; ++i) s.at(i * 1000).switch_to(3 - i % 2, "S", 2 + i % 2);
  EXPECT_TRUE(ask(s, "select count(*) from why_chain").ends_with("pick fewer"));
}

TEST(Crowds, AWaitBehindManyThreadsNamesEachOfThem) {
  Script s;
  s.switch_to(0, "R", 1).mark(1, "B|1|work");
  int running = 1;
  for (int tid = 10; tid < 50; ++tid) s.at(tid * 1000).switch_to(std::exchange(running, tid), "R", tid);
  s.at(50'000).switch_to(running, "S", 1).mark(1, "E");
  const Trace trace = load(s);
  EXPECT_EQ(ask(trace,
                "select count(*), min(other_tid), max(other_tid), min(dur), max(dur), min(in_slice) from why "
                "where cause = 'waiting_for_cpu'"),
            "40,10,49,1000,1000,work");
  EXPECT_EQ(
      rows_of(trace.why({{.threads = {"1"}, .from = "20400ns", .to = "22100ns"}}), {"other_tid", "dur"}),
      "21,1000; 20,600; 22,100");
}

}  // namespace
}  // namespace zonetrace::test
