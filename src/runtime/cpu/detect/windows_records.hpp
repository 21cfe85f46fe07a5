#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <vector>

#include "zonetrace/cpu.hpp"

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
  struct Place {
    int group;
    int index;
  };

  struct Affinity {
    int group = 0;
    std::uint64_t mask = 0;
  };

  /// Makes the group hold at least `size` CPUs.
  void cover(int group, int size);

  int count() const { return static_cast<int>(sizes_.size()); }
  int size_of(int group) const { return group >= 0 && group < count() ? sizes_[group] : 0; }
  int first_of(int group) const;
  int cpu_count() const { return first_of(count()); }

  std::optional<int> number(Place place) const;
  void append_cpus(int group, std::uint64_t mask, CpuList& cpus) const;
  /// A thread's affinity lies in one group, so this picks the one that holds the most of `cpus`.
  Affinity fullest_group(std::span<const int> cpus) const;

 private:
  std::vector<int> sizes_;
};

struct WindowsCore {
  CpuList cpus;
  int efficiency_class = 0;
};

struct LogicalProcessors {
  ProcessorGroups groups;
  std::vector<WindowsCore> cores;
  std::vector<CpuList> packages;
  std::vector<Cache> caches;
  /// Set if the buffer ends in the middle of a record.
  bool damaged = false;
};

LogicalProcessors decode_logical_processors(std::string_view bytes);

struct CpuSet {
  ProcessorGroups::Place place;
  /// Within the group.
  int core_index = 0;
  int efficiency_class = 0;
};

struct CpuSets {
  std::vector<CpuSet> sets;
  bool damaged = false;
};

CpuSets decode_cpu_sets(std::string_view bytes);

/// CurrentMhz is left out: it only repeats the base clock (microsoft/Windows-Dev-Performance, issue 100).
struct ProcessorPower {
  /// Windows calls it MaxMhz, but it is without turbo.
  std::optional<std::int64_t> base_khz;
  std::optional<std::int64_t> limit_khz;
};

constexpr std::size_t processor_power_size = 24;

ProcessorPower decode_processor_power(std::string_view bytes, int index);

}  // namespace zonetrace::cpu
