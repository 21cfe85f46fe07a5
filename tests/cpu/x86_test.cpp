#include <gtest/gtest.h>

#include "cpu/machines.hpp"
#include "runtime/cpu/designs/cpuid.hpp"
#include "runtime/cpu/source/process_files.hpp"

namespace zonetrace::cpu::test {
namespace {

/// Four CPUs, on two cores with SMT.
FileMap pc(const char* vendor, int family, int model) {
  FileMap files{{sys + "present", "0-3"}, {sys + "online", "0-3"}};
  for (int id = 0; id < 4; ++id) {
    files["proc/cpuinfo"] +=
        "processor\t: " + std::to_string(id) + "\nvendor_id\t: " + vendor +
        "\ncpu family\t: " + std::to_string(family) + "\nmodel\t\t: " + std::to_string(model) +
        "\nmodel name\t: Some  CPU\nphysical id\t: 0\nsiblings\t: 4\ncpu cores\t: 2\ncore id\t\t: " +
        std::to_string(id % 2) + "\napicid\t\t: " + std::to_string(id % 2 * 2 + id / 2) +
        "\nflags\t\t: fpu lm pni avx2 nopl\n\n";
  }
  return files;
}

std::string feature_names(const FakeX86& fake) {
  std::string names;
  for (const Feature& feature : x86_features(CpuidLeaves::of_machine(fake))) names += feature.name + " ";
  return names;
}

TEST(X86Features, NeedTheOsToSaveTheirRegisters) {
  constexpr std::uint32_t osxsave = 1U << 27;
  FakeX86 fake("GenuineIntel", ice_lake_server);
  fake.answers[{1, 0}][ecx] = 1U << 28 | osxsave;
  fake.answers[{7, 0}] = {0, 1U << 5 | 1U << 8 | 1U << 16};
  fake.answers[{xcr0_leaf, 0}] = {0xe7};
  EXPECT_EQ(feature_names(fake), "sse sse2 avx avx2 bmi2 avx512f ");
  fake.answers[{xcr0_leaf, 0}] = {0x7};
  EXPECT_EQ(feature_names(fake), "sse sse2 avx avx2 bmi2 ");
  fake.answers[{1, 0}][ecx] &= ~osxsave;
  EXPECT_EQ(feature_names(fake), "sse sse2 bmi2 ") << "XGETBV would fault, and is not asked";
  fake.answers[{0, 0}][eax] = 5;
  EXPECT_EQ(feature_names(fake), "sse sse2 ") << "leaf 7 is past the highest";
}

TEST(X86Detection, ReadsASavedMachine) {
  const Info info = detect_files(pc("GenuineIntel", 6, 0x3f));
  EXPECT_EQ(info.architecture, "x86_64");
  EXPECT_EQ(info.chip, "Some CPU");
  EXPECT_EQ(each(info, &Cpu::core), "0 1 0 1");
  EXPECT_EQ(each(info, &Cpu::core_class), "- - - -");
  EXPECT_TRUE(info.has_feature("sse3") && info.has_feature("avx2"));
  EXPECT_FALSE(info.has_feature("nopl"));
}

TEST(X86Detection, NamesDesigns) {
  const auto design = [](const char* vendor, int family, int model) {
    const Cpu cpu = detect_files(pc(vendor, family, model)).cpus.at(0);
    return cpu.vendor + " " + cpu.microarchitecture;
  };
  EXPECT_EQ(design("GenuineIntel", 6, 0x3f), "Intel Haswell");
  EXPECT_EQ(design("GenuineIntel", 6, 0xbd), "Intel Lion Cove or Skymont");
  EXPECT_EQ(design("GenuineIntel", 19, 0x01), "Intel family 0x13 model 0x01");
  EXPECT_EQ(design("AuthenticAMD", 0x19, 0x11), "AMD Zen 4");
  EXPECT_EQ(design("AuthenticAMD", 0x19, 0x21), "AMD Zen 3");
  EXPECT_EQ(design("NewcomerCPUs", 6, 0x3f), "NewcomerCPUs family 0x6 model 0x3f");
}

TEST(X86Detection, BelievesSysfsOverRepeatedCoreIds) {
  FileMap files = pc("AuthenticAMD", 0x10, 9);
  for (int id = 0; id < 4; ++id) files[cpu_file(id, "topology/thread_siblings_list")] = std::to_string(id);
  EXPECT_EQ(each(detect_files(files), &Cpu::core), "0 1 2 3");
}

TEST(X86Detection, FindsTheCoreTypesOfAHybridChip) {
  FileMap files = pc("GenuineIntel", 6, 0xba);
  const char* max_khz[] = {"5200000", "4400000", "3900000", "3900000"};
  for (int id = 0; id < 4; ++id) files[cpu_file(id, "cpufreq/cpuinfo_max_freq")] = max_khz[id];
  EXPECT_EQ(each(detect_files(files), &Cpu::core_class), "- - - -");
  EXPECT_NE(reason_for(detect_files(files).gaps, "class"), "");

  for (int id = 0; id < 4; ++id)
    files[cpu_file(id, "cpufreq/base_frequency")] = id < 2 ? "1900000" : "1400000";
  EXPECT_EQ(each(detect_files(files), &Cpu::core_class), "performance performance efficiency efficiency");

  files["sys/devices/cpu_core/cpus"] = "0";
  files["sys/devices/cpu_atom/cpus"] = "1-2";
  files["sys/devices/cpu_lowpower/cpus"] = "3";
  EXPECT_EQ(each(detect_files(files), &Cpu::microarchitecture), "Raptor Cove Gracemont Gracemont Gracemont");

  files.erase("proc/cpuinfo");
  EXPECT_EQ(each(detect_files(files), &Cpu::core_class), "performance efficiency efficiency efficiency");
}

TEST(X86Detection, NeverRanksByClockForLackOfCpuinfo) {
  FileMap files = pc("AuthenticAMD", 0x19, 0x21);
  for (int id = 0; id < 4; ++id)
    files[cpu_file(id, "cpufreq/cpuinfo_max_freq")] = id < 2 ? "5200000" : "4400000";
  files.erase("proc/cpuinfo");
  const Info info = detect_files(files);
  EXPECT_EQ(each(info, &Cpu::max_khz), "5200000 5200000 4400000 4400000");
  EXPECT_EQ(each(info, &Cpu::core_class), "- - - -");
  EXPECT_PRED2(contains, reason_for(info.gaps, "class"), "/proc/cpuinfo");

  for (int id = 0; id < 4; ++id) files[cpu_file(id, "regs/identification/midr_el1")] = format_hex(a53);
  EXPECT_EQ(each(detect_files(files), &Cpu::core_class), "performance performance efficiency efficiency")
      << "an Arm chip";
}

TEST(X86Detection, AsksEachCoreOfAHybridAmdChip) {
  FileMap files = pc("AuthenticAMD", 0x1a, 0x24);
  const Info unasked = detect_files(files);
  EXPECT_EQ(unasked.cpus[0].microarchitecture, "Zen 5 or Zen 5c");
  EXPECT_EQ(unasked.cpus[0].class_reason, "too little is known of this core");

  FakeX86 fake("AuthenticAMD", strix_point);
  for (int id = 0; id < 4; ++id) {
    fake.answers[{0x80000026, 0}] = {1U << 30, id % 2 == 0 ? 0 : 1U << 28};
    files[std::string(process_file::cpuid_on) + std::to_string(id)] = fake.cpu_file(id);
  }
  files[process_file::cpuid] = fake.machine_file();
  files[process_file::architecture] = "x86_64";
  const Info info = detect_files(files);
  EXPECT_EQ(each(info, &Cpu::microarchitecture), "Zen 5 Zen 5c Zen 5 Zen 5c");
  EXPECT_EQ(each(info, &Cpu::core_class), "performance efficiency performance efficiency");
}

TEST(X86Caches, AreSharedByApicId) {
  FileMap files = pc("GenuineIntel", 6, 0x6a);
  FakeX86 fake("GenuineIntel", ice_lake_server);
  fake.add_cache(2, 3, 1280, 2);
  fake.add_cache(3, 3, 8192, 64);
  files[process_file::cpuid] = fake.machine_file();
  files[process_file::architecture] = "x86_64";
  const Info info = detect_files(files);
  EXPECT_EQ(cache_lines(info), (std::vector<std::string>{"L2 unified 1310720 0,2", "L2 unified 1310720 1,3",
                                                         "L3 unified 8388608 0-3"}));
  EXPECT_EQ(each(info, &Cpu::cluster), "0 1 0 1");
}

TEST(X86Caches, OfAmdDiesComeFromSysfsSinceTheyMayDiffer) {
  FileMap files = pc("AuthenticAMD", 0x19, 0x61);
  FakeX86 fake("AuthenticAMD", 0xa60f12);
  fake.add_cache(3, 3, 32768, 2, 0x8000001d);
  files[process_file::cpuid] = fake.machine_file();
  files[process_file::architecture] = "x86_64";
  add_cache(files, 0, 0, "3", "Unified", "96M", "0,2");
  add_cache(files, 1, 0, "3", "Unified", "32M", "1,3");
  EXPECT_EQ(cache_lines(detect_files(files)),
            (std::vector<std::string>{"L3 unified 100663296 0,2", "L3 unified 33554432 1,3"}));
}

}  // namespace
}  // namespace zonetrace::cpu::test
