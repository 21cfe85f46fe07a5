#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/cpu/designs/designs.hpp"
#include "zonetrace/cpu.hpp"

namespace zonetrace::cpu {

enum CpuidRegister : std::uint8_t { eax, ebx, ecx, edx };
using CpuidRegisters = std::array<std::uint32_t, 4>;

/// No real leaf: it stands for XGETBV(0), the register states that the OS saves.
constexpr std::uint32_t xcr0_leaf = 0xffffffff;

/// A cache as one CPU sees it. CPUs that give the same level, type and instance share it.
struct CpuidCache {
  Cache cache;
  std::uint32_t instance = 0;
};

/// Answers of the cpuid instruction, kept so that they can be saved and decoded anywhere.
class CpuidLeaves {
 public:
  using Instruction = std::function<CpuidRegisters(std::uint32_t leaf, std::uint32_t subleaf)>;

  /// Each asks only for what the CPU says it has; in a virtual machine every question is a slow trap.
  static CpuidLeaves of_machine(const Instruction& cpuid);
  static CpuidLeaves of_this_cpu(const Instruction& cpuid);

  /// A line for each answer: leaf, subleaf, EAX, EBX, ECX, EDX.
  static std::optional<CpuidLeaves> from_text(std::string_view text);
  std::string to_text() const;

  /// Zeros for a leaf that the CPU lacks.
  CpuidRegisters at(std::uint32_t leaf, std::uint32_t subleaf = 0) const;
  bool bit(std::uint32_t leaf, std::uint32_t subleaf, CpuidRegister which, unsigned index) const {
    return (at(leaf, subleaf)[which] >> index & 1) != 0;
  }

  X86Model model() const;
  bool hybrid() const;
  /// These two need the leaves of one CPU.
  std::optional<CoreSize> core_size() const;
  std::vector<CpuidCache> caches() const;

 private:
  struct Answer {
    std::uint32_t leaf;
    std::uint32_t subleaf;
    CpuidRegisters registers;
  };

  CpuidRegisters ask(const Instruction& cpuid, std::uint32_t leaf, std::uint32_t subleaf = 0);

  std::vector<Answer> answers_;
};

}  // namespace zonetrace::cpu
