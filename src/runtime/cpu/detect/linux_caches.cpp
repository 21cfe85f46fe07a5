#include <array>
#include <utility>

#include "runtime/cpu/detect/linux.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {
namespace {

constexpr std::size_t most_cache_folders = 8;

/// Reads "32K".
std::optional<std::int64_t> parse_cache_size(std::string_view text) {
  const std::int64_t unit = text.ends_with('K') ? 1 << 10 : text.ends_with('M') ? 1 << 20 : 1;
  const auto count = parse_integer(text.substr(0, text.size() - (unit == 1 ? 0 : 1)), 0, INT32_MAX);
  return count ? std::optional(*count * unit) : std::nullopt;
}

std::optional<CacheType> parse_cache_type(std::string_view text) {
  for (const CacheType type : {CacheType::data, CacheType::instruction, CacheType::unified}) {
    if (same_letters(text, to_string(type))) return type;
  }
  return std::nullopt;
}

/// All but the size and the sharers.
std::optional<Cache> read_cache_shape(FactReader& reader, const std::string& folder) {
  const auto level = reader.number("caches", folder + "level", 1, 9);
  const auto type = reader.parsed("caches", folder + "type", parse_cache_type);
  if (!level || !type) {
    reader.note("caches", "/" + folder + " lacks its level or type");
    return std::nullopt;
  }
  // Firmware that does not know a figure says 0.
  const auto figure = [&](const char* name) -> std::optional<int> {
    const auto value = reader.number("caches", folder + name, 0, INT32_MAX);
    return value > 0 ? value : std::nullopt;
  };
  return Cache{.level = static_cast<int>(*level),
               .type = *type,
               .line_bytes = figure("coherency_line_size"),
               .ways = figure("ways_of_associativity")};
}

/// What has been read from the folders cache/indexN of one N.
struct CacheIndex {
  std::vector<bool> covered = std::vector<bool>(cpu_limit);
  std::optional<Cache> last;
  std::string last_design;
};

/// False if the CPU has no such folder.
bool read_cache(Survey& survey, const Cpu& cpu, const std::string& folder, CacheIndex& index) {
  FactReader& reader = survey.reader;
  auto sharers = reader.cpus("caches", folder + "shared_cpu_list");
  if (!sharers) {
    if (reader.last_was_missing() && reader.source().read(folder + "level").missing()) return false;
    reader.note("caches", describe_failure(folder + "shared_cpu_list", ENOENT));
    return true;
  }
  auto bytes = reader.parsed("caches", folder + "size", parse_cache_size);
  if (bytes == 0) bytes.reset();
  // Caches of one size, in one place of one design, are alike; that saves four files in six.
  const bool as_last = index.last && index.last->line_bytes && index.last->ways && bytes &&
                       index.last->bytes == bytes && index.last_design == cpu.microarchitecture;
  if (!as_last) {
    index.last = read_cache_shape(reader, folder);
    index.last_design = cpu.microarchitecture;
    if (!index.last) return true;
    index.last->bytes = bytes;
  }
  std::erase_if(*sharers, [&](int id) { return index.covered[id] || survey.find(id) == nullptr; });
  if (sharers->empty()) return true;
  for (const int id : *sharers) index.covered[id] = true;
  survey.info.caches.emplace_back(*index.last).cpus = *std::move(sharers);
  return true;
}

/// Works out what the kernel does, from the same numbers, and saves six files a cache.
/// Gives none unless every core is sure to have the caches of the one that was asked.
std::vector<Cache> uniform_x86_caches(const Survey& survey, const ProcCpuinfo& cpuinfo) {
  if (!survey.x86 || !survey.cpuid) return {};
  std::vector<std::pair<std::uint32_t, int>> by_apic_id;
  for (const Cpu& cpu : survey.info.cpus) {
    const auto apic_id = cpuinfo.listing_of(cpu.id).apic_id;
    if (!apic_id) return {};
    by_apic_id.emplace_back(*apic_id, cpu.id);
  }
  std::sort(by_apic_id.begin(), by_apic_id.end());
  // Sandboxes that make up /proc/cpuinfo give every CPU the same id.
  const auto same_id = [](const auto& a, const auto& b) { return a.first == b.first; };
  if (std::adjacent_find(by_apic_id.begin(), by_apic_id.end(), same_id) != by_apic_id.end()) return {};

  std::vector<Cache> caches;
  caches.reserve(4 * by_apic_id.size());
  for (const auto& [cache, shared_bits] : survey.cpuid->caches()) {
    const std::size_t first = caches.size();
    std::optional<std::uint32_t> instance;
    for (const auto& [apic_id, id] : by_apic_id) {
      if (std::exchange(instance, apic_id >> shared_bits) != apic_id >> shared_bits) caches.push_back(cache);
      caches.back().cpus.push_back(id);
    }
    // AMD stacks more cache on some dies of a chip than on others.
    if (cache.level == 3 && caches.size() > first + 1 && survey.info.cpus.front().vendor != "Intel")
      return {};
  }
  for (Cache& cache : caches) std::sort(cache.cpus.begin(), cache.cpus.end());
  return caches;
}

}  // namespace

void read_caches(Survey& survey, const ProcCpuinfo& cpuinfo) {
  survey.info.caches = uniform_x86_caches(survey, cpuinfo);
  if (!survey.info.caches.empty()) return;
  std::array<CacheIndex, most_cache_folders> indices;
  for (const Cpu& cpu : survey.info.cpus) {
    for (std::size_t n = 0; n < indices.size(); ++n) {
      if (indices[n].covered[cpu.id]) continue;
      if (!read_cache(survey, cpu, cpu_file(cpu.id, "cache/index" + std::to_string(n) + "/"), indices[n]))
        break;
    }
  }
  complete_caches_from_cpuid(survey);
}

}  // namespace zonetrace::cpu
