#include "runtime/cpu/designs/cpuid.hpp"

#include <bit>
#include <cstring>

#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {
namespace {

constexpr std::uint32_t extended_leaves = 0x80000000;
constexpr std::uint32_t x2apic_leaf = 0xb;
constexpr std::uint32_t intel_cache_leaf = 4;
constexpr std::uint32_t intel_core_type_leaf = 0x1a;
constexpr std::uint32_t amd_cache_leaf = 0x8000001d;
constexpr std::uint32_t amd_core_type_leaf = 0x80000026;
constexpr std::uint32_t most_caches = 8;
constexpr std::size_t most_answers = 256;

std::uint32_t bit_field(std::uint32_t value, unsigned lowest, unsigned count) {
  return value >> lowest & ((1U << count) - 1);
}

}  // namespace

CpuidRegisters CpuidLeaves::ask(const Instruction& cpuid, std::uint32_t leaf, std::uint32_t subleaf) {
  // Past its highest leaf, an Intel CPU repeats that leaf's answer.
  const std::uint32_t range = leaf & extended_leaves;
  if (leaf != range && leaf != xcr0_leaf && leaf > at(range)[eax]) return {};
  answers_.push_back({leaf, subleaf, cpuid(leaf, subleaf)});
  return answers_.back().registers;
}

void CpuidLeaves::ask_for_caches(const Instruction& cpuid) {
  for (const std::uint32_t leaf : {intel_cache_leaf, amd_cache_leaf}) {
    for (std::uint32_t index = 0; index < most_caches; ++index) {
      if (bit_field(ask(cpuid, leaf, index)[eax], 0, 5) == 0) break;
    }
  }
}

CpuidLeaves CpuidLeaves::of_machine(const Instruction& cpuid) {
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

CpuidLeaves CpuidLeaves::of_this_cpu(const Instruction& cpuid) {
  CpuidLeaves leaves;
  for (const std::uint32_t leaf :
       {0U, 1U, x2apic_leaf, intel_core_type_leaf, extended_leaves, amd_core_type_leaf}) {
    leaves.ask(cpuid, leaf);
  }
  leaves.ask_for_caches(cpuid);
  return leaves;
}

std::optional<CpuidLeaves> CpuidLeaves::from_bytes(std::string_view bytes) {
  static_assert(sizeof(Answer) == 24);
  const std::size_t count = bytes.size() / sizeof(Answer);
  if (count == 0 || count > most_answers || bytes.size() % sizeof(Answer) != 0) return std::nullopt;
  CpuidLeaves leaves;
  leaves.answers_.resize(count);
  std::memcpy(leaves.answers_.data(), bytes.data(), bytes.size());
  if (leaves.answers_.front().leaf != 0) return std::nullopt;
  return leaves;
}

std::string CpuidLeaves::to_bytes() const {
  return {reinterpret_cast<const char*>(answers_.data()), answers_.size() * sizeof(Answer)};
}

CpuidRegisters CpuidLeaves::at(std::uint32_t leaf, std::uint32_t subleaf) const {
  for (const Answer& answer : answers_) {
    if (answer.leaf == leaf && answer.subleaf == subleaf) return answer.registers;
  }
  return {};
}

X86Model CpuidLeaves::model() const {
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

bool CpuidLeaves::hybrid() const { return bit(7, 0, edx, 15) || bit(amd_core_type_leaf, 0, eax, 30); }

std::optional<CoreSize> CpuidLeaves::core_size() const {
  if (bit(amd_core_type_leaf, 0, eax, 30)) {
    return bit_field(at(amd_core_type_leaf)[ebx], 28, 4) == 0 ? CoreSize::big : CoreSize::little;
  }
  const std::uint32_t type = bit_field(at(intel_core_type_leaf)[eax], 24, 8);
  if (type == 0x20) return CoreSize::little;
  if (type == 0x40) return CoreSize::big;
  return std::nullopt;
}

std::uint32_t CpuidLeaves::apic_id() const {
  return at(x2apic_leaf)[ebx] != 0 ? at(x2apic_leaf)[edx] : bit_field(at(1)[ebx], 24, 8);
}

std::vector<CpuidCache> CpuidLeaves::caches() const {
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

}  // namespace zonetrace::cpu
