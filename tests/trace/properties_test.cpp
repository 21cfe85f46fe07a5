#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "trace/import/load.hpp"
#include "trace/model/failure.hpp"
#include "trace/support.hpp"
#include "trace/tables/tables.hpp"

namespace zonetrace::test {
namespace {

/// Plays a scheduler, one step for each number. Unless `lossy`, every line reaches the trace.
std::string simulate(const std::vector<std::uint32_t>& steps, bool lossy) {
  Script script;
  script.log(0, "tick:");
  std::array<int, 3> running{};
  std::array<bool, 6> woken{};
  std::int64_t now = 0;
  for (std::uint32_t step : steps) {
    const auto choose = [&step](std::uint32_t count) {
      return static_cast<int>(std::exchange(step, step / count) % count);
    };
    const int cpu = choose(3);
    int& current = running[static_cast<std::size_t>(cpu)];
    now += std::array{0, 1, 1000, 2000}[static_cast<std::size_t>(choose(4))];
    Script lost;
    const bool is_lost = choose(12) == 0 && lossy;
    Script& out = (is_lost ? lost : script).at(now, cpu);
    const int other = choose(6);
    const int action = choose(8);
    if (action < 3 && (other == 0 || std::count(running.begin(), running.end(), other) == 0) &&
        other != current) {
      out.switch_to(current, std::array{"S", "D", "R+", "X"}[static_cast<std::size_t>(choose(4))], other);
      current = other;
      woken[static_cast<std::size_t>(other)] = false;
    } else if (action < 4) {
      // The kernel wakes no thread twice before it has run.
      if (!std::exchange(woken[static_cast<std::size_t>(other)], true)) out.wake(current, other);
    } else {
      const std::string cookie = std::to_string(other);
      out.mark(current, std::array<std::string, 7>{"B|1|a", "B|1|b " + cookie, "E", "E|1", "S|1|x|" + cookie,
                                                   "F|1|x|" + cookie,
                                                   "C|1|n|" + cookie}[static_cast<std::size_t>(choose(7))]);
    }
    if (is_lost && choose(2) == 0) script.line("CPU:" + std::to_string(cpu) + " [LOST 1 EVENTS]");
  }
  return script;
}

std::string any_trace(bool lossy, double size = 3) {
  return simulate(*rc::gen::scale(size, rc::gen::container<std::vector<std::uint32_t>>(
                                            rc::gen::resize(100, rc::gen::arbitrary<std::uint32_t>()))),
                  lossy);
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);) lines.push_back(line + "\n");
  return lines;
}

/// Every table as text, or the refusal.
std::string tables_of(const std::string& text, bool from_file, unsigned threads, std::size_t window_size) {
  const std::string path = ::testing::TempDir() + "zonetrace-split-" + std::to_string(getpid());
  std::ofstream(path) << text;
  const auto file = std::make_shared<trace::InputFile>(path);
  std::filesystem::remove(path);
  try {
    const std::shared_ptr<const trace::Model> model = trace::load_model(
        trace::stream_of(file), from_file ? file : nullptr, {.threads = threads}, window_size);
    std::string all;
    for (const trace::TableSchema& table : trace::model_tables())
      all += *to_string(table.view(model), {Format::csv});
    return all;
  } catch (const trace::Failure& failure) {
    return failure.what();
  }
}

void assert_any_split_gives_the_same_tables(const std::string& text) {
  const auto window_size = *rc::gen::inRange<std::size_t>(1, 3000);
  RC_ASSERT(tables_of(text, *rc::gen::arbitrary<bool>(), *rc::gen::inRange(1U, 5U), window_size) ==
            tables_of(text, true, 1, text.size() + 1));
}

TEST(Properties, TheStaysOnACpuNeverOverlap) {
  EXPECT_TRUE(rc::check([] {
    RC_ASSERT(ask(any_trace(true),
                  "select * from (select ts + dur e, lead(ts) over (partition by cpu order by rowid) n "
                  "from sched) where e > n or (e not null and n is null)") == "");
  }));
}

