#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/cpu/class_rule.hpp"
#include "runtime/cpu/detect/fact_reader.hpp"
#include "zonetrace/cpu.hpp"

namespace zonetrace::cpu {

/// A detection in progress: what is known so far, and the reader that gets more.
struct Survey {
  FactReader reader;
  Info info;
  /// Where this process could run the instruction.
  std::optional<CpuidLeaves> cpuid;
  bool x86 = false;
  /// Nothing says what kind of chip it is, so its clocks are no evidence of classes.
  bool may_be_x86 = false;
  /// By CPU number; see CoreFacts::rank.
  std::map<int, int> ranks;
  std::string rank_source = "core type";

  Cpu* find(int id) { return const_cast<Cpu*>(info.find(id)); }

  /// The CPUs for which `test` holds.
  template <class Test>
  CpuList cpus_where(Test test) const {
    CpuList ids;
    for (const Cpu& cpu : info.cpus) {
      if (test(cpu)) ids.push_back(cpu.id);
    }
    return ids;
  }

  /// Turns the values of a member into 0, 1, 2... in the order of the CPUs.
  void renumber(std::optional<int> Cpu::*member) {
    std::map<int, int> numbers;
    for (Cpu& cpu : info.cpus) {
      std::optional<int>& value = cpu.*member;
      if (value) value = numbers.try_emplace(*value, static_cast<int>(numbers.size())).first->second;
    }
  }

  /// That is what Linux calls a cluster on x86, and Windows has no word for one.
  void cluster_by_second_level_cache() {
    for (const Cache& cache : info.caches) {
      if (cache.level != 2) continue;
      for (const int id : cache.cpus) find(id)->cluster = cache.cpus.front();
    }
    renumber(&Cpu::cluster);
  }
};

/// Each fills in all but the classes. The survey comes with its architecture and cpuid.
void survey_linux(Survey& survey);
void survey_windows(Survey& survey);

bool ranks_differ(const std::map<int, int>& ranks);
/// Asks each CPU of a hybrid x86 chip what it is, unless the ranks are known already.
void rank_by_cpuid(Survey& survey);
void name_x86_cores(Survey& survey, const X86Model& model);
/// Adds the caches, and the figures of caches, that the OS left out.
void complete_caches_from_cpuid(Survey& survey);

}  // namespace zonetrace::cpu
