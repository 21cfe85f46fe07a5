#include <gtest/gtest.h>

#include <filesystem>
#include <random>

#include "cpu/machines.hpp"
#include "runtime/cpu/source/tar.hpp"
#include "runtime/files/atomic_file.hpp"

namespace zonetrace::cpu::test {
namespace {

namespace fs = std::filesystem;

class SavedMachine : public testing::Test {
 protected:
  ~SavedMachine() override { fs::remove_all(folder); }

  fs::path save(const std::string& name, std::string_view bytes) const {
    fs::path path = folder / name;
    fs::create_directories(path.parent_path());
    EXPECT_TRUE(files::write_whole_file(path, bytes));
    return path;
  }

  std::string refusal_of(std::string_view bytes) const {
    const auto info = detect(save("file", bytes));
    return info ? "" : info.error().message;
  }

  const fs::path folder =
      fs::temp_directory_path() / ("zonetrace-cpu-" + std::to_string(std::random_device()()));
};

std::string dump_of(const FileMap& files) {
  MemorySource source(files);
  return make_dump(source);
}

TEST_F(SavedMachine, ReadsAlikeInEveryForm) {
  for (const auto& [path, bytes] : phone()) save("unpacked/phone/" + path, bytes);
  for (const fs::path& root :
       {folder / "unpacked/phone", folder / "unpacked", save("dump.tar", dump_of(phone())),
        save("flat.tar", write_tar(phone(), ".")), save("deep.tar", write_tar(phone(), "tmp/sys/phone")),
        save("twice.tar", write_tar({{"cpu.tar", dump_of(phone())}}, "."))}) {
    const auto info = detect(root);
    ASSERT_TRUE(info) << info.error().message;
    EXPECT_EQ(each(*info, &Cpu::max_khz), "1800000 1800000 2400000 2400000 2800000");
    EXPECT_EQ(info->cpus[4].microarchitecture, "Cortex-X1");
  }
  EXPECT_EQ(detect(save("pasted.txt", phone()["proc/cpuinfo"]))->cpus_of(CoreClass::prime), CpuList{4});
}

TEST_F(SavedMachine, ReadsInUtf16) {
  std::string little = "\xff\xfe", big = "\xfe\xff";
  const std::string cpuinfo = phone()["proc/cpuinfo"];
  for (const char c : cpuinfo) {
    little += {c, '\0'};
    big += {'\0', c};
  }
  for (const std::string& bytes : {little, big}) {
    const auto info = detect(save("cpuinfo.txt", bytes));
    ASSERT_TRUE(info) << info.error().message;
    EXPECT_EQ(info->cpus_of(CoreClass::prime), CpuList{4});
  }
}

TEST_F(SavedMachine, OfThisOneGivesTheSameFacts) {
  ASSERT_TRUE(write_dump(save("here.tar", "")));
  const Info saved = *detect(folder / "here.tar");
  const Info live = detect();
  EXPECT_EQ(saved.chip, live.chip);
  EXPECT_EQ(saved.features.size(), live.features.size());
  EXPECT_EQ(cache_lines(saved), cache_lines(live));
  EXPECT_EQ(each(saved, &Cpu::core), each(live, &Cpu::core));
  EXPECT_EQ(each(saved, &Cpu::microarchitecture), each(live, &Cpu::microarchitecture));
  EXPECT_EQ(each(saved, &Cpu::class_reason), each(live, &Cpu::class_reason));
}

TEST_F(SavedMachine, ThatIsNoneIsRefusedWithTheCause) {
  const std::string dump = dump_of(phone());
  FileMap newer = phone();
  newer[dump_version_file] = "2\n";
  const std::pair<std::string, const char*> cases[] = {
      {"", "found no CPU"},
      {"hello\n", "found no CPU"},
      {"\x1f\x8b\x08", "unpack it"},
      {write_tar({{"a/proc/cpuinfo", ""}, {"b/proc/cpuinfo", ""}}, "."), "2 machines"},
      {dump.substr(0, 1500), "cut short"},
      {dump.substr(0, dump.size() - 1024), "cut short"},
      {write_tar(newer, "x"), "dump version 2 is newer"}};
  for (const auto& [bytes, cause] : cases) EXPECT_PRED2(contains, refusal_of(bytes), cause);
  EXPECT_PRED2(contains, detect(folder / "absent").error().message, "No such file");
}

TEST(CpuDump, HoldsNothingThatIdentifiesTheDevice) {
  FileMap files = phone();
  files["proc/cpuinfo"] += "Serial\t\t: SECRET\nChip ID : SECRET\nSECRET\nHardware : Kirin920\n";
  files["system/build.prop"] = "ro.serialno=SECRET\nro.build.user=SECRET\nro.product.model=H60\n";
  files["proc/mounts"] = "/dev/SECRET /home/SECRET ext4 rw 0 0\nnone /cg cgroup2 rw 0 0\n";
  files["proc/self/cgroup"] = "4:memory:/SECRET\n0::/\n";
  files["sys/devices/soc0/serial_number"] = "SECRET";
  const std::string dump = dump_of(files);
  EXPECT_FALSE(contains(dump, "SECRET"));
  EXPECT_TRUE(contains(dump, "Kirin920") && contains(dump, "H60") && contains(dump, "cgroup2"));
}

TEST(CpuDump, OfVersion1StillOpens) {
  const auto info = detect(ZONETRACE_SOURCE_DIR "/tests/promises/0.1/stored/wine-v1.tar");
  ASSERT_TRUE(info) << info.error().message;
  EXPECT_EQ(info->chip, "Intel(R) Xeon(R) Processor @ 2.60GHz");
  EXPECT_EQ(each(*info, &Cpu::microarchitecture), "Sunny Cove Sunny Cove");
  EXPECT_EQ(cache_lines(*info).back(), "L3 unified 50331648 0-1");
  EXPECT_TRUE(info->has_feature("avx512_vnni"));
}

TEST(CpuDump, KeepsLongPaths) {
  const std::string path = std::string(90, 'a') + "/" + std::string(60, 'b') + "/cpu.max";
  EXPECT_EQ(read_tar(write_tar({{path, "max"}}, "top"))->files, (FileMap{{"top/" + path, "max"}}));
}

}  // namespace
}  // namespace zonetrace::cpu::test
