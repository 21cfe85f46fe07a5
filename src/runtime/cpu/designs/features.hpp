#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "runtime/cpu/designs/cpuid.hpp"
#include "zonetrace/cpu.hpp"

namespace zonetrace::cpu {

using Hwcaps = std::array<std::uint64_t, 3>;

/// `arm64` is about the process: a 32-bit one gets the 32-bit bits on any kernel.
std::vector<Feature> arm_features(const Hwcaps& hwcaps, bool arm64);
/// The meaning is empty for a name that is not in the tables.
Feature arm_feature(std::string_view name);

/// Leaves out what needs registers that the OS does not save.
std::vector<Feature> x86_features(const CpuidLeaves& leaves);
/// From the `flags` of /proc/cpuinfo, most of which are about the kernel, and left out.
std::vector<Feature> x86_features(std::string_view flags);

}  // namespace zonetrace::cpu
