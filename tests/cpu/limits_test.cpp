#include <gtest/gtest.h>

#include "cpu/machines.hpp"

namespace zonetrace::cpu::test {
namespace {

Limits limits_of(const FileMap& files) {
  MemorySource source(files);
  return limits_from(source);
}

TEST(CpuLimits, TakeTheLeastQuotaAlongThePath) {
  FileMap files = {{"proc/mounts", "proc /proc proc rw 0 0\nnone /odd/place cgroup2 rw 0 0\n"},
                   {"proc/self/cgroup", "0::/pod/box\n"},
                   {"odd/place/pod/box/cpu.max", "max 100000\n"},
                   {"odd/place/pod/cpu.max", "150000 100000\n"},
                   {"odd/place/cpu.max", "400000 100000\n"},
                   {"odd/place/pod/cpuset.cpus.effective", "2-3\n"}};
  EXPECT_EQ(limits_of(files).quota, 1.5);
  EXPECT_EQ(limits_of(files).allowed, (CpuList{2, 3}));

  files["zonetrace/affinity"] = "3";
  files["odd/place/pod/cpu.max"] = "much\n";
  const Limits damaged = limits_of(files);
  EXPECT_EQ(damaged.allowed, CpuList{3});
  EXPECT_EQ(damaged.quota, 4);
  EXPECT_EQ(reason_for(damaged.gaps, "quota"), "/odd/place/pod/cpu.max makes no sense: 'much'");
}

TEST(CpuLimits, ReadVersion1InAContainerThatSeesOnlyItsOwnFolder) {
  FileMap files = {{"proc/mounts",
                    "none /cg/unified cgroup2 rw 0 0\ncgroup /cg/cpuset cgroup rw,cpuset 0 0\ncgroup "
                    "/cg/cpu,cpuacct cgroup rw,cpu,cpuacct 0 0\n"},
                   {"proc/self/cgroup", "4:cpu,cpuacct:/docker/ab12\n3:cpuset:/docker/ab12\n0::/\n"},
                   {"cg/cpu,cpuacct/cpu.cfs_quota_us", "50000\n"},
                   {"cg/cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
                   {"cg/cpuset/cpuset.effective_cpus", "0,4\n"}};
  EXPECT_EQ(limits_of(files).quota, 0.5);
  EXPECT_EQ(limits_of(files).allowed, (CpuList{0, 4}));
  files["cg/cpu,cpuacct/cpu.cfs_quota_us"] = "-1\n";
  EXPECT_FALSE(limits_of(files).quota);
}

TEST(CpuLimits, TellNoQuotaFromAnUnknownOne) {
  const Limits untold = limits_of({});
  EXPECT_NE(reason_for(untold.gaps, "allowed"), "");
  EXPECT_NE(reason_for(untold.gaps, "quota"), "");
  EXPECT_TRUE(limits_of({{"zonetrace/affinity", "0"},
                         {"proc/mounts", "none /cg cgroup2 rw 0 0\n"},
                         {"proc/self/cgroup", "0::/\n"}})
                  .gaps.empty());

  const Limits live = limits();
  EXPECT_NE(live.allowed.has_value(), !reason_for(live.gaps, "allowed").empty());
}

TEST(CpuLimits, SurviveADumpThatNamesNoCgroup) {
  const FileMap versions[] = {
      {{"proc/mounts", "none /cg cgroup2 rw 0 0\n"},
       {"proc/self/cgroup", "0::/SECRET-user/SECRET-app\n"},
       {"cg/SECRET-user/SECRET-app/cpu.max", "max 100000\n"},
       {"cg/SECRET-user/cpu.max", "50000 100000\n"},
       {"cg/SECRET-user/SECRET-app/cpuset.cpus.effective", "2-3\n"}},
      {{"proc/mounts", "none /cpu cgroup rw,cpu 0 0\nnone /set cgroup rw,cpuset 0 0\n"},
       {"proc/self/cgroup", "4:cpu:/SECRET\n3:cpuset:/SECRET/box\n0::/../SECRET\n"},
       {"proc/self/cpuset", "/SECRET/box\n"},
       {"cpu/SECRET/cpu.cfs_quota_us", "50000\n"},
       {"cpu/SECRET/cpu.cfs_period_us", "100000\n"},
       {"set/SECRET/box/cpuset.effective_cpus", "2-3\n"}}};
  for (const FileMap& files : versions) {
    MemorySource source(files);
    EXPECT_FALSE(contains(make_dump(source), "SECRET"));
    const Limits saved = limits_of(collect_dump(source));
    EXPECT_EQ(saved.quota, 0.5);
    EXPECT_EQ(saved.allowed, (CpuList{2, 3}));
  }
}

}  // namespace
}  // namespace zonetrace::cpu::test
