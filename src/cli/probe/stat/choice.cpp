#include "cli/probe/stat/choice.hpp"

#include <algorithm>
#include <optional>

#include "cli/shell/outcome.hpp"
#include "runtime/counters/gpu/sources.hpp"
#include "runtime/counters/names.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::cli::probe {
namespace {

std::vector<std::string> usual_counters(bool with_cpu) {
  std::string list = "wall.time";
  if (with_cpu) {
    list +=
        " cpu.time cpu.busy cpu.context_switches cpu.migrations cpu.page_faults cpu.cycles cpu.instructions"
        " cpu.ipc cpu.clock cpu.cache_misses cpu.cache_miss_rate cpu.branch_misses cpu.branch_miss_rate";
  }
  if (!with_cpu || counters::find_gpu())
    list += " gpu.busy gpu.clock gpu.cycles gpu.read_bytes gpu.write_bytes";
  return counters::split_names(list);
}

void add_new(std::vector<std::string>& names, const std::string& name) {
  if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
}

}  // namespace

std::vector<std::string> choose_counters(const std::vector<std::string>& lists, bool with_cpu) {
  if (lists.empty()) return usual_counters(with_cpu);
  std::vector<std::string> names;
  std::optional<counters::Catalog> catalog;
  for (const std::string& list : lists) {
    for (const std::string& typed : counters::split_names(list)) {
      if (!typed.ends_with('*')) {
        add_new(names, checked(counters::canonical_name(typed)).text());
        continue;
      }
      if (!catalog) catalog = counters::list();
      const std::string start = typed.substr(0, typed.size() - 1);
      bool matched = false;
      for (const counters::Counter& counter : catalog->counters) {
        if (!cpu::same_letters(counter.name.substr(0, start.size()), start)) continue;
        add_new(names, counter.name);
        matched = true;
      }
      if (!matched) throw misuse("no counter of this device begins with '" + start + "'");
    }
  }
  if (names.empty()) throw misuse("-e takes names, such as cpu.cycles,cpu.ipc");
  return names;
}

std::vector<counters::Counter> describe_counters(const std::vector<std::string>& names,
                                                 const counters::Catalog& catalog) {
  std::vector<counters::Counter> described;
  for (const std::string& name : names) {
    const counters::Counter* known = catalog.find(name.substr(0, name.find('@')));
    counters::Counter& counter = described.emplace_back(known != nullptr ? *known : counters::Counter());
    if (counter.name == name) continue;
    counters::CounterSet set = *counters::CounterSet::open({name});
    counter.name = name;
    counter.provider = set.is_open(0) ? "perf" : "";
    counter.reason = set.is_open(0) ? "" : set.totals()[0].reason;
    counter.remedy = set.totals()[0].remedy;
  }
  return described;
}

bool is_of_cpu(const std::string& counter) {
  return counter.starts_with("cpu.") || counter.starts_with("arm.") || counter.starts_with("pmu.");
}

std::vector<std::string> split_by_class(const std::vector<std::string>& counters) {
  std::vector<std::string> suffixes, names;
  for (const auto core_class :
       {cpu::CoreClass::prime, cpu::CoreClass::performance, cpu::CoreClass::efficiency}) {
    if (!cpu::cpus_of(core_class).empty()) suffixes.push_back("@" + std::string(to_string(core_class)));
  }
  if (suffixes.size() < 2) return {};
  for (const std::string& counter : counters) {
    add_new(names, counter);
    if (!is_of_cpu(counter) || cpu::contains(counter, "@")) continue;
    for (const std::string& suffix : suffixes) add_new(names, counter + suffix);
  }
  return names;
}

}  // namespace zonetrace::cli::probe
