#include <algorithm>
#include <array>
#include <utility>

#include "runtime/cpu/designs/designs.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {
namespace {

constexpr std::pair<std::string_view, std::string_view> x86_vendors[] = {
    {"GenuineIntel", "Intel"},   {"AuthenticAMD", "AMD"}, {"HygonGenuine", "Hygon"},
    {"CentaurHauls", "Centaur"}, {"Shanghai", "Zhaoxin"},
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): rows leave out the last members
struct IntelDesign {
  /// Padded with zeros.
  std::array<int, 7> models;
  std::string_view core;
  /// The small core of a hybrid chip.
  std::string_view little_core = {};
  int family = 6;
};

constexpr IntelDesign intel_designs[] = {
    {{0x0e}, "Yonah"},
    {{0x0f, 0x16}, "Merom"},
    {{0x17, 0x1d}, "Penryn"},
    {{0x1a, 0x1e, 0x1f, 0x2e}, "Nehalem"},
    {{0x25, 0x2c, 0x2f}, "Westmere"},
    {{0x2a, 0x2d}, "Sandy Bridge"},
    {{0x3a, 0x3e}, "Ivy Bridge"},
    {{0x3c, 0x3f, 0x45, 0x46}, "Haswell"},
    {{0x3d, 0x47, 0x4f, 0x56}, "Broadwell"},
    {{0x4e, 0x55, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6}, "Skylake"},
    {{0x66}, "Palm Cove"},
    {{0x6a, 0x6c, 0x7d, 0x7e, 0x9d}, "Sunny Cove"},
    {{0xa7}, "Cypress Cove"},
    {{0x8c, 0x8d}, "Willow Cove"},
    {{0x8f}, "Golden Cove"},
    {{0xcf, 0xd7}, "Raptor Cove"},
    {{0xad, 0xae}, "Redwood Cove"},
    {{0x8a}, "Sunny Cove", "Tremont"},
    {{0x97, 0x9a}, "Golden Cove", "Gracemont"},
    {{0xb7, 0xba, 0xbf}, "Raptor Cove", "Gracemont"},
    {{0xaa, 0xac, 0xb5}, "Redwood Cove", "Crestmont"},
    {{0xbd, 0xc5, 0xc6}, "Lion Cove", "Skymont"},
    {{0xcc, 0xd5, 0xe5}, "Cougar Cove", "Darkmont"},
    {{0x01, 0x03}, "Coyote Cove", "Arctic Wolf", 18},
    {{0x1c, 0x26}, "Bonnell"},
    {{0x27, 0x35, 0x36}, "Saltwell"},
    {{0x37, 0x4a, 0x4d, 0x5a, 0x5d}, "Silvermont"},
    {{0x4c, 0x75}, "Airmont"},
    {{0x5c, 0x5f}, "Goldmont"},
    {{0x7a}, "Goldmont Plus"},
    {{0x86, 0x96, 0x9c}, "Tremont"},
    {{0xbe}, "Gracemont"},
    {{0xaf, 0xb6}, "Crestmont"},
    {{0xdd}, "Darkmont"},
    {{0x57}, "Knights Landing"},
    {{0x85}, "Knights Mill"},
};

/// The first row that fits is the answer.
struct AmdDesign {
  int family;
  int first_model;
  int last_model;
  std::string_view core;
};

constexpr AmdDesign amd_designs[] = {
    {0x0f, 0x00, 0xff, "K8"},          {0x10, 0x00, 0xff, "K10"},       {0x12, 0x00, 0xff, "K10"},
    {0x14, 0x00, 0xff, "Bobcat"},      {0x15, 0x00, 0x01, "Bulldozer"}, {0x15, 0x02, 0x1f, "Piledriver"},
    {0x15, 0x30, 0x3f, "Steamroller"}, {0x15, 0x60, 0x7f, "Excavator"}, {0x16, 0x00, 0x2f, "Jaguar"},
    {0x16, 0x30, 0x3f, "Puma"},        {0x17, 0x08, 0x08, "Zen+"},      {0x17, 0x18, 0x18, "Zen+"},
    {0x17, 0x00, 0x2f, "Zen"},         {0x17, 0x50, 0x5f, "Zen"},       {0x17, 0x30, 0xaf, "Zen 2"},
    {0x19, 0x10, 0x1f, "Zen 4"},       {0x19, 0x00, 0x5f, "Zen 3"},     {0x19, 0x60, 0xaf, "Zen 4"},
    {0x1a, 0x00, 0x4f, "Zen 5"},       {0x1a, 0x60, 0x7f, "Zen 5"},     {0x1a, 0xd0, 0xd7, "Zen 5"},
    {0x1a, 0x50, 0xaf, "Zen 6"},       {0x1a, 0xc0, 0xef, "Zen 6"},
};

const IntelDesign* find_intel_design(const X86Model& model) {
  if (!same_letters(model.vendor_id, "GenuineIntel") || model.model == 0) return nullptr;
  for (const IntelDesign& design : intel_designs) {
    if (design.family != model.family) continue;
    if (std::count(design.models.begin(), design.models.end(), model.model) != 0) return &design;
  }
  return nullptr;
}

/// Phoenix 2, Strix Point and Krackan Point have compact cores beside their full ones.
bool is_hybrid_amd_model(const X86Model& model) {
  if (!same_letters(model.vendor_id, "AuthenticAMD")) return false;
  if (model.family == 0x19) return model.model >= 0x78 && model.model <= 0x7f;
  return model.family == 0x1a && (model.model >> 4 == 0x2 || model.model >> 4 == 0x6);
}

std::string x86_core_name(const X86Model& model, std::optional<CoreSize> size) {
  if (const IntelDesign* design = find_intel_design(model)) {
    if (design->little_core.empty() || size == CoreSize::big) return std::string(design->core);
    if (size) return std::string(design->little_core);
    return std::string(design->core).append(" or ").append(design->little_core);
  }
  for (const AmdDesign& design : amd_designs) {
    if (same_letters(model.vendor_id, "AuthenticAMD") && design.family == model.family &&
        model.model >= design.first_model && model.model <= design.last_model) {
      if (!size && is_hybrid_amd_model(model))
        return std::string(design.core).append(" or ").append(design.core).append("c");
      return std::string(design.core).append(size == CoreSize::little ? "c" : "");
    }
  }
  return "family " + format_hex(model.family) + " model " + format_hex(model.model, 2);
}

}  // namespace

bool is_hybrid_model(const X86Model& model) {
  const IntelDesign* design = find_intel_design(model);
  return design != nullptr ? !design->little_core.empty() : is_hybrid_amd_model(model);
}

void name_x86_core(Cpu& cpu, const X86Model& model, std::optional<CoreSize> size) {
  cpu.vendor = model.vendor_id;
  for (const auto& [id, name] : x86_vendors) {
    if (same_letters(id, model.vendor_id)) cpu.vendor = name;
  }
  cpu.microarchitecture = x86_core_name(model, size);
}

}  // namespace zonetrace::cpu
