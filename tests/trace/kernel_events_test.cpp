#include <gtest/gtest.h>

#include "support.hpp"
#include "trace/kernel/event_text.hpp"

namespace zonetrace::test {
namespace {

namespace kernel = trace::kernel;

std::vector<kernel::EventType> all_types() {
  std::vector<kernel::EventType> types;
  for (std::uint32_t number = 1; number < 1000; ++number) {
    for (const auto* type = &kernel::type_numbered(number); type != nullptr; type = type->namesake) {
      if (type->number == number) types.push_back(*type);
    }
  }
  return types;
}

TEST(KernelEvents, EachDeclarationReadsBackWhatItPrintsAndHasAMeaningForIt) {
  trace::StringPool strings;
  kernel::Names names(strings);
  ASSERT_GT(all_types().size(), 500U);
  for (const kernel::EventType& type : all_types()) {
    if (type.name == "tracing_mark_write" || type.is_text()) continue;
    kernel::Values written;
    for (const kernel::EventField& field : type.fields) {
      // A misspelt type would be taken for a list of one name.
      EXPECT_NE(field.value_names.size(), 1U) << type.name;
      const bool is_word = field.type == kernel::FieldType::str || field.type == kernel::FieldType::symbol;
      written.push_back(is_word ? kernel::Value{.text = "word"} : field.value_of(1));
    }
    std::string text;
    print(type, written, text);
    kernel::Values read;
    ASSERT_TRUE(match_text(type, text, read)) << type.name << ": " << text;
    for (std::size_t i = 0; i < read.size(); ++i) {
      if (type.fields[i].type == kernel::FieldType::task_state) continue;
      EXPECT_EQ(read[i].number, written[i].number) << type.name << ": " << text;
    }
    EXPECT_TRUE(type.meaning == nullptr || type.meaning(names, read).has_value()) << type.name;
  }
}

TEST(KernelEvents, ArgReadsANumberByItsType) {
  struct Case {
    std::string_view why, event, key, expected;
  };
  constexpr Case cases[] = {
      {"a declared unit", "rss_stat: mm_id=1 curr=1 member=0 size=90038272B", "size", "90038272,integer"},
      {"a member by its number", "rss_stat: mm_id=1 curr=1 member=2 size=8B", "member", "2,integer"},
      {"and by its name", "rss_stat: mm_id=1 curr=1 type=MM_SWAPENTS size=8B", "member", "2,integer"},
      {"which stays", "rss_stat: mm_id=1 curr=1 type=MM_SWAPENTS size=8B", "type", "MM_SWAPENTS,text"},
      {"a driver's unit", "gpu_frequency: gpu_freq=680000Khz gpu_id=0", "gpu_freq", "680000,integer"},
      {"a unit in brackets", "sched_stat_runtime: comm=a pid=5 runtime=4479833 [ns] vruntime=1 [ns]",
       "runtime", "4479833,integer"},
      {"an undeclared field", "mark_victim: pid=5 total-vm=8kB anon=120kB", "anon", "120,integer"},
      {"bare hex", "signal_deliver: sig=9 errno=0 code=0 sa_flags=14000000", "sa_flags", "335544320,integer"},
      {"the kernel's flags", "task_newtask: pid=6 comm=a clone_flags=3d0f00 oom_score_adj=0", "clone_flags",
       "4001536,integer"},
      {"the same from Perfetto's converter", "task_newtask: pid=6 comm=a clone_flags=4001536 oom_score_adj=0",
       "clone_flags", "4001536,integer"},
      {"a name is no quantity", "oom_score_adj_update: pid=5 comm=10ms oom_score_adj=0", "comm", "10ms,text"},
      {"nor is a user's text", "tracing_mark_write: B|5|wait for=5ms", "for", "5ms,text"},
      {"this may be hex", "vendor: reg=10B", "reg", "10B,text"},
      {"too large for an integer", "kfree: call_site=18446744073709551615 ptr=0", "call_site",
       "18446744073709551615,text"},
  };
  for (const auto& c : cases) {
    const Trace trace = load(Script().log(5, c.event));
    EXPECT_EQ(rows_of(trace.query("select arg(0, ?1), typeof(arg(0, ?1))", {c.key})), c.expected) << c.why;
  }
}

TEST(KernelEvents, PayloadsThatDifferInOneNumberEachKeepTheirOwn) {
  Script s;
  for (const std::string size : {"4096B", "8192B", "-4096B", "0B", "0x10B", "1234567890123456789B", "12"})
    s.log(5, "rss_stat: mm_id=1 curr=1 member=1 size=" + size, 5);
  EXPECT_EQ(ask(s, "select value from counter"), "4096; 8192; 0; 267; 1234567890123456789; 12");
}

TEST(KernelEvents, ACounterHasTheUnitOfItsEvent) {
  Script s;
  s.log(5, "rss_stat: member=2 size=4096B", 5)
      .log(5, "thermal_temperature: thermal_zone=soc id=0 temp_prev=1 temp=2");
  s.mark(5, "C|5|Battery Temperature|30");
  EXPECT_EQ(ask(s, "select name, unit from counter"),
            "mem.swap,bytes; soc Temperature,m°C; Battery Temperature,NULL");
}

}  // namespace
}  // namespace zonetrace::test
