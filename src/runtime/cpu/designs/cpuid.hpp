#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/cpu/designs/designs.hpp"
#include "runtime/cpu/words.hpp"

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
  static CpuidLeaves of_machine(const Instruction& cpuid) {
    CpuidLeaves leaves;
    leaves.answers_.reserve(16);
    for (const std::uint32_t leaf : {0U, 1U, extended_leaves, extended_leaves + 1, amd_core_type_leaf}) {
      leaves.ask(cpuid, leaf);
    }
    if (leaves.ask(cpuid, 7)[eax] >= 1) leaves.ask(cpuid, 7, 1);
    // XGETBV faults unless the OS has set OSXSAVE.
    if (leaves.bit(1, 0, ecx, 27)) leaves.ask(cpuid, xcr0_leaf);
    if (!leaves.hybrid()) leaves.ask_for_caches(cpuid);
    return leaves;
  }

  static CpuidLeaves of_this_cpu(const Instruction& cpuid) {
    CpuidLeaves leaves;
    for (const std::uint32_t leaf :
         {0U, 1U, x2apic_leaf, intel_core_type_leaf, extended_leaves, amd_core_type_leaf}) {
      leaves.ask(cpuid, leaf);
    }
    leaves.ask_for_caches(cpuid);
    return leaves;
  }

  /// Six little-endian words for each answer: leaf, subleaf, EAX, EBX, ECX, EDX.
  static std::optional<CpuidLeaves> from_bytes(std::string_view bytes) {
    static_assert(sizeof(Answer) == 24);
    const std::size_t count = bytes.size() / sizeof(Answer);
    if (count == 0 || count > most_answers || bytes.size() % sizeof(Answer) != 0) return std::nullopt;
    CpuidLeaves leaves;
    leaves.answers_.resize(count);
    std::memcpy(leaves.answers_.data(), bytes.data(), bytes.size());
    if (leaves.answers_.front().leaf != 0) return std::nullopt;
    return leaves;
  }

  std::string to_bytes() const {
    return {reinterpret_cast<const char*>(answers_.data()), answers_.size() * sizeof(Answer)};
  }

  /// Zeros for a leaf that the CPU lacks.
  CpuidRegisters at(std::uint32_t leaf, std::uint32_t subleaf = 0) const {
    for (const Answer& answer : answers_) {
      if (answer.leaf == leaf && answer.subleaf == subleaf) return answer.registers;
    }
    return {};
  }

  bool bit(std::uint32_t leaf, std::uint32_t subleaf, CpuidRegister which, unsigned index) const {
    return (at(leaf, subleaf)[which] >> index & 1) != 0;
  }

  X86Model model() const {
    std::string vendor;
    for (const CpuidRegister which : {ebx, edx, ecx}) {
      for (unsigned shift = 0; shift < 32; shift += 8) vendor += static_cast<char>(at(0)[which] >> shift);
    }
    const std::uint32_t signature = at(1)[eax];
    std::uint32_t family = bit_field(signature, 8, 4);
    std::uint32_t number = bit_field(signature, 4, 4);
    if (family == 0xf) family += bit_field(signature, 20, 8);
    if (family >= 6) number += bit_field(signature, 16, 4) << 4;
    return {std::string(trim(vendor)), static_cast<int>(family), static_cast<int>(number)};
  }

  bool hybrid() const { return bit(7, 0, edx, 15) || bit(amd_core_type_leaf, 0, eax, 30); }

  /// The leaves of the machine have them unless it is hybrid.
  std::vector<CpuidCache> caches() const {
    const std::uint32_t leaf = at(intel_cache_leaf)[eax] != 0 ? intel_cache_leaf : amd_cache_leaf;
    std::vector<CpuidCache> found;
    for (std::uint32_t index = 0; index < most_caches; ++index) {
      const CpuidRegisters r = at(leaf, index);
      const std::uint32_t type = bit_field(r[eax], 0, 5);
      if (type < 1 || type > 3) break;
      const auto line_bytes = static_cast<int>(bit_field(r[ebx], 0, 12) + 1);
      const auto ways = static_cast<int>(bit_field(r[ebx], 22, 10) + 1);
      const std::int64_t partitions = bit_field(r[ebx], 12, 10) + 1;
      const std::int64_t sets = bit_field(r[ecx], 0, 24) + 1;
      const Cache cache{
          .level = static_cast<int>(bit_field(r[eax], 5, 3)),
          .type = std::array{CacheType::data, CacheType::instruction, CacheType::unified}[type - 1],
          .bytes = sets * partitions * ways * line_bytes,
          .line_bytes = line_bytes,
          .ways = ways};
      // The count of sharers is of APIC ids, many of which no CPU holds.
      found.push_back({cache, static_cast<unsigned>(std::bit_width(bit_field(r[eax], 14, 12)))});
    }
    return found;
  }

  /// These two need the leaves of one CPU.
  std::optional<CoreSize> core_size() const {
    if (bit(amd_core_type_leaf, 0, eax, 30)) {
      return bit_field(at(amd_core_type_leaf)[ebx], 28, 4) == 0 ? CoreSize::big : CoreSize::little;
    }
    const std::uint32_t type = bit_field(at(intel_core_type_leaf)[eax], 24, 8);
    if (type == 0x20) return CoreSize::little;
    if (type == 0x40) return CoreSize::big;
    return std::nullopt;
  }

  std::uint32_t apic_id() const {
    return at(x2apic_leaf)[ebx] != 0 ? at(x2apic_leaf)[edx] : bit_field(at(1)[ebx], 24, 8);
  }

 private:
  struct Answer {
    std::uint32_t leaf;
    std::uint32_t subleaf;
    CpuidRegisters registers;
  };

  static constexpr std::uint32_t extended_leaves = 0x80000000;
  static constexpr std::uint32_t x2apic_leaf = 0xb;
  static constexpr std::uint32_t intel_cache_leaf = 4;
  static constexpr std::uint32_t intel_core_type_leaf = 0x1a;
  static constexpr std::uint32_t amd_cache_leaf = 0x8000001d;
  static constexpr std::uint32_t amd_core_type_leaf = 0x80000026;
  static constexpr std::uint32_t most_caches = 8;
  static constexpr std::size_t most_answers = 256;

  static std::uint32_t bit_field(std::uint32_t value, unsigned lowest, unsigned count) {
    return value >> lowest & ((1U << count) - 1);
  }

  CpuidRegisters ask(const Instruction& cpuid, std::uint32_t leaf, std::uint32_t subleaf = 0) {
    // Past its highest leaf, an Intel CPU repeats that leaf's answer.
    const std::uint32_t range = leaf & extended_leaves;
    if (leaf != range && leaf != xcr0_leaf && leaf > at(range)[eax]) return {};
    answers_.push_back({leaf, subleaf, cpuid(leaf, subleaf)});
    return answers_.back().registers;
  }

  void ask_for_caches(const Instruction& cpuid) {
    for (const std::uint32_t leaf : {intel_cache_leaf, amd_cache_leaf}) {
      for (std::uint32_t index = 0; index < most_caches; ++index) {
        if (bit_field(ask(cpuid, leaf, index)[eax], 0, 5) == 0) break;
      }
    }
  }

  std::vector<Answer> answers_;
};

/// Those that cpuid gives, unless they need registers that the OS does not save, and those in `flags`. Most
/// flags of /proc/cpuinfo are about the kernel, and left out.
std::vector<Feature> x86_features(const CpuidLeaves& leaves, std::string_view flags = "");

}  // namespace zonetrace::cpu
