#include <algorithm>
#include <random>

#include "profiler/support.hpp"
#include "runtime/profile/data.hpp"
#include "runtime/profile/folded.hpp"
#include "runtime/profiler/node.hpp"

namespace zonetrace::profiler_tests {

using profiles::CallTree;

/// 100 frames of 9 ms, one of them 30 ms longer, after 100 ms of loading.
profiles::Data game() {
  profiles::Data data{{.duration = 1'100'000'000}, {{"main"}}};
  CallTree& tree = data.threads[0].tree;
  const auto add_call = [&](CallTree::Id id, nanoseconds time) {
    tree.measures(id).merge({.calls = 1, .total = time.count()});
    tree.measures(id).spread.add_call(time.count());
  };
  const CallTree::Id load = tree.child(CallTree::root, "load_level");
  add_call(load, 100ms);
  tree.measures(load).usage = {{1, 100'000'000, 25'000'000, 4'000'000, 12, 1, 300, 0, std::nullopt}};
  const CallTree::Id frame = tree.child(CallTree::root, "frame");
  for (int i = 0; i < 100; ++i) {
    add_call(frame, i == 50 ? 39ms + 1ns : 9ms);
    add_call(tree.child(frame, "render"), 2ms);
    add_call(tree.child(frame, "physics"), i == 50 ? 37ms : 7ms);
  }
  tree.settle();
  return data;
}

TEST(Report, HotSpotsGoBySelfTime) {
  const Profile profile(game());
  const std::vector<PathStats> hot = profile.hot_spots(2);
  ASSERT_EQ(hot.size(), 2U);
  EXPECT_EQ(hot[0].path, "frame;physics");
  EXPECT_EQ(hot[1].path, "frame;render");
  EXPECT_EQ(profile.hot_spots(99).size(), 4U);
  EXPECT_TRUE(profile.hot_spots(0).empty());
}

TEST(Report, FoldedWeighsSamplesElseMilliseconds) {
  profiles::Data data = game();
  EXPECT_EQ(Profile(data).folded(), "load_level 100\nframe 1\nframe;render 200\nframe;physics 730\n");
  EXPECT_TRUE(has(Profile(data).folded(Weight::microseconds), "frame 1\nframe;render 200000\n"));
  EXPECT_TRUE(has(Profile(data).folded(Weight::nanoseconds), "frame 1\nframe;render 200000000\n"));
  data.threads[0].tree.measures(3).samples = 7;
  EXPECT_EQ(Profile(data).folded(), "frame;render 7\n");
  EXPECT_TRUE(has(Profile(data).folded(Weight::milliseconds), "frame;physics 730\n"));
}

TEST(Report, FoldedKeepsTheSharesOfTinyZones) {
  const auto profile_of = [](nanoseconds tiny) {
    Profiler p;
    p.add_span("t", "large", Steady::now(), 1900 * tiny);
    for (int i = 0; i < 100; ++i) p.add_span("t", "tiny" + std::to_string(i), Steady::now(), tiny);
    return p.snapshot();
  };
  EXPECT_TRUE(profile_of(10us).folded().starts_with("t;large 19000\nt;tiny0 10\n"));
  EXPECT_TRUE(profile_of(10ns).folded().starts_with("t;large 19000\nt;tiny0 10\n"));
  EXPECT_EQ(profile_of(10us).folded(Weight::milliseconds), "t;large 19\nt;tiny49 1\n");
}

TEST(Report, FoldedNamesSurviveFlameGraphParsers) {
  struct Case {
    std::string_view why, name, expected;
  };
  constexpr Case cases[] = {
      {"a semicolon would split the frame", "a;b", "a:b"},
      {"a last number would read as a diff", "level 2", "level_2"},
      {"so would a fraction", "gamma 2.2", "gamma_2.2"},
      {"inner spaces are safe", "load map 2b", "load map 2b"},
      {"a line break would end the record", "a\r\nb\xe2\x80\xa8", "a__b_"},
      {"outer spaces would be trimmed", " 12 ", "_12_"},
      {"the kernel's mark would be hidden", "read_[k]", "read_[k]_"},
      {"a separator", "--", "--_"},
      {"a comment", "# x", "#_x"},
      {"nothing", "", "(unnamed)"},
      {"other alphabets are safe, and stray bytes are not", "\xc3\xa9\xff", "\xc3\xa9_"},
  };
  for (const Case& c : cases) EXPECT_EQ(profiles::folded_name(c.name), c.expected) << c.why;
}

TEST(Report, WritersGiveTheTextOrSayWhyNot) {
  const Folder folder;
  const Profile profile(game());
  ASSERT_TRUE(profile.write_folded_to(folder / "out.folded"));
  EXPECT_EQ(read_file(folder / "out.folded"), profile.folded());
  const Result<void> failed = profile.write_folded_to(folder / "missing" / "out.folded");
  ASSERT_FALSE(failed);
  EXPECT_TRUE(has(failed.error().message, "out.folded"));
}

TEST(Explain, SaysWhereTheTimeLivesWhatStuttersAndWhy) {
  EXPECT_EQ(Profile(game()).explain(), R"(301 calls of 4 paths on 1 thread took 1.03 s, in a run of 1.10 s.
The most time is in frame;physics: 730 ms (71%) in 100 calls.
Then comes frame;render: 200 ms (19%) in 100 calls.
Then comes load_level: 100 ms (10%) in 1 call.
frame;physics stutters: it usually takes 7.00 ms, but its slowest call took 37.0 ms.
load_level: 71% asleep, 25% on the CPU, 4% waiting for a CPU (12 sleeps, 1 preemption, 300 page faults). Look for the I/O, lock or sleep that it waits for.

 TOTAL    SELF  SHARE  CALLS   MEDIAN      P99      MAX  ZONE
930 ms    1 ns    <1%    100  9.00 ms  9.00 ms  39.0 ms  frame
730 ms  730 ms    71%    100  7.00 ms  7.00 ms  37.0 ms    physics
200 ms  200 ms    19%    100  2.00 ms  2.00 ms  2.00 ms    render
100 ms  100 ms    10%      1   100 ms   100 ms   100 ms  load_level
)");
  EXPECT_EQ(Profile().explain(), "No zone has been entered.\n");
}

TEST(Explain, SaysHowFarToTrustSamplesAndTheClock) {
  profiles::Data data = game();
  data.run.sampling = {.ticks = 35, .busy_ticks = 28, .interval = 1'000'000, .duration = 550'000'000};
  data.run.clock = "steady_clock";
  data.run.clock_step = 1'000'000;
  data.threads[0].tree.measures(1).samples = 28;
  const std::string few = Profile(data).explain();
  EXPECT_TRUE(
      has(few, "The samples cover 50% of the run: 35 ticks, 15.7 ms apart, of which 80% found a zone open."));
  EXPECT_TRUE(has(few, "fell behind the 1.00 ms"));
  EXPECT_TRUE(has(few, "28 samples are too few to trust"));
  EXPECT_TRUE(has(few, "moves in steps of 1.00 ms"));
  data.threads[0].tree.measures(1).samples = 2500;
  EXPECT_TRUE(has(Profile(data).explain(), "With 2,500 samples, a sampled share is good to about 2 points."));
}

TEST(Explain, KeepsNamesText) {
  Profiler p;
  one_call(p, "\x1b[2Jclear");
  EXPECT_EQ(p.explain().find('\x1b'), std::string::npos);
}

TEST(Percentiles, AreRightToFourPercentThroughBothHistograms) {
  std::mt19937_64 random(7);
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<std::int64_t> exact;
    profiles::Spread spread;
    for (int i = 0; i < 200; ++i) {
      const zones::Ticks ticks = 1000 + random() % (zones::Ticks{1} << (10 + trial % 30));
      const zones::TickScale scale{0.385};
      exact.push_back(scale.duration(ticks));
      spread.add_extreme(exact.back());
      spread.add_bucket({scale.duration(zones::Histogram::middle_of(zones::Histogram::index_of(ticks))), 1});
    }
    std::sort(exact.begin(), exact.end());
    for (const int percent : {50, 90, 99}) {
      ASSERT_NEAR(
          static_cast<double>(*spread.percentile(percent)) / static_cast<double>(exact[percent * 2 - 1]), 1,
          0.04);
    }
  }
}

TEST(Percentiles, ShowTheStutterThatAnAverageHides) {
  Profiler p;
  for (int i = 0; i < 100; ++i) {
    const Zone zone(p, "frame");
    if (i % 25 == 0) spin(5ms);
  }
  const PathStats frame = path_of(p, "frame");
  EXPECT_LT(frame.p50, 1ms);
  EXPECT_GE(frame.p99, 4800us);
}

}  // namespace zonetrace::profiler_tests
