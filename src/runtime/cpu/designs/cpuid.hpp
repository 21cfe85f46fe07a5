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

/// A cache as one CPU sees it.
struct CpuidCache {
  Cache cache;
  /// CPUs share it if their APIC ids differ only in this many low bits.
  unsigned shared_bits = 0;
};

/// Answers of the cpuid instruction, kept so that they can be saved and decoded anywhere.
class CpuidLeaves {
 public:
  using Instruction = std::function<CpuidRegisters(std::uint32_t leaf, std::uint32_t subleaf)>;

  /// Each asks only for what the CPU says it has; in a virtual machine every question is a slow trap.
  static CpuidLeaves of_machine(const Instruction& cpuid);
  static CpuidLeaves of_this_cpu(const Instruction& cpuid);

  /// Six little-endian words for each answer: leaf, subleaf, EAX, EBX, ECX, EDX.
  static std::optional<CpuidLeaves> from_bytes(std::string_view bytes);
  std::string to_bytes() const;

  /// Zeros for a leaf that the CPU lacks.
  CpuidRegisters at(std::uint32_t leaf, std::uint32_t subleaf = 0) const;
  bool bit(std::uint32_t leaf, std::uint32_t subleaf, CpuidRegister which, unsigned index) const {
    return (at(leaf, subleaf)[which] >> index & 1) != 0;
  }

  X86Model model() const;
  bool hybrid() const;
  /// The leaves of the machine have them unless it is hybrid.
  std::vector<CpuidCache> caches() const;
  /// These two need the leaves of one CPU.
  std::optional<CoreSize> core_size() const;
  std::uint32_t apic_id() const;

 private:
  struct Answer {
    std::uint32_t leaf;
    std::uint32_t subleaf;
    CpuidRegisters registers;
  };

  CpuidRegisters ask(const Instruction& cpuid, std::uint32_t leaf, std::uint32_t subleaf = 0);
  void ask_for_caches(const Instruction& cpuid);

  std::vector<Answer> answers_;
};

}  // namespace zonetrace::cpu
