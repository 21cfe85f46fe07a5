#pragma once

#include <string>
#include <string_view>

#include "runtime/cpu/detect/proc_cpuinfo.hpp"
#include "runtime/cpu/detect/survey.hpp"

// The steps of survey_linux(), in their order.
namespace zonetrace::cpu {

/// Clock limits and capacity. Gives the groups of CPUs that share a clock.
std::vector<CpuList> read_clocks(Survey& survey);
/// Vendor, microarchitecture and, on x86, the core types.
void read_designs(Survey& survey, const ProcCpuinfo& cpuinfo, const std::vector<CpuList>& clock_groups);
void read_caches(Survey& survey, const ProcCpuinfo& cpuinfo);
/// Core, package and cluster.
void read_topology(Survey& survey, const ProcCpuinfo& cpuinfo, const std::vector<CpuList>& clock_groups);
void read_chip_name(Survey& survey, const ProcCpuinfo& cpuinfo);

/// A CPU that lacks `member` gets it from the others of its group, provided that they agree.
template <class Value>
void inherit(Survey& survey, const std::vector<CpuList>& groups, std::optional<Value> Cpu::*member) {
  for (const CpuList& group : groups) {
    std::optional<Value> shared;
    bool agreed = true;
    for (const int id : group) {
      const std::optional<Value>& value = survey.find(id)->*member;
      if (value && shared && value != shared) agreed = false;
      if (value) shared = value;
    }
    for (std::size_t i = 0; agreed && i < group.size(); ++i) survey.find(group[i])->*member = shared;
  }
}

/// For a dump: only the lines of build.prop that are used.
std::string scrub_properties(std::string_view text);

}  // namespace zonetrace::cpu
