// The checks that a person who adds a GPU to the tables needs.
#include <gtest/gtest.h>

#include <set>

#include "runtime/counters/formula.hpp"
#include "runtime/counters/gpu/table.hpp"
#include "runtime/counters/names.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::counters::test {
namespace {

gpu::Model model_of(std::string_view table, std::string_view id) {
  return gpu::read_model(table, id, [](std::string_view a, std::string_view b) { return a == b; });
}

void check_model(const gpu::Model& model) {
  EXPECT_EQ(model.bad_lines, std::vector<std::string_view>());
  std::set<std::string> names;
  std::set<std::pair<std::uint32_t, std::uint32_t>> places;
  for (const gpu::Model::Counter& counter : model.counters) {
    const std::string name = std::string(counter.prefix).append(counter.name);
    EXPECT_TRUE(names.insert(name).second) << name << " is there twice";
    EXPECT_TRUE(places.emplace(counter.block, counter.index).second) << name << " has another's place";
    EXPECT_EQ(canonical_name("mali." + name)->counter, "mali." + name) << "it could not be typed";
  }
  names.insert({"elapsed_ns", "top_hz", "cores", "slices", "bus_bytes"});
  for (const gpu::Model::Metric& metric : model.metrics) {
    EXPECT_NE(find_portable(metric.name), nullptr) << metric.name;
    EXPECT_TRUE(Formula::parse(model.metric(metric.name).formula, [&](std::string_view word) {
      EXPECT_TRUE(names.contains(std::string(word))) << metric.name << " needs " << word;
      return Formula::Step();
    })) << metric.name;
  }
}

TEST(GpuTables, EveryGpuHasSoundLinesAndFormulas) {
  for (const std::string_view table : {gpu::adreno_table, gpu::mali_table}) {
    std::set<std::string_view> families;
    for (std::string_view rest = table; !rest.empty();) {
      std::string_view line = cpu::take_line(rest);
      if (cpu::take_word(line) != "gpu") continue;
      const std::string_view id = cpu::take_word(line);
      SCOPED_TRACE(id);
      if (families.insert(cpu::take_word(line)).second) check_model(model_of(table, id));
    }
    EXPECT_GT(families.size(), 3U);
  }
}

TEST(GpuTables, TakeOtherLineEndsAndNameWhatTheyCannotRead) {
  const gpu::Model model = model_of(
      "gpu 1 new One\r\nblock fe 0 front\r\n\r\n[old]\r\nfe 4 A\r\n[new]\r\nfe 5 B 2\r\nfe x C\r\n", "1");
  ASSERT_EQ(model.counters.size(), 1U);
  EXPECT_EQ(model.find("B")->shift, 2U);
  EXPECT_EQ(model.bad_lines, std::vector<std::string_view>{"fe x C"});
}

TEST(Formulas, FollowTheUsualOrderAndRefuseTheRest) {
  const auto parsed = [](const char* text) {
    return Formula::parse(text, [](auto) { return Formula::Step{.value = 6}; });
  };
  for (const auto& [text, value] : {std::pair("1 + 2 * x", 13), std::pair("(1+2)*x", 18),
                                    std::pair("x - 2 - 1", 3), std::pair("36 / x / 2", 3)})
    EXPECT_EQ(parsed(text)->evaluate([](auto) { return 0.0; }), value) << text;
  for (const char* text : {"", "1 +", "(1", "1)", "1 2", "* 2", "()", "1+(1+(1+(1+(1+(1+(1+(1+1)))))))"})
    EXPECT_FALSE(parsed(text)) << text;
}

TEST(CounterNames, AreTakenAsPeopleTypeThem) {
  for (const auto& [typed, name] :
       {std::pair(" CPU.Cycles@Prime\r", "cpu.cycles@prime"), std::pair("LLC-load-misses", "cpu.llc_misses"),
        std::pair("cpu-clock", "cpu.time"), std::pair("duration_time", "wall.time"),
        std::pair("r01B", "pmu.0x1b"), std::pair("Mali.gpu_active", "mali.GPU_ACTIVE")})
    EXPECT_EQ(canonical_name(typed)->text(), name);
  for (const auto& [typed, words] :
       {std::pair("cpu.instrs", "did you mean cpu.instructions?"), std::pair("", "no counter ''"),
        std::pair("gpu.busy@prime", "only a CPU counter"), std::pair("cycles:u", "--user-only"),
        std::pair("cycles@big", "@efficiency"), std::pair("\x1b[2J", "'\\x1b[2J'")})
    EXPECT_TRUE(cpu::contains(canonical_name(typed).error().message, words)) << words;
  EXPECT_EQ(split_names(" {a, b},,c\r\n"), (std::vector<std::string>{"a", "b", "c"}));
}

}  // namespace
}  // namespace zonetrace::counters::test
