#include <gtest/gtest.h>
#include <simdjson.h>
#include <zlib.h>

#include <array>
#include <filesystem>

#include "cpu/machines.hpp"
#include "runtime/cpu/dump.hpp"
#include "runtime/cpu/limits.hpp"
#include "runtime/cpu/source/tar.hpp"

namespace zonetrace::cpu::test {
namespace {

const std::string devices = ZONETRACE_SHARED_DIR "/devices/";

FileMap device_files(std::string_view name) {
  std::string archive;
  gzFile file = gzopen((devices + std::string(name) + ".tar.gz").c_str(), "rb");
  std::array<char, 1 << 16> block{};
  for (int size = 0; (size = gzread(file, block.data(), block.size())) > 0;)
    archive.append(block.data(), size);
  gzclose(file);
  FileMap files;
  for (const auto& [path, bytes] : *read_tar(archive)) files[path.substr(name.size() + 1)] = bytes;
  return files;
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
    MemorySource source(device_files(name));
    expect_device(detect_from(source).info, expected);
    expect_device(detect_files(collect_dump(source)), expected);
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
    for (const Cpu& cpu : detect_files(device_files(c.name)).cpus) {
      cores = std::max(cores, cpu.core.value_or(-1) + 1);
      packages = std::max(packages, cpu.package.value_or(-1) + 1);
    }
    EXPECT_EQ(std::pair(cores, packages), std::pair(c.cores, c.packages)) << c.name;
  }
  MemorySource confined(device_files("opteron-6134-cpuset"));
  EXPECT_EQ(limits_from(confined).allowed, (CpuList{0, 1, 2, 3, 4, 5}));
}

}  // namespace
}  // namespace zonetrace::cpu::test
