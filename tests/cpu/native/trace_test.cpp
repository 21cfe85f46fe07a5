#include "zonetrace/trace.hpp"

#include <gtest/gtest.h>

#include "cpu/machines.hpp"
#include "runtime/cpu/core_facts_text.hpp"

namespace zonetrace::cpu::test {
namespace {

/// CPU 0 is seen at a higher clock than CPU 1.
constexpr const char* frequency_events =
    "  <idle>-0  [000] d..2  1.000000: cpu_frequency: state=1900000 cpu_id=0\n"
    "  <idle>-0  [001] d..2  1.500000: cpu_frequency: state=600000 cpu_id=1\n";

Trace trace_with(const std::string& header) {
  return *Trace::from_bytes("# tracer: nop\n" + header + frequency_events);
}

std::string csv_of(const Trace& trace, const char* sql) {
  const std::string text = *to_string(*trace.query(sql), {Format::csv});
  return text.substr(text.find('\n') + 1);
}

std::string cpu_rows(const std::string& header) {
  return csv_of(trace_with(header), "select cpu, cluster, class, max_khz from cpu");
}

TEST(TraceCpuFacts, AreNeededForClasses) { EXPECT_EQ(cpu_rows(""), "0,0,,1900000\n1,1,,600000\n"); }

TEST(TraceCpuFacts, GiveClassesAndKeepTheHigherClock) {
  EXPECT_EQ(cpu_rows("# zonetrace cpu: cpu=0 capacity=160 max_khz=1803000 midr=0x411fd050\r\n"
                     "#ZoneTrace  CPU: cpu=1 capacity=1024 max_khz=2802000 midr=0x411fd440 later=1\n"),
            "0,0,efficiency,1900000\n1,1,performance,2802000\n");
}

TEST(TraceCpuFacts, CarryAMachinesOwnClassesAndClusters) {
  MemorySource source(phone());
  std::string header;
  for (const CoreFacts& facts : detect_from(source).facts) header += format_core_facts(facts);
  EXPECT_EQ(cpu_rows(header),
            "0,0,efficiency,1900000\n1,0,efficiency,1800000\n2,1,performance,2400000\n3,1,performance,"
            "2400000\n4,2,prime,2800000\n");
  EXPECT_EQ(csv_of(trace_with(header), "select value from metadata where name = 'core_classes_by'"),
            "core design and maximum clock\n");
}

TEST(TraceCpuFacts, MakeNoClassOfFavouredX86Cores) {
  EXPECT_EQ(cpu_rows("# zonetrace cpu: cpu=0 arch=x86 max_khz=4000000\n# zonetrace cpu: cpu=1 arch=x86 "
                     "max_khz=5800000\n"),
            "0,0,,4000000\n1,1,,5800000\n");
}

TEST(TraceCpuFacts, ThatAreGarbledAreReported) {
  const Trace trace =
      trace_with("# zonetrace cpu: cpu=0 max_khz=fast\n# zonetrace cpu: cpu=1 max_khz=2802000\n");
  EXPECT_EQ(csv_of(trace, "select count(class) from cpu"), "0\n");
  EXPECT_EQ(csv_of(trace, "select count from diagnostic where name = 'malformed_cpu_facts'"), "1\n");
}

}  // namespace
}  // namespace zonetrace::cpu::test
