#include "runtime/cpu/class_rule.hpp"

#include <gtest/gtest.h>

#include "cpu/machines.hpp"
#include "runtime/cpu/core_facts_text.hpp"

namespace zonetrace::cpu::test {
namespace {

CoreFacts arm_core(std::optional<std::uint32_t> midr, std::optional<std::int64_t> mhz = {},
                   std::optional<int> capacity = {}) {
  CoreFacts core{.midr = midr, .capacity = capacity};
  if (mhz) core.max_khz = *mhz * 1000;
  return core;
}

CoreFacts x86_core(std::optional<int> rank, std::int64_t mhz) {
  return {.x86 = true, .rank = rank, .max_khz = mhz * 1000};
}

TEST(ClassRule, SortsCores) {
  struct Case {
    const char* why;
    std::vector<CoreFacts> cores;
    const char* classes;
    const char* evidence;
  };
  const char* both = "core design and maximum clock";
  const std::vector<Case> cases = {
      {"three designs",
       {arm_core(a55, 1800), arm_core(a78, 2400), arm_core(x1, 2800)},
       "efficiency performance prime",
       both},
      {"two tiers have no prime", {arm_core(a55, 1800), arm_core(x1, 2800)}, "efficiency performance", both},
      {"four tiers have two of performance",
       {arm_core(a55, 1800), arm_core(a78, 2000), arm_core(a78, 2500), arm_core(x1, 2800)},
       "efficiency performance performance prime",
       both},
      {"the design beats the clock",
       {arm_core(a53, 1992), arm_core(a73, 1908)},
       "efficiency performance",
       both},
      {"a prime core may differ only in clock",
       {arm_core(a55, 1800), arm_core(a76, 2419), arm_core(a76, 2842)},
       "efficiency performance prime",
       both},
      {"8% is no step", {arm_core(a53, 1000), arm_core(a53, 1080)}, "- -", both},
      {"more than 8% is", {arm_core(a53, 1081), arm_core(a53, 1000)}, "performance efficiency", both},
      {"boost bins of one big design", {arm_core(oryon, 3802), arm_core(oryon, 4301)}, "- -", both},
      {"one big design, over 20% apart",
       {arm_core(oryon, 3530), arm_core(oryon, 4320)},
       "efficiency performance",
       both},
      {"designs alone will do",
       {arm_core(x1), arm_core(a55), arm_core(a78)},
       "prime efficiency performance",
       "core design"},
      {"an unknown design cannot be ranked among known ones",
       {arm_core(a55, 1800), arm_core(future_core, 3000), arm_core(a78, 2400)},
       "efficiency prime performance",
       "maximum clock"},
      {"capacity beats the clock",
       {arm_core({}, 2000, 300), arm_core({}, 2000, 1024)},
       "efficiency performance",
       "cpu_capacity"},
      {"equal capacities are the kernel's default",
       {arm_core({}, 1400, 1024), arm_core({}, 2000, 1024)},
       "efficiency performance",
       "maximum clock"},
      {"a capacity that one core lacks is not used",
       {arm_core({}, 2000, 300), arm_core({}, 2000, 1024), arm_core({}, 2000)},
       "- - -",
       "maximum clock"},
      {"an offline core takes its design's tier",
       {arm_core(a55, 1800), arm_core(a76, 2400), arm_core(a76)},
       "efficiency performance performance",
       both},
      {"unless the design has two",
       {arm_core(a55, 1800), arm_core(a76, 2000), arm_core(a76, 2800), arm_core(a76)},
       "efficiency performance prime -",
       both},
      {"favoured x86 cores are no class",
       {x86_core(1, 4000), x86_core(1, 5800), x86_core(0, 3900)},
       "performance performance efficiency",
       "core type"},
      {"x86 clocks are never used", {x86_core({}, 3000), x86_core({}, 5000)}, "- -", ""},
      {"nothing known", {arm_core({}), arm_core({})}, "- -", ""},
      {"no cores", {}, "", ""},
  };
  for (const Case& c : cases) {
    const Classification result = classify(c.cores);
    std::string classes;
    for (const Verdict& verdict : result.verdicts)
      classes.append(classes.empty() ? "" : " ") += shown(verdict.core_class);
    EXPECT_EQ(classes, c.classes) << c.why;
    EXPECT_EQ(result.evidence, c.evidence) << c.why;
  }
}

TEST(ClassRule, SaysItsEvidenceAndItsDoubt) {
  std::vector<CoreFacts> cores = {arm_core(a55, 1803), arm_core(x1, 2802)};
  EXPECT_EQ(classify(cores).verdicts[0].reason, "little design, maximum clock 1.80 GHz: tier 1 of 2");
  cores.push_back({.cpu = 7});
  const Classification doubtful = classify(cores);
  EXPECT_EQ(doubtful.verdicts[1].reason,
            "very big design, maximum clock 2.80 GHz: tier 2 of 2; CPU 7 could not be compared");
  EXPECT_EQ(doubtful.verdicts[2].reason, "too little is known of this core");
}

TEST(CoreFactsText, KeepsItsStoredForm) {
  const CoreFacts facts{3, true, 1, 0x411fd050, 160, 1803000, 2};
  const std::string line =
      "# zonetrace cpu: cpu=3 arch=x86 cluster=2 rank=1 capacity=160 max_khz=1803000 midr=0x411fd050\n";
  EXPECT_EQ(format_core_facts(facts), line);
  EXPECT_EQ(parse_core_facts(core_facts_fields(line).value_or("")), facts);
}

TEST(CoreFactsText, PassesOverNewKeysAndRefusesBadValues) {
  EXPECT_EQ(parse_core_facts("colour=blue  CPU=2\r"), CoreFacts{.cpu = 2});
  for (const char* bad :
       {"", "capacity=5", "cpu=8192", "cpu=-1", "cpu=0 max_khz=fast", "cpu=0 max_khz=0", "cpu"}) {
    EXPECT_FALSE(parse_core_facts(bad)) << bad;
  }
  EXPECT_FALSE(core_facts_fields("# tracer: nop"));
}

TEST(CpuLists, AreReadAndWritten) {
  EXPECT_EQ(parse_cpu_list("8,0-2\n"), (CpuList{0, 1, 2, 8}));
  EXPECT_EQ(parse_cpu_list("4 5 6 \r\n"), (CpuList{4, 5, 6}));
  EXPECT_EQ(format_cpu_list(CpuList{0, 1, 2, 5, 7, 8}), "0-2,5,7-8");
  for (const char* bad :
       {"3-1", "0-", "-1", "0-8192", "0-99999999999999999999", "a", "0,,1", "0-8191,0-8191"}) {
    EXPECT_FALSE(parse_cpu_list(bad)) << bad;
  }
}

}  // namespace
}  // namespace zonetrace::cpu::test
