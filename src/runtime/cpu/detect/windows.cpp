#include "runtime/cpu/designs/cpuid.hpp"
#include "runtime/cpu/detect/survey.hpp"
#include "runtime/cpu/detect/windows_records.hpp"
#include "runtime/cpu/source/process_files.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {
namespace {

/// A PF_ number of IsProcessorFeaturePresent, and Linux's names for what it promises.
struct ProcessorFeature {
  int number;
  std::string_view names;
};

constexpr ProcessorFeature x86_processor_features[] = {
    {3, "mmx"},    {6, "sse"},     {8, "tsc"},      {10, "sse2"},  {13, "pni"},    {14, "cx16"},
    {17, "xsave"}, {28, "rdrand"}, {32, "rdtscp"},  {36, "ssse3"}, {37, "sse4_1"}, {38, "sse4_2"},
    {39, "avx"},   {40, "avx2"},   {41, "avx512f"}, {42, "erms"},  {60, "bmi2"},
};

constexpr ProcessorFeature arm_processor_features[] = {
    {19, "fp asimd"}, {30, "aes pmull sha1 sha2"},
    {31, "crc32"},    {34, "atomics"},
    {43, "asimddp"},  {44, "jscvt"},
    {45, "lrcpc"},    {46, "sve"},
    {47, "sve2"},     {62, "uscat"},
    {64, "sha3"},     {65, "sha512"},
    {66, "i8mm"},     {67, "fphp asimdhp"},
    {68, "bf16"},     {70, "sme"},
    {71, "sme2"},
};

/// False also means that this Windows has never heard of the feature, so cpuid adds to it.
void read_windows_features(Survey& survey) {
  const CpuList present =
      survey.reader.cpus("features", windows_file::processor_features).value_or(CpuList());
  const bool arm = survey.info.architecture.starts_with("arm");
  std::string names;
  for (const auto& [number, promised] :
       arm ? std::span<const ProcessorFeature>(arm_processor_features) : x86_processor_features) {
    if (std::binary_search(present.begin(), present.end(), number)) names.append(promised).append(" ");
  }
  if (!arm) survey.info.features = x86_features(survey.cpuid.value_or(CpuidLeaves()), names);
  for (std::string_view rest = names; arm && !rest.empty();)
    survey.info.features.push_back(arm_feature(take_word(rest)));
}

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

/// One record of GetLogicalProcessorInformationEx.
void apply_relation(Survey& survey, std::string_view record, const ProcessorGroups& groups) {
  CpuList cpus;
  each_affinity(record, [&](int group, std::uint64_t mask) { groups.append_cpus(group, mask, cpus); });
  if (cpus.empty()) return;
  std::sort(cpus.begin(), cpus.end());
  const auto relation = field_at<std::uint32_t>(record, 0);
  if (relation == core_relation) {
    for (const int id : cpus) {
      survey.find(id)->core = cpus.front();
      survey.ranks[id] = field_at<std::uint8_t>(record, 9);
    }
  } else if (relation == package_relation) {
    for (const int id : cpus) survey.find(id)->package = cpus.front();
  } else if (auto cache = decode_cache(record, std::move(cpus))) {
    survey.info.caches.push_back(*std::move(cache));
  }
}

/// The CPUs, with their cores, packages, caches and ranks.
ProcessorGroups read_windows_topology(Survey& survey) {
  FactReader& reader = survey.reader;
  bool damaged = false, sets_damaged = false;
  const std::string logical(reader.bytes("core", windows_file::logical_processors).value_or(""));
  const auto relations = split_records(logical, 4, damaged);
  auto sets = split_records(reader.bytes("class", windows_file::cpu_sets).value_or(""), 0, sets_damaged);
  std::erase_if(sets,
                [](std::string_view set) { return field_at<std::uint32_t>(set, 4) != 0 || set.size() < 20; });
  if (damaged) reader.note("core", "the answer of GetLogicalProcessorInformationEx is damaged");
  if (sets_damaged) reader.note("class", "the answer of GetSystemCpuSetInformation is damaged");
  enum CpuSetOffset { group_at = 12, index_at = 14, core_index_at = 15, efficiency_class_at = 18 };

  // The record of the groups comes last, and the numbers of all others depend on it.
  ProcessorGroups groups;
  for (const std::string_view record : relations) read_group_sizes(record, groups);
  if (groups.count() == 0 || damaged) {
    for (const std::string_view set : sets)
      groups.cover(field_at<std::uint16_t>(set, group_at), field_at<std::uint8_t>(set, index_at) + 1);
  }
  for (int id = 0; id < groups.cpu_count(); ++id) survey.info.cpus.push_back({.id = id});

  for (const std::string_view record : relations) apply_relation(survey, record, groups);
  for (const std::string_view set : sets) {
    const int group = field_at<std::uint16_t>(set, group_at);
    const auto id = groups.number(group, field_at<std::uint8_t>(set, index_at));
    if (!id) continue;
    Cpu& cpu = *survey.find(*id);
    if (!cpu.core) cpu.core = cpu_limit + group * 256 + field_at<std::uint8_t>(set, core_index_at);
    survey.ranks[*id] = field_at<std::uint8_t>(set, efficiency_class_at);
  }
  survey.rank_source = "EfficiencyClass";
  survey.renumber(&Cpu::core);
  survey.renumber(&Cpu::package);
  return groups;
}

void read_base_clocks(Survey& survey, const ProcessorGroups& groups) {
  for (int group = 0; group < groups.count(); ++group) {
    const auto bytes =
        survey.reader.bytes("base_khz", std::string(windows_file::power_of_group) + std::to_string(group));
    for (int index = 0; bytes && index < groups.size_of(group); ++index) {
      survey.find(groups.first_of(group) + index)->base_khz = decode_processor_power(*bytes, index).base_khz;
    }
  }
  if (!survey.cpus_where([](const Cpu& cpu) { return !cpu.base_khz; }).empty()) {
    survey.reader.note("base_khz", "CallNtPowerInformation gave none");
  }
  for (const char* fact : {"min_khz", "max_khz"})
    survey.reader.note(fact, "Windows gives only the base clock");
  survey.reader.note("capacity", "only Linux estimates it");
}

void read_windows_designs(Survey& survey) {
  for (Cpu& cpu : survey.info.cpus) {
    const std::string path = std::string(process_file::midr_on) + std::to_string(cpu.id);
    cpu.midr = survey.reader.number("microarchitecture", path, 1, UINT32_MAX);
    name_arm_core(cpu);
  }
  // An x86 program under emulation gets a made-up cpuid, but the true MIDR.
  survey.x86 = survey.cpuid && survey.cpus_where([](const Cpu& cpu) { return cpu.midr; }).empty();
  if (survey.x86) {
    rank_by_cpuid(survey);
    name_x86_cores(survey, survey.cpuid->model());
  }
  if (!survey.cpus_where([](const Cpu& cpu) { return cpu.microarchitecture.empty(); }).empty()) {
    survey.reader.note("microarchitecture", "neither cpuid nor the registry gives an ID");
  }
}

}  // namespace

void survey_windows(Survey& survey) {
  FactReader& reader = survey.reader;
  Info& info = survey.info;
  const ProcessorGroups groups = read_windows_topology(survey);
  read_windows_designs(survey);
  read_windows_features(survey);
  read_base_clocks(survey, groups);

  if (survey.x86) complete_caches_from_cpuid(survey);
  if (info.caches.empty()) reader.note("caches", "GetLogicalProcessorInformationEx lists none");
  survey.cluster_by_second_level_cache();

  if (survey.x86) info.chip = single_spaced(reader.text("chip", process_file::cpuid_brand).value_or(""));
  if (info.chip.empty())
    info.chip = single_spaced(reader.text("chip", windows_file::processor_name).value_or(""));
  if (info.chip.empty()) reader.note("chip", "neither cpuid nor the registry names it");
}

}  // namespace zonetrace::cpu
