#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <optional>
#include <string_view>
#include <vector>

#include "runtime/cpu/words.hpp"

// The buffers that Windows fills, decoded by their 64-bit offsets: older headers lack the fields,
// and the logic can be tested anywhere.
namespace zonetrace::cpu {

namespace windows_file {
/// GetLogicalProcessorInformationEx(RelationAll).
constexpr const char* logical_processors = "windows/logical_processors";
/// GetSystemCpuSetInformation.
constexpr const char* cpu_sets = "windows/cpu_sets";
/// CallNtPowerInformation(ProcessorInformation), followed by the number of the group that called.
constexpr std::string_view power_of_group = "windows/power_of_group/";
/// The numbers for which IsProcessorFeaturePresent is true, as a list like "3,6-8".
constexpr const char* processor_features = "windows/processor_features";
/// From the registry: ProcessorNameString, and each CPU's "CP 4000" at process_file::midr_on.
constexpr const char* processor_name = "windows/processor_name";
}  // namespace windows_file

constexpr int cpus_in_full_group = 64;

/// Zero past the end of the record.
template <class Integer>
Integer field_at(std::string_view record, std::size_t offset) {
  Integer value = 0;
  if (offset + sizeof value <= record.size()) std::memcpy(&value, record.data() + offset, sizeof value);
  return value;
}

/// Numbers CPUs across processor groups, which need not be full.
class ProcessorGroups {
 public:
  struct Affinity {
    int group = 0;
    std::uint64_t mask = 0;
  };

  /// Makes the group hold at least `size` CPUs.
  void cover(int group, int size) {
    if (size <= 0 || group >= cpu_limit / cpus_in_full_group) return;
    if (group >= count()) sizes_.resize(group + 1);
    sizes_[group] = std::clamp(size, sizes_[group], cpus_in_full_group);
  }

  int count() const { return static_cast<int>(sizes_.size()); }
  int size_of(int group) const { return group >= 0 && group < count() ? sizes_[group] : 0; }
  int first_of(int group) const {
    return std::accumulate(sizes_.begin(), sizes_.begin() + std::clamp(group, 0, count()), 0);
  }
  int cpu_count() const { return first_of(count()); }

  std::optional<int> number(int group, int index) const {
    if (index < 0 || index >= size_of(group)) return std::nullopt;
    return first_of(group) + index;
  }

  void append_cpus(int group, std::uint64_t mask, CpuList& cpus) const {
    const int first = first_of(group);
    for (int index = 0; index < size_of(group); ++index) {
      if ((mask >> index & 1) != 0) cpus.push_back(first + index);
    }
  }

  /// A thread's affinity lies in one group, so this picks the one that holds the most of `cpus`.
  Affinity fullest_group(std::span<const int> cpus) const {
    Affinity best;
    for (int group = 0, first = 0; group < count(); first += sizes_[group++]) {
      std::uint64_t mask = 0;
      for (const int cpu : cpus) {
        if (cpu >= first && cpu < first + sizes_[group]) mask |= std::uint64_t{1} << (cpu - first);
      }
      if (std::popcount(mask) > std::popcount(best.mask)) best = {group, mask};
    }
    return best;
  }

 private:
  std::vector<int> sizes_;
};

/// CurrentMhz is left out: it only repeats the base clock (microsoft/Windows-Dev-Performance, issue 100).
struct ProcessorPower {
  /// Windows calls it MaxMhz, but it is without turbo.
  std::optional<std::int64_t> base_khz;
  std::optional<std::int64_t> limit_khz;
};

constexpr std::size_t processor_power_size = 24;

inline ProcessorPower decode_processor_power(std::string_view bytes, int index) {
  const auto khz_at = [&](std::size_t offset) -> std::optional<std::int64_t> {
    const std::int64_t khz =
        std::int64_t{1000} * field_at<std::uint32_t>(bytes, index * processor_power_size + offset);
    return khz > 0 && khz <= khz_limit ? std::optional(khz) : std::nullopt;
  };
  return {khz_at(4), khz_at(12)};
}

}  // namespace zonetrace::cpu
