#include "trace/import/builder/cpu_facts.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "runtime/cpu/core_facts_text.hpp"
#include "trace/import/builder/core_evidence.hpp"

namespace zonetrace::trace {
namespace {

struct FrequencyChange {
  Timestamp ts;
  std::int64_t khz;
};
using FrequencyChanges = std::vector<FrequencyChange>;

constexpr std::size_t changes_compared = 64;
// The kernel announces a cluster's change once for each CPU, in a loop that can be preempted.
constexpr std::int64_t same_moment = 2'000'000;

/// A recording may start or stop in the middle of an announcement, so a fifth may go unanswered.
bool change_together(const FrequencyChanges& a, const FrequencyChanges& b) {
  const std::size_t total = a.size() + b.size();
  std::size_t unanswered = 0;
  auto i = a.begin();
  auto j = b.begin();
  while ((i != a.end() || j != b.end()) && unanswered * 5 <= total) {
    if (i != a.end() && j != b.end() && i->khz == j->khz && std::abs(i->ts - j->ts) <= same_moment) {
      ++i;
      ++j;
      continue;
    }
    ++unanswered;
    ++(j == b.end() || (i != a.end() && i->ts < j->ts) ? i : j);
  }
  return unanswered * 5 <= total;
}

/// Fills `cluster` and `max_khz` from the `cpufreq` samples.
void find_cpu_clusters(Model& model) {
  const StringId cpufreq = model.strings.find("cpufreq");
  if (cpufreq == none || model.cpus.empty()) return;
  std::vector<FrequencyChanges> changes(model.cpus.back().id + 1U);
  std::vector<std::int64_t> highest(changes.size());
  for (std::size_t row = 0; row < model.counters.ts.size(); ++row) {
    const CounterTrack& track = model.counter_track(row);
    if (track.name != cpufreq || track.cpu == none) continue;
    const std::int64_t khz = model.counters.value[row];
    highest[track.cpu] = std::max(highest[track.cpu], khz);
    // Idle clusters read the same in a poll, so only changes tell them apart.
    if (!track.polled && changes[track.cpu].size() < changes_compared)
      changes[track.cpu].push_back({model.counters.ts[row], khz});
  }

  std::vector<CpuId> leaders;
  for (Cpu& cpu : model.cpus) {
    if (changes[cpu.id].empty() && highest[cpu.id] == 0) continue;
    cpu.max_khz = highest[cpu.id];
    if (changes[cpu.id].empty()) continue;
    const auto leader = std::find_if(leaders.begin(), leaders.end(), [&](CpuId other) {
      return change_together(changes[other], changes[cpu.id]);
    });
    cpu.cluster = static_cast<std::uint32_t>(leader - leaders.begin());
    if (leader == leaders.end()) leaders.push_back(cpu.id);
  }
}

}  // namespace

void apply_cpu_facts(Model& model, const StatedCpuFacts& stated) {
  find_cpu_clusters(model);
  std::vector<cpu::CoreFacts> facts;
  facts.reserve(model.cpus.size());
  for (const Cpu& row : model.cpus) {
    const auto found = stated.find(row.id);
    facts.push_back(found != stated.end() ? found->second : cpu::CoreFacts{.cpu = row.id});
  }
  // Stated and inferred numbers would collide, so it is all of one kind or all of the other.
  const bool clusters_stated =
      std::any_of(facts.begin(), facts.end(), [](const auto& core) { return core.cluster; });
  for (std::size_t i = 0; clusters_stated && i < facts.size(); ++i) model.cpus[i].cluster = facts[i].cluster;
  // A cut states its clusters, and has less to go by than the trace that it came from.
  const bool is_settled = (clusters_stated && !model.fact("cut").empty()) ||
                          std::ranges::any_of(facts, &cpu::CoreFacts::x86) ||
                          !cpu::classify(facts).evidence.empty();
  const std::string_view shown_by = is_settled ? "" : add_facts_from_events(model, facts);
  const cpu::Classification classes = cpu::classify(facts);

  for (std::size_t i = 0; i < facts.size(); ++i) {
    Cpu& row = model.cpus[i];
    if (const auto core_class = classes.verdicts[i].core_class) row.core_class = to_string(*core_class);
    if (stated.contains(row.id) || facts[i] != cpu::CoreFacts{.cpu = row.id})
      row.stated_facts = cpu::format_core_facts(facts[i]);
    row.max_khz = std::max(row.max_khz, facts[i].max_khz);
    row.capacity = facts[i].capacity;
  }
  if (!classes.evidence.empty())
    model.add_fact("core_classes_by", shown_by.empty() ? classes.evidence : std::string(shown_by));
}

}  // namespace zonetrace::trace
