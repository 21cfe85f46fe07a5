#include <gtest/gtest.h>

#include <random>

#include "cpu/machines.hpp"
#include "runtime/cpu/source/process_files.hpp"

namespace zonetrace::cpu::test {
namespace {

void remove_under(FileMap& files, const std::string& prefix) {
  std::erase_if(files, [&](const auto& file) { return file.first.starts_with(prefix); });
}

std::string old_cpuinfo(int count, std::uint32_t midr) {
  std::string text = "Processor\t: AArch64 Processor rev 2 (aarch64)\n";
  for (int id = 0; id < count; ++id) text += "processor\t: " + std::to_string(id) + "\n";
  return text + "Features\t: fp asimd wp\n" + arm_id_block(midr) + "\nHardware\t: SAMSUNG  Exynos7420\n";
}

TEST(ArmDetection, ReadsAPhone) {
  const Info info = detect_files(phone());
  EXPECT_EQ(info.architecture, "arm64");
  EXPECT_EQ(each(info, &Cpu::microarchitecture), "Cortex-A55 Cortex-A55 Cortex-A78 Cortex-A78 Cortex-X1");
  EXPECT_EQ(each(info, &Cpu::core_class), "efficiency efficiency performance performance prime");
  EXPECT_EQ(each(info, &Cpu::core), "0 1 2 3 4");
  EXPECT_EQ(each(info, &Cpu::cluster), "0 0 1 1 2");
  EXPECT_EQ(each(info, &Cpu::package), "0 0 0 0 0") << "the kernel's packages are clusters";
  EXPECT_EQ(info.cpus[4].min_khz, 300000);
  EXPECT_EQ(info.cpus[4].bogomips, 38.4);
  EXPECT_EQ(info.cpus_of(CoreClass::performance), (CpuList{2, 3}));
  EXPECT_TRUE(info.has_feature("NEON") && info.has_feature("dotprod"));
  EXPECT_FALSE(info.has_feature("sve"));
}

TEST(ArmDetection, KeepsTheSocketsOfAServer) {
  const Info info = detect_files(phone({{16, a76, 3000000}, {16, a76, 3000000}}));
  EXPECT_EQ(info.cpus[15].package, 0);
  EXPECT_EQ(info.cpus[16].package, 1);
}

TEST(ArmDetection, NamesDesigns) {
  const std::pair<std::uint32_t, const char*> cases[] = {
      {0x410fd400, "Arm|Neoverse V1|"},   {0x480fd400, "HiSilicon|Cortex-A76|"},
      {0x531f0010, "Samsung|Exynos M1|"}, {0x534f0010, "Samsung|Exynos M2|"},
      {0x410fd8c0, "Arm|C1-Ultra|"},      {0x516f802d, "Qualcomm|Cortex-A75|Kryo 3xx Gold"},
      {future_core, "Arm|part 0xdff|"},   {0x990f0010, "implementer 0x99|part 0x001|"}};
  for (const auto& [midr, expected] : cases) {
    const Cpu cpu = detect_files(phone({{1, midr, 1000000}})).cpus.at(0);
    EXPECT_EQ(cpu.vendor + "|" + cpu.microarchitecture + "|" + cpu.alias, expected);
    EXPECT_EQ(cpu.midr, midr);
  }
}

TEST(ArmDetection, KnowsAnOfflineCoreThroughItsCluster) {
  FileMap files = phone({{2, a55, 1800000}, {2, a76, 2400000}});
  files[sys + "online"] = "0,2";
  files["proc/cpuinfo"] = "processor : 0\n" + arm_id_block(a55) + "processor : 2\n" + arm_id_block(a76);
  remove_under(files, cpu_file(1, ""));
  remove_under(files, cpu_file(3, ""));
  const Info info = detect_files(files);
  EXPECT_EQ(each(info, &Cpu::microarchitecture), "Cortex-A55 Cortex-A55 Cortex-A76 Cortex-A76");
  EXPECT_EQ(each(info, &Cpu::max_khz), "1800000 1800000 2400000 2400000");
  EXPECT_FALSE(info.cpus[3].online);
  EXPECT_EQ(reason_for(info.gaps, "core"), "CPUs 1,3 are offline");
}

TEST(ArmDetection, ReadsACopyOfSysfsThatLostItsLinks) {
  FileMap files = phone({{2, a55, 1800000}, {1, a76, 2400000}, {1, a76, 2840000}});
  for (const int first : {0, 2, 3}) {
    const std::string policy = sys + "cpufreq/policy" + std::to_string(first) + "/";
    for (const std::string name : {"cpuinfo_min_freq", "cpuinfo_max_freq", "related_cpus"})
      files[policy + name] = files.at(cpu_file(first, "cpufreq/" + name));
  }
  for (int id = 0; id < 4; ++id) remove_under(files, cpu_file(id, "cpufreq/"));
  const Info info = detect_files(files);
  EXPECT_EQ(each(info, &Cpu::max_khz), "1800000 1800000 2400000 2840000");
  EXPECT_EQ(each(info, &Cpu::core_class), "efficiency efficiency performance prime");
}

TEST(ArmDetection, TrustsOneIdBlockOnlyIfAllClocksAgree) {
  FileMap mixed = phone({{2, a53, 1500000}, {2, a53, 2100000}});
  mixed["proc/cpuinfo"] = old_cpuinfo(4, a53);
  const Info doubted = detect_files(mixed);
  EXPECT_EQ(each(doubted, &Cpu::microarchitecture), "- - - -");
  EXPECT_EQ(each(doubted, &Cpu::core_class), "efficiency efficiency performance performance");
  EXPECT_EQ(reason_for(doubted.gaps, "microarchitecture"),
            "/proc/cpuinfo has one ID for all cores (Cortex-A53), which may not fit CPUs 0-3");
  EXPECT_EQ(doubted.chip, "SAMSUNG Exynos7420");

  remove_under(mixed, cpu_file(2, ""));
  remove_under(mixed, cpu_file(3, ""));
  EXPECT_EQ(each(detect_files(mixed), &Cpu::microarchitecture), "Cortex-A53 Cortex-A53 - -");

  mixed[cpu_file(3, "regs/identification/midr_el1")] = "0x00000000410fd092\n";
  EXPECT_EQ(detect_files(mixed).cpus[3].microarchitecture, "Cortex-A73");
}

TEST(ArmDetection, ReadsCpuinfoAsPeoplePasteIt) {
  const std::string clean = phone()["proc/cpuinfo"];
  const auto replacing = [&](char old, const char* with) {
    std::string text;
    for (const char c : clean) text += c == old ? with : std::string(1, c);
    return text;
  };
  for (const std::string& text :
       {clean, replacing('\n', "\r\n"), replacing('\n', "\r\r\n"), replacing('\n', "\r"),
        replacing('\n', "  \n\n    "), "\xef\xbb\xbf" + clean, lower_case(clean), replacing(' ', "\xc2\xa0"),
        "oriole:/ $ cat /proc/cpuinfo\n" + clean + "oriole:/ $ "}) {
    const Info info = detect_files({{"proc/cpuinfo", text}});
    EXPECT_EQ(each(info, &Cpu::core_class), "efficiency efficiency performance performance prime") << text;
    EXPECT_EQ(info.features.size(), 4U);
  }
  EXPECT_EQ(each(detect_files({{"proc/cpuinfo", old_cpuinfo(0, a53)}}), &Cpu::microarchitecture),
            "Cortex-A53")
      << "a kernel for one core";
}

TEST(ArmFeatures, AreThoseThatEveryCoreHas) {
  const Info info =
      detect_files({{"proc/cpuinfo", "processor : 0\nFeatures : fp asimdhp wp\n" + arm_id_block(a55) +
                                         "processor : 1\nFeatures : fp wp sve\n" + arm_id_block(a76)}});
  ASSERT_EQ(info.features.size(), 2U);
  EXPECT_EQ(info.features[0].meaning, "scalar floating point");
  EXPECT_EQ(info.features[1].name, "wp") << "an unknown name is kept";
}

TEST(ArmFeatures, FollowTheProcessesOwnBits) {
  FileMap files = phone();
  files[process_file::hwcaps] = "0x401000 0x8000000000000002 0x4";
  const auto names_as = [&](const char* architecture) {
    files[process_file::architecture] = architecture;
    std::string names;
    for (const Feature& feature : detect_files(files).features) names += feature.name + " ";
    return names;
  };
  EXPECT_EQ(names_as("arm64"), "asimdrdm sve sve2 poe lsfe ");
  EXPECT_EQ(names_as("arm"), "neon fphp pmull ");
}

TEST(ArmFeatures, LeaveOutWhatExynosM3Lacks) {
  EXPECT_FALSE(detect_files(phone({{1, a55, 1794000}, {1, 0x531f0020, 2704000}})).has_feature("asimddp"));
}

TEST(ArmDetection, NamesTheChip) {
  using namespace std::string_literals;
  FileMap files = phone();
  EXPECT_NE(reason_for(detect_files(files).gaps, "chip"), "");
  files["proc/cpuinfo"] += "Hardware : BCM2835\n";
  files["sys/firmware/devicetree/base/compatible"] = "raspberrypi,5-model-b\0brcm,bcm2712\0"s;
  files["sys/firmware/devicetree/base/model"] = "Raspberry Pi 5\0"s;
  EXPECT_EQ(detect_files(files).chip, "brcm,bcm2712");
  EXPECT_EQ(detect_files(files).device, "Raspberry Pi 5");
  files["vendor/build.prop"] = "# a comment\nro.soc.manufacturer=Google\r\nro.soc.model=Tensor G3\r\n";
  EXPECT_EQ(detect_files(files).chip, "Google Tensor G3");
}

FileMap phone_with_caches() {
  FileMap files = phone({{2, a55, 1800000}, {1, a76, 2400000}});
  for (int id = 0; id < 3; ++id) {
    add_cache(files, id, 0, "1", "Data", id < 2 ? "32K" : "64K", std::to_string(id));
    add_cache(files, id, 1, "2", "Unified", "2048K", "0-2");
  }
  return files;
}

TEST(SysfsCaches, CountASharedOneOnce) {
  EXPECT_EQ(cache_lines(detect_files(phone_with_caches())),
            (std::vector<std::string>{"L1 data 32768 0", "L1 data 32768 1", "L1 data 65536 2",
                                      "L2 unified 2097152 0-2"}));
}

TEST(DamagedFiles, CostOneFactAndGiveTheReason) {
  FileMap files = phone_with_caches();
  files[cpu_file(2, "cpufreq/cpuinfo_max_freq")] = "<un\x1bknown>";
  files[cpu_file(2, "cache/index0/size")] = "";
  files[sys + "present"] = "0-99999";
  const Info info = detect_files(files);
  EXPECT_EQ(each(info, &Cpu::max_khz), "1800000 1800000 -");
  EXPECT_EQ(each(info, &Cpu::min_khz), "300000 300000 300000");
  EXPECT_EQ(each(info, &Cpu::core_class), "efficiency efficiency performance");
  EXPECT_EQ(cache_lines(info).at(2), "L1 data - 2");
  EXPECT_EQ(reason_for(info.gaps, "max_khz"),
            "/sys/devices/system/cpu/cpu2/cpufreq/cpuinfo_max_freq makes no sense: '<un\\x1bknown>'");
  EXPECT_EQ(reason_for(info.gaps, "caches"), "/sys/devices/system/cpu/cpu2/cache/index0/size is empty");
  EXPECT_EQ(reason_for(info.gaps, "cpus"), "/sys/devices/system/cpu/present makes no sense: '0-99999'");
}

TEST(DamagedFiles, ThatAreDeniedSaySo) {
  class NoCpufreq final : public Source {
    FileContent read(const std::string& path) override {
      return contains(path, "cpufreq") ? FileContent{.error = EACCES} : files_.read(path);
    }
    std::vector<std::string> list(const std::string& folder) override { return files_.list(folder); }
    MemorySource files_{phone()};
  } source;
  const Info info = detect_from(source).info;
  EXPECT_EQ(each(info, &Cpu::core_class), "efficiency efficiency performance performance prime");
  EXPECT_EQ(each(info, &Cpu::cluster), "0 0 1 1 2");
  EXPECT_EQ(reason_for(info.gaps, "max_khz"),
            "/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq: Permission denied");
}

TEST(DamagedFiles, NeverCostACpuOrItsClassOneAtATime) {
  FileMap whole = phone_with_caches();
  // Without /proc/cpuinfo, only these say that it is an Arm chip.
  for (const Cpu& cpu : detect_files(whole).cpus)
    whole[cpu_file(cpu.id, "regs/identification/midr_el1")] = format_hex(cpu.midr.value_or(0));
  std::mt19937 random(4);
  for (const auto& entry : whole) {
    std::string noise(40, ' ');
    for (char& c : noise) c = static_cast<char>(random());
    for (const std::string& content : {std::string("gone"), std::string(), noise}) {
      FileMap files = whole;
      files[entry.first] = content;
      if (content == "gone") files.erase(entry.first);
      EXPECT_EQ(each(detect_files(files), &Cpu::core_class), "efficiency efficiency performance")
          << entry.first;
    }
  }
}

}  // namespace
}  // namespace zonetrace::cpu::test
