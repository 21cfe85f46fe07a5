#include <tuple>

#include "runtime/cpu/detect/survey.hpp"
#include "runtime/cpu/source/process_files.hpp"

namespace zonetrace::cpu {
namespace {

std::optional<CpuidLeaves> leaves_on(Survey& survey, std::string_view fact, const Cpu& cpu) {
  if (!survey.cpuid || !cpu.online) return std::nullopt;
  return survey.reader.leaves(fact, std::string(process_file::cpuid_on) + std::to_string(cpu.id));
}

bool caches_fall_short(const std::vector<Cache>& caches) {
  const auto has = [&](int level, CacheType type) {
    return std::any_of(caches.begin(), caches.end(),
                       [&](const Cache& cache) { return cache.level == level && cache.type == type; });
  };
  const auto partial = [](const Cache& cache) { return !cache.bytes || !cache.line_bytes; };
  return !has(1, CacheType::data) || !has(1, CacheType::instruction) || !has(2, CacheType::unified) ||
         !has(3, CacheType::unified) || std::any_of(caches.begin(), caches.end(), partial);
}

}  // namespace

bool ranks_differ(const std::map<int, int>& ranks) {
  return std::any_of(ranks.begin(), ranks.end(),
                     [&](const auto& entry) { return entry.second != ranks.begin()->second; });
}

void rank_by_cpuid(Survey& survey) {
  if (!survey.cpuid || !survey.cpuid->hybrid() || ranks_differ(survey.ranks)) return;
  std::map<int, int> ranks;
  for (const Cpu& cpu : survey.info.cpus) {
    const auto leaves = leaves_on(survey, "class", cpu);
    if (const auto size = leaves ? leaves->core_size() : std::nullopt)
      ranks[cpu.id] = static_cast<int>(*size);
  }
  if (ranks.empty()) return;
  survey.ranks = std::move(ranks);
  survey.rank_source = "core type in cpuid";
}

void name_x86_cores(Survey& survey, const X86Model& model) {
  const bool mixed = ranks_differ(survey.ranks);
  // Chips of a hybrid model are also sold with their big cores alone.
  const bool uniform = !mixed && (survey.cpuid ? !survey.cpuid->hybrid() : !is_hybrid_model(model));
  int top = 0;
  for (const auto& [id, rank] : survey.ranks) top = std::max(top, rank);
  for (Cpu& cpu : survey.info.cpus) {
    std::optional<CoreSize> size;
    const auto rank = survey.ranks.find(cpu.id);
    if (mixed && rank != survey.ranks.end()) size = rank->second == top ? CoreSize::big : CoreSize::little;
    name_x86_core(cpu, model, uniform ? CoreSize::big : size);
  }
  if (uniform && survey.ranks.empty()) {
    for (const Cpu& cpu : survey.info.cpus) survey.ranks[cpu.id] = static_cast<int>(CoreSize::big);
  }
}

void complete_caches_from_cpuid(Survey& survey) {
  std::vector<Cache>& caches = survey.info.caches;
  // Asking means a visit to every CPU, so the OS is believed while its answer looks whole.
  if (!survey.cpuid || !caches_fall_short(caches)) return;

  using Key = std::tuple<int, CacheType, std::int64_t>;
  std::map<Key, std::size_t> reported;
  for (std::size_t i = 0; i < caches.size(); ++i) {
    for (const int id : caches[i].cpus) reported[{caches[i].level, caches[i].type, id}] = i;
  }
  std::map<Key, Cache> added;
  for (const Cpu& cpu : survey.info.cpus) {
    const auto leaves = leaves_on(survey, "caches", cpu);
    if (!leaves) continue;
    for (const auto& [cache, shared_bits] : leaves->caches()) {
      const std::uint32_t instance = leaves->apic_id() >> shared_bits;
      const auto known = reported.find({cache.level, cache.type, cpu.id});
      if (known == reported.end()) {
        added.try_emplace({cache.level, cache.type, instance}, cache).first->second.cpus.push_back(cpu.id);
        continue;
      }
      Cache& partial = caches[known->second];
      if (!partial.bytes) partial.bytes = cache.bytes;
      if (!partial.line_bytes) partial.line_bytes = cache.line_bytes;
      if (!partial.ways) partial.ways = cache.ways;
    }
  }
  for (auto& [key, cache] : added) caches.push_back(std::move(cache));
}

}  // namespace zonetrace::cpu
