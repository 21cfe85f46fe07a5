#include <gtest/gtest.h>
#include <simdjson.h>

#include <filesystem>

#include "cpu/machines.hpp"
#include "trace/import/cpu_dump/decompress_dump.hpp"

namespace zonetrace::cpu::test {
namespace {

const std::string devices = ZONETRACE_SHARED_DIR "/devices/";

std::unique_ptr<Source> open_device(std::string_view name) {
  return *open_root(devices + std::string(name) + ".tar.gz", trace::decompress_dump);
}

void expect_field(simdjson::dom::element group, const char* field, const std::string& found) {
  simdjson::dom::element value;
  if (group[field].get(value) != simdjson::SUCCESS) return;
  simdjson::dom::array doubtful;
  if (found == "-" && group["may_be_null"].get(doubtful) == simdjson::SUCCESS) {
    for (const simdjson::dom::element name : doubtful) {
      if (std::string_view(name) == field) return;
    }
  }
  const std::string expected = value.is_null()     ? "-"
                               : value.is_string() ? std::string(value)
                                                   : std::to_string(std::int64_t(value));
  EXPECT_EQ(found, expected) << field;
}

void expect_device(const Info& info, simdjson::dom::element expected) {
  EXPECT_EQ(info.cpus.size(), std::uint64_t(expected["logical_cpus"]));
  for (const simdjson::dom::element group : expected["groups"]) {
    for (const simdjson::dom::element number : group["cpus"]) {
      const Cpu* cpu = info.find(static_cast<int>(std::int64_t(number)));
      ASSERT_NE(cpu, nullptr);
      expect_field(group, "microarchitecture", shown(cpu->microarchitecture));
      expect_field(group, "max_khz", shown(cpu->max_khz));
      expect_field(group, "class", shown(cpu->core_class));
    }
  }
}

class RealDevices : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(devices + "expected.json")) GTEST_SKIP() << "no " << devices;
  }
};

TEST_F(RealDevices, AgreeWithWhatIsExpectedAlsoThroughADump) {
  simdjson::dom::parser parser;
  const simdjson::dom::object all = parser.load(devices + "expected.json");
  ASSERT_GT(all.size(), 0U);
  for (const auto [name, expected] : all) {
    SCOPED_TRACE(name);
    const auto source = open_device(name);
    expect_device(detect_from(*source).info, expected);
    expect_device(detect_files(collect_dump(*source)), expected);
  }
}

TEST_F(RealDevices, HaveTheirCoresAndPackages) {
  struct Case {
    const char* name;
    int cores;
    int packages;
  };
  for (const Case& c : {Case{"opteron-6134-cpuset", 32, 4},
                        {"xeon-gold-6230", 40, 2},
                        {"kunpeng-920", 128, 2},
                        {"intel-i7-1370p", 14, 1},
                        {"pixel-8", 9, 1},
                        {"zenfone-c", 2, 1}}) {
    int cores = 0;
    int packages = 0;
    const Info info = detect_from(*open_device(c.name)).info;
    for (const Cpu& cpu : info.cpus) {
      cores = std::max(cores, cpu.core.value_or(-1) + 1);
      packages = std::max(packages, cpu.package.value_or(-1) + 1);
    }
    EXPECT_EQ(std::pair(cores, packages), std::pair(c.cores, c.packages)) << c.name;
  }
  EXPECT_EQ(limits_from(*open_device("opteron-6134-cpuset")).allowed, (CpuList{0, 1, 2, 3, 4, 5}));
}

}  // namespace
}  // namespace zonetrace::cpu::test
