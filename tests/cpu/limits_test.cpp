#include "runtime/cpu/limits.hpp"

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

}  // namespace
}  // namespace zonetrace::cpu::test