TEST(Properties, AThreadsStatesTileItsLife) {
  EXPECT_TRUE(rc::check([] {
    const bool lossy = *rc::gen::arbitrary<bool>();
    const Trace trace = load(any_trace(lossy));
    const std::string rows =
        "(select ts + dur e, lead(ts) over (partition by utid order by rowid) n from thread_state)";
    RC_ASSERT(ask(trace, "select * from " + rows + " where e is not n" + (lossy ? " and e not null" : "")) ==
              "");
    RC_ASSERT(ask(trace,
                  "select * from thread_state s join thread t using (utid) where ts < first_ts or ts + dur > "
                  "last_ts") == "");
    if (lossy) return;
    RC_ASSERT(ask(trace,
                  "select utid from thread t where tid != 0 and cpu_dur != "
                  "(select total(dur) from thread_state s where s.utid = t.utid and state = 'Running')") ==
              "");
  }));
}

TEST(Properties, ChildrenLieInsideTheirParents) {
  EXPECT_TRUE(rc::check([] {
    const Trace trace = load(any_trace(true));
    RC_ASSERT(ask(trace,
                  "select c.id from slice c join slice p on p.id = c.parent_id where c.ts < p.ts or "
                  "c.ts + c.dur > p.ts + p.dur or c.depth != p.depth + 1 or c.utid != p.utid") == "");
    RC_ASSERT(ask(trace,
                  "select id from slice p where self_dur != dur - (select total(dur) from slice where "
                  "parent_id = p.id)") == "");
  }));
}

TEST(Properties, AnySplitGivesTheSameTables) {
  EXPECT_TRUE(rc::check([] { assert_any_split_gives_the_same_tables(any_trace(true, 8)); }));
}

TEST(Properties, AnySplitGivesTheSameTablesWhenLinesAreOutOfOrder) {
  EXPECT_TRUE(rc::check([] {
    std::vector<std::string> lines = lines_of(any_trace(true, 15));
    for (int moves = *rc::gen::inRange(1, 4); moves > 0; --moves) {
      const auto anywhere = rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, lines.size()));
      std::swap(lines[*anywhere], lines[*anywhere]);
    }
    std::string text;
    for (const std::string& line : lines) text += line;
    assert_any_split_gives_the_same_tables(text);
    RC_ASSERT(ask(text, "select * from (select ts, lag(ts) over (order by id) b from event) where ts < b") ==
              "");
  }));
}

TEST(Properties, AnySplitGivesTheSameTablesWhenBytesAreDamaged) {
  std::ostringstream example;
  example << std::ifstream(ZONETRACE_SOURCE_DIR "/examples/music-player.txt").rdbuf();
  EXPECT_TRUE(rc::check([&] {
    std::string text = example.str();
    const auto anywhere = rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size()));
    for (int i = 0; i < 150; ++i) text[*anywhere] = *rc::gen::elementOf(std::string("\n []()-:.|=>#09\xff"));
    assert_any_split_gives_the_same_tables(text.substr(0, *anywhere));
  }));
}

TEST(Properties, AFlatMapAgreesWithAnOrderedOne) {
  EXPECT_TRUE(rc::check([](const std::vector<std::pair<std::uint8_t, bool>>& operations) {
    trace::FlatMap<int> map;
    std::map<int, std::uint32_t> expected;
    std::uint32_t next_id = 0;
    for (const auto& [number, put] : operations) {
      const int key = number % 24;
      const std::uint32_t before = expected.contains(key) ? expected[key] : trace::none;
      RC_ASSERT((put ? map.put(key, next_id) : map.take(key)) == before);
      expected[key] = put ? next_id++ : trace::none;
    }
    for (const auto& [key, id] : expected) RC_ASSERT(map.find(key) == id);
  }));
}

TEST(Scale, MoreNamesThanAParserRemembersStayApart) {
  Script script;
  for (int i = 1; i <= 20'000; ++i) script.mark(i, "B|1|name " + std::to_string(i));
  EXPECT_EQ(ask(script, "select count(*) from slice where name = 'name ' || tid"), "20000");
}

TEST(Properties, TheCausesOfASliceAddUpToIt) {
  EXPECT_TRUE(rc::check([] {
    const Trace trace = load(any_trace(true, 6));
    RC_ASSERT(ask(trace,
                  "select id from slice s where coalesce(dur, -1) not in (-1, (select sum(dur) from why "
                  "where slice_id = s.id)) "
                  "or id not in (select slice_id from why)") == "");
    RC_ASSERT(ask(trace, "select * from why where dur < 0") == "");
    RC_ASSERT(
        ask(trace,
            "select * from why_chain a join why_chain b on b.slice_id = a.slice_id and b.step = a.step + 1 "
            "where b.dur > a.dur or b.tid != a.other_tid") == "");
  }));
}

}  // namespace
}  // namespace zonetrace::test
