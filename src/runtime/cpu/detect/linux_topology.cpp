#include "runtime/cpu/detect/linux.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {
namespace {

/// Phones' kernels call each cluster a package. No cluster is this large, and no server's socket smaller.
constexpr int fewest_cpus_in_arm_socket = 16;

/// The groups that a list file of each CPU gives, such as "topology/thread_siblings_list".
/// No CPU is in two, and all are present.
std::vector<CpuList> read_groups(Survey& survey, std::string_view fact, std::string_view file) {
  std::vector<CpuList> groups;
  std::vector<bool> grouped(cpu_limit);
  for (const Cpu& cpu : survey.info.cpus) {
    if (grouped[cpu.id]) continue;
    auto group = survey.reader.cpus(fact, cpu_file(cpu.id, file));
    if (!group) continue;
    std::erase_if(*group, [&](int id) { return grouped[id] || survey.find(id) == nullptr; });
    for (const int id : *group) grouped[id] = true;
    if (!group->empty()) groups.push_back(*std::move(group));
  }
  return groups;
}

void number_groups(Survey& survey, const std::vector<CpuList>& groups, std::optional<int> Cpu::*member) {
  for (const CpuList& group : groups) {
    for (const int id : group) survey.find(id)->*member = group.front();
  }
  survey.renumber(member);
}

void read_package_ids(Survey& survey, const ProcCpuinfo& cpuinfo) {
  for (Cpu& cpu : survey.info.cpus) {
    cpu.package = cpuinfo.listing_of(cpu.id).package_id;
    // A kernel that knows of no packages says -1 for all, which makes one.
    if (!cpu.package) {
      cpu.package =
          survey.reader.number("package", cpu_file(cpu.id, "topology/physical_package_id"), -1, INT32_MAX);
    }
  }
  survey.renumber(&Cpu::package);
}

void read_cores(Survey& survey, const ProcCpuinfo& cpuinfo) {
  std::vector<Cpu>& cpus = survey.info.cpus;
  // A core id repeats in each package, and on some Opterons in each die, so it is the last resort.
  const auto without_smt = [&](const Cpu& cpu) {
    const ListedProcessor listed = cpuinfo.listing_of(cpu.id);
    return listed.cores && listed.cores == listed.siblings;
  };
  if (std::all_of(cpus.begin(), cpus.end(), without_smt)) {
    for (Cpu& cpu : cpus) cpu.core = cpu.id;
    survey.renumber(&Cpu::core);
    return;
  }
  const std::vector<CpuList> siblings = read_groups(survey, "core", "topology/thread_siblings_list");
  number_groups(survey, siblings, &Cpu::core);
  if (!siblings.empty()) return;
  std::map<std::pair<std::optional<int>, int>, int> numbers;
  for (Cpu& cpu : cpus) {
    if (const auto id = cpuinfo.listing_of(cpu.id).core_id) {
      cpu.core = numbers.try_emplace({cpu.package, *id}, static_cast<int>(numbers.size())).first->second;
    }
  }
}

bool packages_are_clusters(const Survey& survey) {
  if (!survey.info.architecture.starts_with("arm")) return false;
  std::map<int, int> sizes;
  for (const Cpu& cpu : survey.info.cpus) {
    if (cpu.package && ++sizes[*cpu.package] >= fewest_cpus_in_arm_socket) return false;
  }
  return !sizes.empty();
}

/// cpuN/cpufreq is a link to one of these folders, and a copy of sysfs may have lost its links.
std::vector<CpuList> read_policy_folders(Survey& survey) {
  FactReader& reader = survey.reader;
  const std::string policies = std::string(cpu_folder) + "cpufreq/";
  std::vector<CpuList> groups;
  std::vector<bool> grouped(cpu_limit);
  for (const std::string& name : reader.source().list(policies)) {
    if (!name.starts_with("policy")) continue;
    const std::string folder = policies + name + "/";
    CpuList group = reader.cpus("cluster", folder + "related_cpus").value_or(CpuList());
    std::erase_if(group, [&](int id) { return grouped[id] || survey.find(id) == nullptr; });
    if (group.empty()) continue;
    const auto min_khz = reader.number("min_khz", folder + "cpuinfo_min_freq", 1, khz_limit);
    const auto max_khz = reader.number("max_khz", folder + "cpuinfo_max_freq", 1, khz_limit);
    const auto base_khz = reader.number("base_khz", folder + "base_frequency", 1, khz_limit);
    for (const int id : group) {
      grouped[id] = true;
      Cpu& cpu = *survey.find(id);
      cpu.min_khz = min_khz;
      cpu.max_khz = max_khz;
      cpu.base_khz = base_khz;
    }
    groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace

std::vector<CpuList> read_clocks(Survey& survey) {
  FactReader& reader = survey.reader;
  // Linux tells x86 cores apart by capacity only on hybrid chips.
  const bool one_capacity = survey.x86 && survey.cpuid && !survey.cpuid->hybrid();
  std::optional<int> capacity;
  for (Cpu& cpu : survey.info.cpus) {
    if (!one_capacity || !capacity)
      capacity = reader.number("capacity", cpu_file(cpu.id, "cpu_capacity"), 1, UINT16_MAX);
    cpu.capacity = capacity;
    cpu.max_khz = reader.number("max_khz", cpu_file(cpu.id, "cpufreq/cpuinfo_max_freq"), 1, khz_limit);
    // A live policy has both limits or neither.
    if (survey.cpuid && reader.last_was_missing()) continue;
    cpu.min_khz = reader.number("min_khz", cpu_file(cpu.id, "cpufreq/cpuinfo_min_freq"), 1, khz_limit);
    if (survey.x86 && cpu.max_khz) {
      cpu.base_khz = reader.number("base_khz", cpu_file(cpu.id, "cpufreq/base_frequency"), 1, khz_limit);
    }
  }
  const auto has_policy = [](const Cpu& cpu) { return cpu.min_khz || cpu.max_khz; };
  const bool linked = std::any_of(survey.info.cpus.begin(), survey.info.cpus.end(), has_policy);
  // Only a live system, or its dump, has cpuid, and neither has lost a link.
  if (!linked && survey.cpuid) return {};
  // These lists name offline CPUs too, whose own folders are gone.
  std::vector<CpuList> groups =
      linked ? read_groups(survey, "cluster", "cpufreq/related_cpus") : read_policy_folders(survey);
  inherit(survey, groups, &Cpu::min_khz);
  inherit(survey, groups, &Cpu::max_khz);
  inherit(survey, groups, &Cpu::capacity);
  return groups;
}

void read_topology(Survey& survey, const ProcCpuinfo& cpuinfo, const std::vector<CpuList>& clock_groups) {
  read_package_ids(survey, cpuinfo);
  read_cores(survey, cpuinfo);
  const bool phone_packages = packages_are_clusters(survey);

  // Where every CPU has a clock policy of its own, the policies say nothing of the hardware.
  const auto shared = [](const CpuList& group) { return group.size() > 1; };
  const bool clocks_are_shared = std::any_of(clock_groups.begin(), clock_groups.end(), shared);
  if (survey.x86 && !clocks_are_shared && !survey.info.caches.empty())
    return survey.cluster_by_second_level_cache();
  const std::vector<CpuList> clusters =
      clocks_are_shared ? clock_groups : read_groups(survey, "cluster", "topology/cluster_cpus_list");
  number_groups(survey, clusters, &Cpu::cluster);
  if (!phone_packages) return;
  for (Cpu& cpu : survey.info.cpus) {
    if (clusters.empty()) cpu.cluster = cpu.package;
    cpu.package = 0;
  }
}

}  // namespace zonetrace::cpu
