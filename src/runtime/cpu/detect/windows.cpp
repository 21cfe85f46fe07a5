#include <numeric>

#include "runtime/cpu/designs/features.hpp"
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
  if (arm) {
    std::string_view rest = names;
    for (std::string_view name; !(name = take_word(rest)).empty();)
      survey.info.features.push_back(arm_feature(name));
  } else {
    for (const Feature& feature : x86_features(survey.cpuid.value_or(CpuidLeaves()))) {
      names.append(feature.name).append(" ");
    }
    survey.info.features = x86_features(names);
  }
}

void apply_cores_and_packages(Survey& survey, const LogicalProcessors& processors) {
  for (const WindowsCore& core : processors.cores) {
    for (const int id : core.cpus) {
      survey.find(id)->core = core.cpus.front();
      survey.ranks[id] = core.efficiency_class;
    }
  }
  for (const CpuList& package : processors.packages) {
    for (const int id : package) survey.find(id)->package = package.front();
  }
}

void apply_cpu_sets(Survey& survey, const CpuSets& cpu_sets, const ProcessorGroups& groups) {
  for (const CpuSet& set : cpu_sets.sets) {
    const auto id = groups.number(set.place);
    if (!id) continue;
    Cpu& cpu = *survey.find(*id);
    if (!cpu.core) cpu.core = cpu_limit + set.place.group * 256 + set.core_index;
    survey.ranks[*id] = set.efficiency_class;
  }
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
  LogicalProcessors processors =
      decode_logical_processors(reader.bytes("core", windows_file::logical_processors).value_or(""));
  const CpuSets cpu_sets = decode_cpu_sets(reader.bytes("class", windows_file::cpu_sets).value_or(""));
  if (processors.damaged) reader.note("core", "the answer of GetLogicalProcessorInformationEx is damaged");
  if (cpu_sets.damaged) reader.note("class", "the answer of GetSystemCpuSetInformation is damaged");

  ProcessorGroups& groups = processors.groups;
  if (groups.count() == 0 || processors.damaged) {
    for (const CpuSet& set : cpu_sets.sets) groups.cover(set.place.group, set.place.index + 1);
  }
  CpuList ids(groups.cpu_count());
  std::iota(ids.begin(), ids.end(), 0);
  survey.add_cpus(ids);

  survey.rank_source = "EfficiencyClass";
  apply_cores_and_packages(survey, processors);
  apply_cpu_sets(survey, cpu_sets, groups);
  survey.renumber(&Cpu::core);
  survey.renumber(&Cpu::package);
  read_windows_designs(survey);
  read_windows_features(survey);
  read_base_clocks(survey, groups);

  info.caches = std::move(processors.caches);
  if (survey.x86) complete_caches_from_cpuid(survey);
  if (info.caches.empty()) reader.note("caches", "GetLogicalProcessorInformationEx lists none");
  survey.cluster_by_second_level_cache();

  if (survey.x86) info.chip = single_spaced(reader.text("chip", process_file::cpuid_brand).value_or(""));
  if (info.chip.empty())
    info.chip = single_spaced(reader.text("chip", windows_file::processor_name).value_or(""));
  if (info.chip.empty()) reader.note("chip", "neither cpuid nor the registry names it");
}

}  // namespace zonetrace::cpu
