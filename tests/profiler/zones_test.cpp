#include <cerrno>
#include <stdexcept>

#include "profiler/support.hpp"

namespace zonetrace::profiler_tests {

TEST(Zones, NestIntoPathsWithCallsTotalAndSelf) {
  Profiler p;
  const auto start = Steady::now();
  p.enter("frame");
  spin(1ms);
  for (int i = 0; i < 2; ++i) {
    p.enter("physics");
    EXPECT_EQ(p.depth(), 2U);
    spin(2ms);
    p.leave();
  }
  p.leave();
  const nanoseconds elapsed = Steady::now() - start;

  EXPECT_EQ(p.depth(), 0U);
  EXPECT_EQ(p.path_count(), 2U);
  EXPECT_EQ(calls_of(p), "frame 1\nframe;physics 2\n");
  const std::vector<PathStats> paths = p.paths();
  EXPECT_GE(paths[0].self, 1ms);
  EXPECT_LE(paths[0].total, elapsed + slack);
  EXPECT_EQ(paths[0].total, paths[0].self + paths[1].total);
  EXPECT_GE(paths[1].min, 2ms);
  EXPECT_NEAR((*paths[1].min + *paths[1].max).count(), paths[1].total.count(), 2);
  EXPECT_EQ(paths[1].name, "physics");
  EXPECT_EQ(paths[1].depth, 1U);
  EXPECT_EQ(p.paths()[0].total, paths[0].total) << "the same ticks give the same time in a later report";
}

TEST(Zones, AreKnownByContentAndCopied) {
  Profiler p;
  { ZT_ZONE_ON(p, "a name of more than eight bytes"); }
  std::string name = "a name of more than eight bytes";
  one_call(p, name);
  name.back() = 'z';
  one_call(p, name);
  name.assign(100, 'x');
  one_call(p, std::string_view("a\0b", 3));
  one_call(p, "a");
  EXPECT_EQ(calls_of(p),
            "a name of more than eight bytes 2\na name of more than eight bytez 1\na_b 1\na 1\n");
}

TEST(Zones, ThousandsOfSiblingsStayApart) {
  Profiler p;
  for (int round = 0; round < 2; ++round) {
    for (int i = 0; i < 2000; ++i) {
      const Zone parent(p, "zone" + std::to_string(i));
      one_call(p, "child");
    }
  }
  const std::vector<PathStats> paths = p.paths();
  ASSERT_EQ(paths.size(), 4000U);
  for (const PathStats& path : paths) ASSERT_EQ(path.calls, 2U) << path.path;
}

TEST(Zones, TwoProfilersOnOneThreadStayApart) {
  Profiler first;
  first.enter("first");
  for (int i = 0; i < 3; ++i) {
    Profiler second;
    one_call(second, "second");
    EXPECT_EQ(calls_of(second), "second 1\n") << "even at the address of one that is gone";
  }
  first.leave();
  EXPECT_EQ(calls_of(first), "first 1\n");
}

TEST(Zones, LeaveWithNothingOpenIsCountedAndHarmless) {
  Profiler p;
  p.leave();
  {
    const Zone zone(p, "a");
    p.leave();
    p.reset();
  }
  p.leave();
  one_call(p, "b");
  EXPECT_EQ(calls_of(p), "b 1\n");
  EXPECT_TRUE(has(p.explain(), "2 leaves found nothing open"));
}

TEST(Zones, AnExceptionClosesWhatItSkipped) {
  Profiler p;
  p.enter("main");
  try {
    const Zone zone(p, "request");
    p.enter("parse");
    throw std::runtime_error("bad request");
  } catch (const std::runtime_error&) {
    EXPECT_EQ(p.depth(), 1U);
  }
  one_call(p, "next");
  p.leave();
  EXPECT_EQ(calls_of(p), "main 1\nmain;request 1\nmain;request;parse 1\nmain;next 1\n");
  EXPECT_TRUE(has(p.explain(), "1 zone had no leave"));
}

TEST(Zones, KeepErrno) {
  Profiler p;
  {
    errno = EDOM;
    const Zone zone(p, "read", ZoneDetail::why);
    EXPECT_EQ(errno, EDOM);
    pass(1ms);
    errno = ERANGE;
  }
  EXPECT_EQ(errno, ERANGE);
}

TEST(OpenZones, AreInASnapshotWithTheirTimeSoFar) {
  Profiler p;
  p.enter("main");
  one_call(p, "done");
  spin(2ms);
  const PathStats open = path_of(p, "main");
  EXPECT_EQ(open.open_calls, 1U);
  EXPECT_GE(open.self, 2ms);
  EXPECT_FALSE(open.max);
  p.leave();
  const PathStats closed = path_of(p, "main");
  EXPECT_EQ(closed.calls, 1U);
  EXPECT_EQ(closed.open_calls, 0U);
  EXPECT_GE(closed.total + slack, open.total);
}

TEST(Reset, KeepsOpenZonesAndRestartsTheirTime) {
  Profiler p;
  one_call(p, "old");
  for (int i = 0; i < 3; ++i) one_call(p, "main");
  p.enter("main");
  one_call(p, "old");
  pass(20ms);
  const auto start = Steady::now();
  p.reset();
  spin(1ms);
  EXPECT_EQ(calls_of(p), "main 1\n") << "before the thread has noticed";
  EXPECT_GE(path_of(p, "main").total, 1ms);
  EXPECT_EQ(p.depth(), 1U);
  one_call(p, "new");
  p.leave();
  const nanoseconds elapsed = Steady::now() - start;
  EXPECT_EQ(calls_of(p), "main 1\nmain;new 1\n");
  EXPECT_GE(path_of(p, "main").total, 1ms);
  EXPECT_LE(path_of(p, "main").total, elapsed + slack);
}

TEST(Reset, FreesThePathCapAndCanChangeIt) {
  Profiler p({.max_paths = 1});
  one_call(p, "a");
  p.reset();
  EXPECT_EQ(p.path_count(), 0U);
  for (const char* name : {"b", "c"}) one_call(p, name);
  EXPECT_EQ(calls_of(p), "b 1\n_overflow 1\n");
  p.enter("d");
  p.reset({.max_paths = 2, .percentiles = false});
  p.leave();
  for (const char* name : {"b", "c", "d"}) one_call(p, name);
  EXPECT_EQ(calls_of(p), "_overflow 2\nb 1\nc 1\n");
  EXPECT_TRUE(path_of(p, "b").max);
  EXPECT_FALSE(path_of(p, "b").p50);
}

TEST(Overflow, PastThePathCapKeepsKnownPathsAndCountsTimeOnce) {
  Profiler p({.max_paths = 2});
  const auto start = Steady::now();
  p.enter("frame");
  one_call(p, "known");
  {
    const Zone outer(p, "new");
    const Zone inner(p, "newer");
    EXPECT_EQ(p.depth(), 3U);
    spin(2ms);
  }
  one_call(p, "known");
  p.leave();
  const nanoseconds elapsed = Steady::now() - start;
  EXPECT_EQ(calls_of(p), "frame 1\nframe;known 2\nframe;_overflow 2\n");
  EXPECT_GE(path_of(p, "frame;_overflow").self, 2ms);
  EXPECT_LE(path_of(p, "frame").total, elapsed + slack);
  expect_totals_add_up(p.snapshot());
  EXPECT_TRUE(has(p.explain(), "went to _overflow, most under frame. Raise max_paths,"));
}

TEST(Overflow, PastTheDepthCapClosesNoAncestorEarly) {
  Profiler p({.max_depth = 2});
  for (int i = 0; i < 10'000; ++i) p.enter("r");
  EXPECT_EQ(p.depth(), 10'000U);
  for (int i = 1; i < 10'000; ++i) p.leave();
  one_call(p, "after");
  p.leave();
  EXPECT_EQ(calls_of(p), "r 1\nr;r 1\nr;r;_overflow 9998\nr;after 1\n");
  expect_totals_add_up(p.snapshot());
  EXPECT_TRUE(has(p.explain(), "Raise max_depth"));
}

TEST(Switch, MayFlipWhileZonesAreOpen) {
  Profiler p;
  p.enter("on");
  p.set_mode(ZoneMode::off);
  p.enter("off");
  {
    const Zone unseen(p, "unseen");
    p.set_mode(ZoneMode::timed);
    one_call(p, "inner");
  }
  p.leave();
  one_call(p, "inner");
  p.set_mode(ZoneMode::off);
  p.leave();
  EXPECT_EQ(p.depth(), 0U);
  EXPECT_EQ(calls_of(p), "on 1\non;inner 2\n");
  EXPECT_EQ(path_of(p, "on").open_calls, 0U);
}

template <class T>
struct World {
  static const char* step(int depth) {
    ZT_FUNCTION();
    return depth > 1 ? step(depth - 1) : "";
  }
};

TEST(Macros, UseTheDefaultProfiler) {
  fresh_default();
  {
    ZT_ZONE("frame");
    ZT_ZONE_DYNAMIC("level" + std::to_string(2));
    ZT_ZONE_WHY("load");
  }
  profiler().set_mode(ZoneMode::off);
  { ZT_ZONE("unseen"); }
  EXPECT_EQ(calls_of(profiler()), "frame 1\nframe;level2 1\nframe;level2;load 1\n");
  EXPECT_TRUE(path_of(profiler(), "frame;level2;load").causes);

  fresh_default();
  World<int>::step(2);
  const std::vector<PathStats> paths = profiler().paths();
  ASSERT_EQ(paths.size(), 2U);
  EXPECT_TRUE(paths[1].name.starts_with("zonetrace::profiler_tests::World<")) << paths[1].name;
  EXPECT_TRUE(paths[1].name.ends_with(">::step")) << paths[1].name;
}

TEST(Macros, NameAFunctionWithoutItsTypes) {
  struct Case {
    std::string_view signature, bare, expected;
  };
  constexpr Case cases[] = {
      {"int main()", "main", "main"},
      {"const char *Game::name() const", "name", "Game::name"},
      {"Game::~Game()", "~Game", "Game::~Game"},
      {"void Map<K, V>::put(K) [with K = int]", "put", "Map<K, V>::put"},
      {"void (anonymous namespace)::tick()", "tick", "(anonymous namespace)::tick"},
      {"bool Key::operator<(Key) const", "operator<", "Key::operator<"},
      {"main()::<lambda()>", "operator()", "main()::<lambda()>"},
  };
  for (const Case& c : cases) EXPECT_EQ(detail::qualified_name(c.signature, c.bare), c.expected);
}

TEST(Zones, AScopedZonePastTheCapClosesWhatWasLeftOpenInIt) {
  Profiler p({.max_paths = 2});
  for (const char* name : {"a", "b"}) {
    const Zone zone(p, name);
  }
  {
    const Zone outer(p, "past the cap");
    { const Zone inner(p, "inner"); }
    EXPECT_EQ(p.depth(), 1U);
    p.enter("never left");
  }
  EXPECT_EQ(p.depth(), 0U);
}

TEST(Zones, SpansPastTheCapKeepTheirTimeWithOrWithoutTheirParents) {
  Profiler p({.max_paths = 2});
  for (const char* path : {"f1;draw", "f2;draw", "f3;draw", "f3", "f4;draw"})
    p.add_span("GPU", path, Steady::now(), 10ms);
  EXPECT_EQ(p.paths().front().total, 40ms);
}

TEST(Zones, NoFoldedNameReadsAsAPromptOrAComment) {
  Profiler p;
  for (const char* name : {"## x", "$", "$ y"}) {
    const Zone zone(p, name);
  }
  EXPECT_EQ(p.folded(Weight::calls), "##_x 1\n$_ 1\n$_y 1\n");
}

}  // namespace zonetrace::profiler_tests
