#include <set>

#include "runtime/cpu/detect/linux.hpp"
#include "runtime/cpu/source/process_files.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {
namespace {

/// The one ID block fits every core only if nothing suggests a second design.
void apply_shared_id_block(Survey& survey, const ProcCpuinfo& cpuinfo) {
  std::set<std::int64_t> clocks;
  for (const Cpu& cpu : survey.info.cpus) {
    if (cpu.max_khz) clocks.insert(*cpu.max_khz);
  }
  for (Cpu& cpu : survey.info.cpus) {
    if (!cpu.midr && cpu.max_khz && clocks.size() == 1) cpu.midr = cpuinfo.shared_midr;
  }
  const CpuList unnamed = survey.cpus_where([](const Cpu& cpu) { return !cpu.midr; });
  if (unnamed.empty()) return;
  Cpu named{.midr = cpuinfo.shared_midr};
  name_arm_core(named);
  survey.reader.note("microarchitecture", "/proc/cpuinfo has one ID for all cores" +
                                              (named.midr ? " (" + named.microarchitecture + ")" : "") +
                                              ", which may not fit " + name_cpus(unnamed));
}

void read_midrs(Survey& survey, const ProcCpuinfo& cpuinfo, const std::vector<CpuList>& clock_groups) {
  const auto read = [&](const std::string& path) -> std::optional<std::uint32_t> {
    return survey.reader.number("microarchitecture", path, 1, UINT32_MAX);
  };
  for (Cpu& cpu : survey.info.cpus) {
    cpu.midr = cpuinfo.listing_of(cpu.id).midr;
    if (!cpu.midr) cpu.midr = read(cpu_file(cpu.id, "regs/identification/midr_el1"));
    if (!cpu.midr && cpu.online) cpu.midr = read(std::string(process_file::midr_on) + std::to_string(cpu.id));
  }
  inherit(survey, clock_groups, &Cpu::midr);
  if (cpuinfo.one_id_block) apply_shared_id_block(survey, cpuinfo);
  for (Cpu& cpu : survey.info.cpus) {
    name_arm_core(cpu);
    if (!cpu.midr) cpu.microarchitecture = cpuinfo.listing_of(cpu.id).design;
  }
}

void rank_by_pmu_lists(Survey& survey) {
  constexpr std::pair<const char*, CoreSize> lists[] = {{"sys/devices/cpu_core/cpus", CoreSize::big},
                                                        {"sys/devices/cpu_atom/cpus", CoreSize::little},
                                                        {"sys/devices/cpu_lowpower/cpus", CoreSize::little}};
  for (const auto& [path, size] : lists) {
    for (const int id : survey.reader.cpus("class", path).value_or(CpuList())) {
      survey.ranks[id] = static_cast<int>(size);
    }
  }
}

/// Favoured cores boost higher than their like, but have the same base clock.
void rank_by_base_clock(Survey& survey) {
  std::set<std::int64_t> clocks;
  for (const Cpu& cpu : survey.info.cpus) {
    if (cpu.base_khz) clocks.insert(*cpu.base_khz);
  }
  if (clocks.size() < 2) return;
  survey.ranks.clear();
  for (const Cpu& cpu : survey.info.cpus) {
    if (!cpu.base_khz) continue;
    survey.ranks[cpu.id] =
        static_cast<int>(cpu.base_khz == *clocks.rbegin() ? CoreSize::big : CoreSize::little);
  }
  survey.rank_source = "base clock of a hybrid chip";
}

}  // namespace

void read_designs(Survey& survey, const ProcCpuinfo& cpuinfo, const std::vector<CpuList>& clock_groups) {
  if (!survey.x86) return read_midrs(survey, cpuinfo, clock_groups);
  const std::optional<X86Model> model = survey.cpuid ? survey.cpuid->model() : cpuinfo.x86;
  if (!model) return rank_by_pmu_lists(survey);
  if (!survey.cpuid || survey.cpuid->hybrid()) {
    rank_by_pmu_lists(survey);
    rank_by_cpuid(survey);
    if (!ranks_differ(survey.ranks) && is_hybrid_model(*model)) rank_by_base_clock(survey);
  }
  name_x86_cores(survey, *model);
  if (survey.ranks.empty()) {
    survey.reader.note("class", "this model can have two kinds of core, and no file says which is which");
  }
}

}  // namespace zonetrace::cpu
