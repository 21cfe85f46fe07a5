#include "runtime/cpu/detect/linux.hpp"

#include <numeric>

#include "runtime/cpu/designs/cpuid.hpp"
#include "runtime/cpu/source/process_files.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {
namespace {

CpuList listed_in(const ProcCpuinfo& cpuinfo) {
  CpuList ids;
  for (const auto& [id, processor] : cpuinfo.processors) ids.push_back(id);
  return ids;
}

CpuList guess_present(Survey& survey, const ProcCpuinfo& cpuinfo, const std::optional<CpuList>& online) {
  CpuList ids = listed_in(cpuinfo);
  if (online) ids.insert(ids.end(), online->begin(), online->end());
  for (const std::string& name : survey.reader.source().list(std::string(cpu_folder))) {
    if (!name.starts_with("cpu")) continue;
    if (const auto id = parse_cpu_number(std::string_view(name).substr(3))) ids.push_back(*id);
  }
  if (ids.empty()) ids = survey.reader.cpus("cpus", process_file::affinity).value_or(CpuList());
  if (ids.empty()) {
    ids.resize(survey.reader.number("cpus", process_file::cpu_count, 1, cpu_limit).value_or(0));
    std::iota(ids.begin(), ids.end(), 0);
  }
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

void read_cpus(Survey& survey, const ProcCpuinfo& cpuinfo) {
  // `possible` would count sockets that are empty: it lists 192 on a Xeon E5 that has 24.
  const auto present = survey.reader.cpus("cpus", std::string(cpu_folder) + "present");
  // Old Arm kernels list offline CPUs in /proc/cpuinfo; x86 ones never do.
  const bool all_online = survey.cpuid && cpuinfo.x86 && present == listed_in(cpuinfo);
  const auto online = all_online ? present : survey.reader.cpus("online", std::string(cpu_folder) + "online");
  for (const int id : present ? *present : guess_present(survey, cpuinfo, online)) {
    Cpu& cpu = survey.info.cpus.emplace_back(Cpu{.id = id});
    const auto listed = cpuinfo.processors.find(cpu.id);
    if (listed != cpuinfo.processors.end()) cpu.bogomips = listed->second.bogomips;
    if (online) {
      cpu.online = std::binary_search(online->begin(), online->end(), cpu.id);
    } else if (const auto flag = survey.reader.number("online", cpu_file(cpu.id, "online"), 0, 1)) {
      cpu.online = *flag == 1;
    } else {
      cpu.online = cpuinfo.processors.empty() || listed != cpuinfo.processors.end();
    }
  }
}

std::optional<Hwcaps> parse_hwcaps(std::string_view text) {
  Hwcaps hwcaps{};
  for (std::uint64_t& word : hwcaps) {
    const auto value = parse_unsigned(take_word(text));
    if (!value) return std::nullopt;
    word = *value;
  }
  return hwcaps;
}

void read_features(Survey& survey, const ProcCpuinfo& cpuinfo) {
  Info& info = survey.info;
  if (survey.cpuid) {
    info.features = x86_features(*survey.cpuid);
  } else if (const auto hwcaps = survey.reader.parsed("features", process_file::hwcaps, parse_hwcaps)) {
    info.features = arm_features(*hwcaps, info.architecture == "arm64");
    // The line adds only what is newer than the table of bits.
    for (const std::string& name : cpuinfo.arm_features) {
      if (Feature feature = arm_feature(name); feature.meaning.empty())
        info.features.push_back(std::move(feature));
    }
  } else if (cpuinfo.x86) {
    info.features = x86_features({}, cpuinfo.x86_flags);
  } else {
    for (const std::string& name : cpuinfo.arm_features) info.features.push_back(arm_feature(name));
  }
  if (info.features.empty()) survey.reader.note("features", "/proc/cpuinfo lists none, or is missing");
}

std::string architecture_of(const ProcCpuinfo& cpuinfo, const Info& info) {
  if (cpuinfo.x86) return info.has_feature("lm") ? "x86_64" : "x86";
  if (cpuinfo.arm) return cpuinfo.arm64 ? "arm64" : "arm";
  return "";
}

template <class Test>
void explain_lack(Survey& survey, std::string_view fact, std::string_view file, Test lacks) {
  const CpuList lacking = survey.cpus_where(lacks);
  if (lacking.empty()) return;
  const bool offline = survey.cpus_where([&](const Cpu& cpu) { return cpu.online && lacks(cpu); }).empty();
  if (offline) {
    survey.reader.note(fact, name_cpus(lacking) + (lacking.size() == 1 ? " is offline" : " are offline"));
  } else if (lacking.size() == survey.info.cpus.size()) {
    survey.reader.note(fact, std::string("sysfs has no ").append(file));
  } else {
    survey.reader.note(fact, std::string("sysfs has no ").append(file).append(" for ") + name_cpus(lacking));
  }
}

void explain_lacks(Survey& survey) {
  // Where a whole folder is missing, one reason serves all its facts.
  if (survey.cpus_where([](const Cpu& cpu) { return cpu.min_khz || cpu.max_khz; }).empty()) {
    for (const char* fact : {"min_khz", "max_khz"}) survey.reader.note(fact, "sysfs has no cpufreq limits");
  }
  if (survey.cpus_where([](const Cpu& cpu) { return cpu.core || cpu.package; }).empty()) {
    for (const char* fact : {"core", "package"}) survey.reader.note(fact, "sysfs has no topology folders");
  }
  explain_lack(survey, "microarchitecture", "regs/identification/midr_el1, nor /proc/cpuinfo an ID",
               [](const Cpu& cpu) { return cpu.microarchitecture.empty(); });
  explain_lack(survey, "min_khz", "cpufreq/cpuinfo_min_freq", [](const Cpu& cpu) { return !cpu.min_khz; });
  explain_lack(survey, "max_khz", "cpufreq/cpuinfo_max_freq", [](const Cpu& cpu) { return !cpu.max_khz; });
  explain_lack(survey, "capacity", "cpu_capacity", [](const Cpu& cpu) { return !cpu.capacity; });
  explain_lack(survey, "core", "topology/thread_siblings_list", [](const Cpu& cpu) { return !cpu.core; });
  explain_lack(survey, "package", "topology/physical_package_id",
               [](const Cpu& cpu) { return !cpu.package; });
  explain_lack(survey, "cluster", "topology/cluster_cpus_list", [](const Cpu& cpu) { return !cpu.cluster; });
  if (survey.info.caches.empty()) survey.reader.note("caches", "sysfs has no cache folders");
}

}  // namespace

void survey_linux(Survey& survey) {
  const ProcCpuinfo cpuinfo = parse_proc_cpuinfo(survey.reader.text("cpuinfo", "proc/cpuinfo").value_or(""));
  read_cpus(survey, cpuinfo);
  read_features(survey, cpuinfo);
  if (survey.info.architecture.empty()) survey.info.architecture = architecture_of(cpuinfo, survey.info);
  survey.x86 = survey.info.architecture.starts_with("x86") && !cpuinfo.arm;
  // Only a hybrid Intel chip has this PMU.
  if (survey.info.architecture.empty())
    survey.x86 = !survey.reader.source().read("sys/devices/cpu_core/cpus").missing();

  const std::vector<CpuList> clock_groups = read_clocks(survey);
  read_designs(survey, cpuinfo, clock_groups);
  survey.may_be_x86 = !survey.x86 && survey.info.architecture.empty() && cpuinfo.processors.empty() &&
                      survey.cpus_where([](const Cpu& cpu) { return cpu.midr.has_value(); }).empty();
  read_caches(survey, cpuinfo);
  read_topology(survey, cpuinfo, clock_groups);
  read_chip_name(survey, cpuinfo);
  explain_lacks(survey);
}

}  // namespace zonetrace::cpu
