#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/cpu/designs/designs.hpp"

namespace zonetrace::cpu {

struct ListedProcessor {
  std::optional<std::uint32_t> midr;
  std::optional<double> bogomips;
  std::optional<int> package_id;
  std::optional<int> core_id;
  std::optional<std::uint32_t> apic_id;
  /// Threads and cores in its package.
  std::optional<int> siblings;
  std::optional<int> cores;
  /// RISC-V's and POWER's name for the core.
  std::string design;
};

struct ProcCpuinfo {
  /// By the number on the `processor` line.
  std::map<int, ListedProcessor> processors;

  bool arm = false;
  bool arm64 = false;
  /// Old kernels print one ID block for all cores, which describes only one of them: the little design on the
  /// Galaxy S6, and the big one on the Galaxy C9 Pro.
  bool one_id_block = false;
  std::optional<std::uint32_t> shared_midr;
  /// The names that every `Features` line has.
  std::vector<std::string> arm_features;

  std::optional<X86Model> x86;
  std::string x86_flags;

  std::string model_name;
  std::string hardware;

  /// Empty for a CPU that is not listed.
  ListedProcessor listing_of(int cpu) const {
    const auto listed = processors.find(cpu);
    return listed == processors.end() ? ListedProcessor() : listed->second;
  }
};

/// Takes what it can; lines that it cannot read are passed over.
ProcCpuinfo parse_proc_cpuinfo(std::string_view text);

/// The same text with only the values that describe the model, so none that identifies the device.
std::string scrub_proc_cpuinfo(std::string_view text);

}  // namespace zonetrace::cpu
