#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "zonetrace/cpu.hpp"

// From ID numbers to the names of core designs and their features.
namespace zonetrace::cpu {

/// The project's own ranking of designs, for the class rule.
enum class CoreSize : std::uint8_t { little, big, huge };

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): rows leave out the last members
struct ArmPart {
  std::uint8_t implementer;
  std::uint16_t part;
  CoreSize size;
  std::string_view core;
  /// The vendor's name for it, where that differs.
  std::string_view alias = {};
  /// Negative for any.
  int variant = -1;
};

constexpr std::uint32_t make_midr(std::uint32_t implementer, std::uint32_t variant, std::uint32_t part,
                                  std::uint32_t revision) {
  return implementer << 24 | variant << 20 | 0xfU << 16 | part << 4 | revision;
}

/// The bits of a MIDR that name a design: implementer and part.
constexpr std::uint32_t midr_design(std::uint32_t midr) { return midr & 0xff00fff0; }

/// Null for a part that is not in the table.
const ArmPart* find_arm_part(std::uint32_t midr);

/// Sets the vendor, microarchitecture and alias of a CPU that has a MIDR.
void name_arm_core(Cpu& cpu);

using Hwcaps = std::array<std::uint64_t, 3>;

/// `arm64` is about the process: a 32-bit one gets the 32-bit bits on any kernel.
std::vector<Feature> arm_features(const Hwcaps& hwcaps, bool arm64);
/// The meaning is empty for a name that is not in the tables.
Feature arm_feature(std::string_view name);

struct X86Model {
  /// As cpuid spells it: "GenuineIntel".
  std::string vendor_id;
  int family = 0;
  int model = 0;
};

/// True for a model that is sold with two kinds of core.
bool is_hybrid_model(const X86Model& model);

/// Sets the vendor and microarchitecture. `size` matters on hybrid chips alone.
void name_x86_core(Cpu& cpu, const X86Model& model, std::optional<CoreSize> size);

}  // namespace zonetrace::cpu
