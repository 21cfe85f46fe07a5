#include "runtime/cpu/detect/windows_records.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {
namespace {

enum Relationship : std::uint32_t {
  core_relation = 0,
  cache_relation = 2,
  package_relation = 3,
  group_relation = 4
};

constexpr std::size_t most_records = 16 * cpu_limit;

/// Records differ in size, and grow between versions of Windows.
std::vector<std::string_view> split_records(std::string_view bytes, std::size_t size_offset, bool& damaged) {
  std::vector<std::string_view> records;
  while (!bytes.empty()) {
    const std::size_t size = field_at<std::uint32_t>(bytes, size_offset);
    damaged = size < 8 || size > bytes.size() || records.size() == most_records;
    if (damaged) break;
    records.push_back(bytes.substr(0, size));
    bytes.remove_prefix(size);
  }
  return records;
}

/// Calls `visit(group, mask)` for each GROUP_AFFINITY of a core, package or cache.
template <class Visit>
void each_affinity(std::string_view record, Visit visit) {
  const auto relation = field_at<std::uint32_t>(record, 0);
  if (relation != core_relation && relation != package_relation && relation != cache_relation) return;
  const std::size_t first = relation == cache_relation ? 40 : 32;
  // Older systems leave a cache's count at 0, and give one.
  const std::size_t count = std::max<std::size_t>(1, field_at<std::uint16_t>(record, first - 2));
  for (std::size_t i = 0, at = first; i < count && at + 16 <= record.size(); ++i, at += 16) {
    visit(field_at<std::uint16_t>(record, at + 8), field_at<std::uint64_t>(record, at));
  }
}

void read_group_sizes(std::string_view record, ProcessorGroups& groups) {
  if (field_at<std::uint32_t>(record, 0) == group_relation) {
    const int count = field_at<std::uint16_t>(record, 10);
    for (int group = 0; group < count; ++group)
      groups.cover(group, field_at<std::uint8_t>(record, 33 + 48 * group));
  }
  each_affinity(record,
                [&](int group, std::uint64_t mask) { groups.cover(group, 64 - std::countl_zero(mask)); });
}

std::optional<Cache> decode_cache(std::string_view record, CpuList cpus) {
  constexpr CacheType types[] = {CacheType::unified, CacheType::instruction, CacheType::data};
  constexpr int fully_associative = 0xff;
  const auto type = field_at<std::uint32_t>(record, 16);
  if (type >= std::size(types)) return std::nullopt;
  Cache cache{.level = field_at<std::uint8_t>(record, 8), .type = types[type], .cpus = std::move(cpus)};
  const int ways = field_at<std::uint8_t>(record, 9);
  if (ways != 0 && ways != fully_associative) cache.ways = ways;
  if (const int line = field_at<std::uint16_t>(record, 10); line != 0) cache.line_bytes = line;
  if (const auto bytes = field_at<std::uint32_t>(record, 12); bytes != 0) cache.bytes = bytes;
  return cache;
}

}  // namespace

void ProcessorGroups::cover(int group, int size) {
  if (size <= 0 || group >= cpu_limit / cpus_in_full_group) return;
  if (group >= count()) sizes_.resize(group + 1);
  sizes_[group] = std::clamp(size, sizes_[group], cpus_in_full_group);
}

int ProcessorGroups::first_of(int group) const {
  return std::accumulate(sizes_.begin(), sizes_.begin() + std::clamp(group, 0, count()), 0);
}

std::optional<int> ProcessorGroups::number(Place place) const {
  if (place.index < 0 || place.index >= size_of(place.group)) return std::nullopt;
  return first_of(place.group) + place.index;
}

ProcessorGroups::Affinity ProcessorGroups::fullest_group(std::span<const int> cpus) const {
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

void ProcessorGroups::append_cpus(int group, std::uint64_t mask, CpuList& cpus) const {
  const int first = first_of(group);
  for (int index = 0; index < size_of(group); ++index) {
    if ((mask >> index & 1) != 0) cpus.push_back(first + index);
  }
}

LogicalProcessors decode_logical_processors(std::string_view bytes) {
  LogicalProcessors result;
  const std::vector<std::string_view> records = split_records(bytes, 4, result.damaged);
  // The record of the groups comes last, and the numbers of all others depend on it.
  for (const std::string_view record : records) read_group_sizes(record, result.groups);
  for (const std::string_view record : records) {
    CpuList cpus;
    each_affinity(record,
                  [&](int group, std::uint64_t mask) { result.groups.append_cpus(group, mask, cpus); });
    if (cpus.empty()) continue;
    std::sort(cpus.begin(), cpus.end());
    const auto relation = field_at<std::uint32_t>(record, 0);
    if (relation == core_relation) {
      result.cores.push_back({std::move(cpus), field_at<std::uint8_t>(record, 9)});
    } else if (relation == package_relation) {
      result.packages.push_back(std::move(cpus));
    } else if (auto cache = decode_cache(record, std::move(cpus))) {
      result.caches.push_back(*std::move(cache));
    }
  }
  return result;
}

CpuSets decode_cpu_sets(std::string_view bytes) {
  CpuSets result;
  for (const std::string_view record : split_records(bytes, 0, result.damaged)) {
    if (field_at<std::uint32_t>(record, 4) != 0 || record.size() < 20) continue;
    result.sets.push_back({.place = {field_at<std::uint16_t>(record, 12), field_at<std::uint8_t>(record, 14)},
                           .core_index = field_at<std::uint8_t>(record, 15),
                           .efficiency_class = field_at<std::uint8_t>(record, 18)});
  }
  return result;
}

ProcessorPower decode_processor_power(std::string_view bytes, int index) {
  const auto khz_at = [&](std::size_t offset) -> std::optional<std::int64_t> {
    const std::int64_t khz =
        std::int64_t{1000} * field_at<std::uint32_t>(bytes, index * processor_power_size + offset);
    return khz > 0 && khz <= khz_limit ? std::optional(khz) : std::nullopt;
  };
  return {khz_at(4), khz_at(12)};
}

}  // namespace zonetrace::cpu
