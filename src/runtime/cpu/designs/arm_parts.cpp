#include <utility>

#include "runtime/cpu/designs/designs.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {
namespace {

constexpr std::pair<std::uint8_t, std::string_view> arm_vendors[] = {
    {0x41, "Arm"},    {0x42, "Broadcom"},      {0x43, "Cavium"},    {0x46, "Fujitsu"}, {0x48, "HiSilicon"},
    {0x4e, "NVIDIA"}, {0x50, "Applied Micro"}, {0x51, "Qualcomm"},  {0x53, "Samsung"}, {0x56, "Marvell"},
    {0x61, "Apple"},  {0x68, "Huaxintong"},    {0x6d, "Microsoft"}, {0xc0, "Ampere"},
};

constexpr CoreSize little = CoreSize::little;
constexpr CoreSize big = CoreSize::big;
constexpr CoreSize huge = CoreSize::huge;

// A part number means nothing without its implementer.
constexpr ArmPart arm_parts[] = {
    {0x41, 0x926, little, "ARM926"},
    {0x41, 0xb02, little, "ARM11 MPCore"},
    {0x41, 0xb36, little, "ARM1136"},
    {0x41, 0xb56, little, "ARM1156"},
    {0x41, 0xb76, little, "ARM1176"},
    {0x41, 0xc05, little, "Cortex-A5"},
    {0x41, 0xc07, little, "Cortex-A7"},
    {0x41, 0xc08, little, "Cortex-A8"},
    {0x41, 0xc09, big, "Cortex-A9"},
    {0x41, 0xc0c, big, "Cortex-A12"},
    {0x41, 0xc0d, big, "Cortex-A12"},
    {0x41, 0xc0e, big, "Cortex-A17"},
    {0x41, 0xc0f, big, "Cortex-A15"},
    {0x41, 0xd01, little, "Cortex-A32"},
    {0x41, 0xd02, little, "Cortex-A34"},
    {0x41, 0xd03, little, "Cortex-A53"},
    {0x41, 0xd04, little, "Cortex-A35"},
    {0x41, 0xd05, little, "Cortex-A55"},
    {0x41, 0xd06, little, "Cortex-A65"},
    {0x41, 0xd07, big, "Cortex-A57"},
    {0x41, 0xd08, big, "Cortex-A72"},
    {0x41, 0xd09, big, "Cortex-A73"},
    {0x41, 0xd0a, big, "Cortex-A75"},
    {0x41, 0xd0b, big, "Cortex-A76"},
    {0x41, 0xd0c, big, "Neoverse N1"},
    {0x41, 0xd0d, big, "Cortex-A77"},
    {0x41, 0xd0e, big, "Cortex-A76AE"},
    {0x41, 0xd40, huge, "Neoverse V1"},
    {0x41, 0xd41, big, "Cortex-A78"},
    {0x41, 0xd42, big, "Cortex-A78AE"},
    {0x41, 0xd43, little, "Cortex-A65AE"},
    {0x41, 0xd44, huge, "Cortex-X1"},
    {0x41, 0xd46, little, "Cortex-A510"},
    {0x41, 0xd47, big, "Cortex-A710"},
    {0x41, 0xd48, huge, "Cortex-X2"},
    {0x41, 0xd49, big, "Neoverse N2"},
    {0x41, 0xd4a, little, "Neoverse E1"},
    {0x41, 0xd4b, big, "Cortex-A78C"},
    {0x41, 0xd4c, huge, "Cortex-X1C"},
    {0x41, 0xd4d, big, "Cortex-A715"},
    {0x41, 0xd4e, huge, "Cortex-X3"},
    {0x41, 0xd4f, huge, "Neoverse V2"},
    {0x41, 0xd80, little, "Cortex-A520"},
    {0x41, 0xd81, big, "Cortex-A720"},
    {0x41, 0xd82, huge, "Cortex-X4"},
    {0x41, 0xd83, huge, "Neoverse V3AE"},
    {0x41, 0xd84, huge, "Neoverse V3"},
    {0x41, 0xd85, huge, "Cortex-X925"},
    {0x41, 0xd87, big, "Cortex-A725"},
    {0x41, 0xd88, little, "Cortex-A520AE"},
    {0x41, 0xd89, big, "Cortex-A720AE"},
    {0x41, 0xd8a, little, "C1-Nano"},
    {0x41, 0xd8b, big, "C1-Pro"},
    {0x41, 0xd8c, huge, "C1-Ultra"},
    {0x41, 0xd8e, big, "Neoverse N3"},
    {0x41, 0xd8f, little, "Cortex-A320"},
    {0x41, 0xd90, huge, "C1-Premium"},
    {0x42, 0x00f, big, "Brahma B15"},
    {0x42, 0x100, little, "Brahma B53"},
    {0x42, 0x516, big, "ThunderX2", "Vulcan"},
    {0x43, 0x0a0, little, "ThunderX"},
    {0x43, 0x0a1, little, "ThunderX", "ThunderX 88xx"},
    {0x43, 0x0a2, little, "ThunderX", "ThunderX 81xx"},
    {0x43, 0x0a3, little, "ThunderX", "ThunderX 83xx"},
    {0x43, 0x0af, big, "ThunderX2"},
    {0x43, 0x0b0, big, "Octeon TX2"},
    {0x43, 0x0b1, big, "Octeon TX2", "Octeon TX2 98xx"},
    {0x43, 0x0b2, big, "Octeon TX2", "Octeon TX2 96xx"},
    {0x43, 0x0b3, big, "Octeon TX2", "Octeon TX2 95xx"},
    {0x43, 0x0b4, big, "Octeon TX2", "Octeon TX2 95xxN"},
    {0x43, 0x0b5, big, "Octeon TX2", "Octeon TX2 95xxMM"},
    {0x43, 0x0b6, big, "Octeon TX2", "Octeon TX2 95xxO"},
    {0x43, 0x0b8, big, "ThunderX3"},
    {0x46, 0x001, big, "A64FX"},
    {0x46, 0x003, big, "Monaka"},
    {0x48, 0xd01, big, "TaiShan V110"},
    {0x48, 0xd02, big, "HIP09"},
    {0x48, 0xd06, big, "HIP12"},
    {0x48, 0xd40, big, "Cortex-A76"},  // the big and middle cores of the Kirin 980
    {0x4e, 0x000, big, "Denver"},
    {0x4e, 0x003, big, "Denver 2"},
    {0x4e, 0x004, big, "Carmel"},
    {0x4e, 0x010, big, "Olympus"},
    {0x50, 0x000, big, "X-Gene"},
    {0x51, 0x001, big, "Oryon"},
    {0x51, 0x002, big, "Oryon V3"},
    {0x51, 0x00f, big, "Scorpion"},
    {0x51, 0x02d, big, "Scorpion"},
    {0x51, 0x04d, big, "Krait"},
    {0x51, 0x06f, big, "Krait"},
    {0x51, 0x200, big, "Kryo"},
    {0x51, 0x201, little, "Kryo", "Kryo Silver"},
    {0x51, 0x205, big, "Kryo", "Kryo Gold"},
    {0x51, 0x211, little, "Kryo", "Kryo Silver"},
    {0x51, 0x800, big, "Cortex-A73", "Kryo 2xx Gold"},
    {0x51, 0x801, little, "Cortex-A53", "Kryo 2xx Silver"},
    {0x51, 0x802, big, "Cortex-A75", "Kryo 3xx Gold"},
    {0x51, 0x803, little, "Cortex-A55", "Kryo 3xx Silver"},
    {0x51, 0x804, big, "Cortex-A76", "Kryo 4xx Gold"},
    {0x51, 0x805, little, "Cortex-A55", "Kryo 4xx/5xx Silver"},
    {0x51, 0xc00, big, "Falkor"},
    {0x51, 0xc01, big, "Saphira"},
    {0x53, 0x001, big, "Exynos M1", "", 1},
    {0x53, 0x001, big, "Exynos M2", "", 4},
    {0x53, 0x002, big, "Exynos M3"},
    {0x53, 0x003, huge, "Exynos M4"},
    {0x53, 0x004, huge, "Exynos M5"},
    {0x56, 0x581, big, "PJ4"},
    {0x56, 0x584, big, "PJ4", "PJ4B-MP"},
    {0x61, 0x020, little, "Icestorm", "A14 Icestorm"},
    {0x61, 0x021, big, "Firestorm", "A14 Firestorm"},
    {0x61, 0x022, little, "Icestorm", "M1 Icestorm"},
    {0x61, 0x023, big, "Firestorm", "M1 Firestorm"},
    {0x61, 0x024, little, "Icestorm", "M1 Pro Icestorm"},
    {0x61, 0x025, big, "Firestorm", "M1 Pro Firestorm"},
    {0x61, 0x028, little, "Icestorm", "M1 Max Icestorm"},
    {0x61, 0x029, big, "Firestorm", "M1 Max Firestorm"},
    {0x61, 0x032, little, "Blizzard", "M2 Blizzard"},
    {0x61, 0x033, big, "Avalanche", "M2 Avalanche"},
    {0x61, 0x034, little, "Blizzard", "M2 Pro Blizzard"},
    {0x61, 0x035, big, "Avalanche", "M2 Pro Avalanche"},
    {0x61, 0x038, little, "Blizzard", "M2 Max Blizzard"},
    {0x61, 0x039, big, "Avalanche", "M2 Max Avalanche"},
    {0x61, 0x042, little, "Sawtooth", "M3 Sawtooth"},
    {0x61, 0x043, big, "Everest", "M3 Everest"},
    {0x61, 0x044, little, "Sawtooth", "M3 Pro Sawtooth"},
    {0x61, 0x045, big, "Everest", "M3 Pro Everest"},
    {0x61, 0x048, little, "Sawtooth", "M3 Max Sawtooth"},
    {0x61, 0x049, big, "Everest", "M3 Max Everest"},
    {0x61, 0x052, little, "Sawtooth", "M4 Sawtooth"},
    {0x61, 0x053, big, "Everest", "M4 Everest"},
    {0x68, 0x000, big, "Phecda"},
    {0x6d, 0xd49, big, "Neoverse N2", "Azure Cobalt 100"},
    {0xc0, 0xac3, big, "Ampere-1"},
    {0xc0, 0xac4, big, "Ampere-1A"},
};

}  // namespace

const ArmPart* find_arm_part(std::uint32_t midr) {
  const auto variant = static_cast<int>(midr >> 20 & 0xf);
  for (const ArmPart& row : arm_parts) {
    const bool same_design = midr_design(make_midr(row.implementer, 0, row.part, 0)) == midr_design(midr);
    if (same_design && (row.variant < 0 || row.variant == variant)) return &row;
  }
  return nullptr;
}

void name_arm_core(Cpu& cpu) {
  if (!cpu.midr) return;
  const std::uint32_t implementer = *cpu.midr >> 24;
  cpu.vendor = "implementer " + format_hex(implementer, 2);
  for (const auto& [number, name] : arm_vendors) {
    if (number == implementer) cpu.vendor = name;
  }
  if (const ArmPart* part = find_arm_part(*cpu.midr)) {
    cpu.microarchitecture = part->core;
    cpu.alias = part->alias;
  } else {
    cpu.microarchitecture = "part " + format_hex(*cpu.midr >> 4 & 0xfff, 3);
  }
}

}  // namespace zonetrace::cpu
