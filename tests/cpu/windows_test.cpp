#include <gtest/gtest.h>

#include <random>

#include "cpu/machines.hpp"
#include "cpu/windows_buffers.hpp"
#include "runtime/cpu/detect/windows_records.hpp"
#include "runtime/cpu/source/process_files.hpp"

namespace zonetrace::cpu::test {
namespace {

/// Two cores with SMT, then a module of four small ones.
FileMap hybrid_laptop() {
  FakeX86 fake("GenuineIntel", alder_lake);
  fake.answers[{7, 0}] = {0, 0, 0, 1U << 15};
  FileMap files = {{process_file::architecture, "x86_64"},
                   {process_file::cpuid, fake.machine_file()},
                   {process_file::cpuid_brand, "  12th Gen Intel(R) Core(TM) i3"},
                   {windows_file::processor_features, "6,10,13,19"}};
  std::string& logical = files[windows_file::logical_processors];
  logical = package_record(0, {0xff}) + core_record(0, 0x3, 1) + core_record(0, 0xc, 1);
  for (int id = 0; id < 8; ++id) {
    const bool big = id < 4;
    if (!big) logical += core_record(0, 1U << id, 0);
    files[windows_file::cpu_sets] += cpu_set_record(0, id, big ? id & ~1 : id, big ? 1 : 0, 40);
    files[std::string(windows_file::power_of_group) + "0"] += power_record(big ? 1200 : 900, 4000, 1200);
  }
  for (const std::uint64_t mask : {0x3, 0xc}) logical += cache_record(2, 0, 1280 << 10, 0, mask);
  logical += cache_record(2, 0, 2 << 20, 0, 0xf0) + cache_record(3, 0, 0, 0, 0xff) + groups_record({8});
  return files;
}

void add_cpuid_of_each_core(FileMap& files) {
  const std::uint32_t apic_ids[] = {0, 1, 8, 9, 16, 18, 20, 22};
  for (int id = 0; id < 8; ++id) {
    FakeX86 fake("GenuineIntel", alder_lake);
    fake.answers[{0x1a, 0}] = {id < 4 ? 0x40000001U : 0x20000001U};
    fake.add_cache(1, 1, id < 4 ? 48 : 32, id < 4 ? 2 : 1);
    fake.add_cache(3, 3, 10240, 128);
    files[std::string(process_file::cpuid_on) + std::to_string(id)] = fake.cpu_file(apic_ids[id]);
  }
}

const std::string laptop_classes =
    "performance performance performance performance efficiency efficiency efficiency efficiency";

TEST(WindowsDetection, ReadsAHybridLaptop) {
  const Info info = detect_files(hybrid_laptop());
  EXPECT_EQ(info.chip, "12th Gen Intel(R) Core(TM) i3");
  EXPECT_EQ(each(info, &Cpu::core_class), laptop_classes);
  EXPECT_EQ(info.class_evidence, "EfficiencyClass");
  EXPECT_EQ(each(info, &Cpu::core), "0 0 1 1 2 3 4 5");
  EXPECT_EQ(each(info, &Cpu::cluster), "0 0 1 1 2 2 2 2");
  EXPECT_EQ(info.cpus[0].microarchitecture, "Golden Cove");
  EXPECT_EQ(info.cpus[7].microarchitecture, "Gracemont");
  EXPECT_EQ(info.cpus[7].base_khz, 900000);
  EXPECT_FALSE(info.cpus[7].max_khz) << "MaxMhz is the base clock";
  EXPECT_TRUE(info.has_feature("sse3")) << "from IsProcessorFeaturePresent";
  EXPECT_FALSE(info.has_feature("neon"));
}

TEST(WindowsDetection, CompletesCachesFromCpuid) {
  FileMap files = hybrid_laptop();
  add_cpuid_of_each_core(files);
  EXPECT_EQ(cache_lines(detect_files(files)),
            (std::vector<std::string>{"L1 data 49152 0-1", "L1 data 49152 2-3", "L1 data 32768 4",
                                      "L1 data 32768 5", "L1 data 32768 6", "L1 data 32768 7",
                                      "L2 unified 1310720 0-1", "L2 unified 1310720 2-3",
                                      "L2 unified 2097152 4-7", "L3 unified 10485760 0-7"}));
}

TEST(WindowsDetection, KeepsTheClassesWhenOneCallFails) {
  for (const char* lost : {windows_file::cpu_sets, windows_file::logical_processors}) {
    FileMap files = hybrid_laptop();
    files.erase(lost);
    EXPECT_EQ(each(detect_files(files), &Cpu::core_class), laptop_classes) << lost;
    EXPECT_EQ(each(detect_files(files), &Cpu::core), "0 0 1 1 2 3 4 5") << lost;
  }
}

TEST(WindowsDetection, AsksCpuidWhenWindowsSeesNoHybrid) {
  FileMap files = hybrid_laptop();
  files[windows_file::cpu_sets].clear();
  for (int id = 0; id < 8; ++id) files[windows_file::cpu_sets] += cpu_set_record(0, id, id, 0);
  add_cpuid_of_each_core(files);
  const Info info = detect_files(files);
  EXPECT_EQ(each(info, &Cpu::core_class), laptop_classes);
  EXPECT_EQ(info.class_evidence, "core type in cpuid");
}

TEST(WindowsDetection, NumbersAServersCpusAcrossGroups) {
  // The groups need not be full, and a package may span two.
  const std::vector<int> sizes = {64, 16, 48};
  FileMap files = {{process_file::architecture, "x86_64"},
                   {process_file::cpuid, FakeX86("AuthenticAMD", 0xa00f11).machine_file()}};
  std::string& logical = files[windows_file::logical_processors];
  logical = package_record(0, {UINT64_MAX}) + package_record(1, {0xffff, 0xffffffffffff});
  for (int group = 0; group < 3; ++group) {
    for (int index = 0; index < sizes[group]; ++index) {
      if (index % 2 == 0) logical += core_record(group, std::uint64_t{3} << index, 0);
      files[windows_file::cpu_sets] += cpu_set_record(group, index, index & ~1, 0);
      files[std::string(windows_file::power_of_group) + std::to_string(group)] +=
          power_record(2000 + group, 0, 0);
    }
  }
  logical += cache_record(3, 0, 32 << 20, 2, 0xff) + groups_record(sizes);
  const Info info = detect_files(files);
  ASSERT_EQ(info.cpus.size(), 128U);
  EXPECT_EQ(info.cpus[127].core, 63);
  EXPECT_EQ(info.cpus[63].package, 0);
  EXPECT_EQ(info.cpus[64].package, 1);
  EXPECT_EQ(info.cpus[127].package, 1);
  EXPECT_EQ(info.cpus[80].base_khz, 2002000);
  EXPECT_EQ(info.cpus[80].microarchitecture, "Zen 3");
  EXPECT_FALSE(info.cpus[80].core_class);
  EXPECT_EQ(cache_lines(info), std::vector<std::string>{"L3 unified 33554432 80-87"});

  ProcessorGroups groups;
  for (int group = 0; group < 3; ++group) groups.cover(group, sizes[group]);
  const auto pin = groups.fullest_group(CpuList{63, 80, 82, 500});
  EXPECT_EQ(pin.group, 2);
  EXPECT_EQ(pin.mask, 0b101U);
}

TEST(WindowsDetection, ReadsAnArmLaptop) {
  const Info info =
      detect_files({{process_file::architecture, "arm64"},
                    {windows_file::cpu_sets, cpu_set_record(0, 0, 0, 0) + cpu_set_record(0, 1, 1, 1)},
                    {std::string(process_file::midr_on) + "0", "0x410fd4b0"},
                    {std::string(process_file::midr_on) + "1", "0x410fd4c0"},
                    {windows_file::processor_name, "Snapdragon (TM) 8cx Gen 3"},
                    {windows_file::processor_features, "10,19,30,43"}});
  EXPECT_EQ(each(info, &Cpu::microarchitecture), "Cortex-A78C Cortex-X1C");
  EXPECT_EQ(each(info, &Cpu::core_class), "efficiency performance");
  EXPECT_EQ(info.chip, "Snapdragon (TM) 8cx Gen 3");
  EXPECT_TRUE(info.has_feature("neon") && info.has_feature("sha2") && info.has_feature("dotprod"));
  EXPECT_FALSE(info.has_feature("sse2"));
}

TEST(WindowsDetection, SurvivesDamagedBuffers) {
  const FileMap whole = hybrid_laptop();
  const std::string& logical = whole.at(windows_file::logical_processors);
  for (std::size_t size = 1; size < logical.size(); size += 8) {
    FileMap files = whole;
    files[windows_file::logical_processors].resize(size);
    const Info info = detect_files(files);
    EXPECT_EQ(each(info, &Cpu::core_class), laptop_classes) << size;
    EXPECT_NE(reason_for(info.gaps, "core"), "") << size;
  }
  std::mt19937 random(11);
  for (int round = 0; round < 200; ++round) {
    FileMap files = whole;
    for (const char* name : {windows_file::logical_processors, windows_file::cpu_sets}) {
      files[name][random() % files[name].size()] = static_cast<char>(random());
    }
    const Info info = detect_files(files);
    for (const Cache& cache : info.caches) EXPECT_NE(info.find(cache.cpus.back()), nullptr);
  }
}

}  // namespace
}  // namespace zonetrace::cpu::test
