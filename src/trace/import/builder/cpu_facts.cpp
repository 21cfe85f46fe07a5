#include "trace/import/builder/cpu_facts.hpp"

#include <algorithm>
#include <vector>

#include "runtime/cpu/core_facts_text.hpp"

namespace zonetrace::trace {

void apply_cpu_facts(Model& model, const StatedCpuFacts& stated) {
  if (stated.empty()) return;
  // The clocks seen in the trace stay out of the rule: a big core that idled would look little.
  std::vector<cpu::CoreFacts> facts;
  facts.reserve(model.cpus.size());
  for (const Cpu& row : model.cpus) {
    const auto found = stated.find(row.id);
    facts.push_back(found != stated.end() ? found->second : cpu::CoreFacts{.cpu = row.id});
  }
  const cpu::Classification classes = cpu::classify(facts);
  // Stated and inferred numbers would collide, so it is all of one kind or all of the other.
  const bool clusters_stated =
      std::any_of(facts.begin(), facts.end(), [](const auto& core) { return core.cluster; });

  for (std::size_t i = 0; i < facts.size(); ++i) {
    Cpu& row = model.cpus[i];
    if (const auto core_class = classes.verdicts[i].core_class) row.core_class = to_string(*core_class);
    if (stated.contains(row.id)) row.stated_facts = cpu::format_core_facts(facts[i]);
    if (clusters_stated) row.cluster = facts[i].cluster;
    row.max_khz = std::max(row.max_khz, facts[i].max_khz);
  }
  if (!classes.evidence.empty()) model.add_fact("core_classes_by", classes.evidence);
}

}  // namespace zonetrace::trace
