#include "trace/import/builder/core_evidence.hpp"

#include <algorithm>
#include <map>

#include "runtime/cpu/words.hpp"

namespace zonetrace::trace {
namespace {

using Facts = std::vector<cpu::CoreFacts>;

/// For each of the model's CPUs; 0 where there is none.
using Readings = std::vector<std::int64_t>;

Readings highest_readings(const Model& model, std::string_view counter, std::int64_t most) {
  Readings highest(model.cpus.size());
  const StringId name = model.strings.find(counter);
  for (std::size_t row = 0; name != none && row < model.counters.ts.size(); ++row) {
    const CounterTrack& track = model.counter_track(row);
    if (track.name != name || track.cpu == none || model.counters.value[row] > most) continue;
    std::int64_t& of_cpu = highest[&model.cpu(track.cpu) - model.cpus.data()];
    of_cpu = std::max(of_cpu, model.counters.value[row]);
  }
  return highest;
}

/// Gives each CPU the highest of its group's.
Readings shared_within(const std::vector<std::uint32_t>& groups, Readings readings) {
  std::map<std::uint32_t, std::int64_t> highest;
  for (std::size_t i = 0; i < groups.size(); ++i)
    highest[groups[i]] = std::max(highest[groups[i]], readings[i]);
  for (std::size_t i = 0; i < groups.size(); ++i) readings[i] = highest[groups[i]];
  return readings;
}

/// A number for each CPU, which is the same for those of a cluster.
std::vector<std::uint32_t> clusters_of(const Model& model) {
  std::vector<std::uint32_t> clusters;
  clusters.reserve(model.cpus.size());
  for (const Cpu& row : model.cpus) clusters.push_back(row.cluster.value_or(cpu_limit + row.id));
  return clusters;
}

// A cluster whose clock never changed shows only by its limits, which its first CPU logs. A longer run of
// such CPUs may hold a second cluster that logged nothing at all, as the six of a 4+2+2 chip would.
std::vector<std::uint32_t> policies_of(const Model& model, const Readings& ceilings) {
  constexpr std::size_t longest_run = 4;
  std::vector<std::uint32_t> policies = clusters_of(model);
  for (std::size_t first = 0; first < policies.size(); ++first) {
    if (ceilings[first] == 0 || model.cpus[first].cluster) continue;
    std::size_t end = first + 1;
    while (end < policies.size() && ceilings[end] == 0 && !model.cpus[end].cluster &&
           model.cpus[end].id == model.cpus[end - 1].id + 1)
      ++end;
    if (end - first <= longest_run) std::fill_n(&policies[first], end - first, policies[first]);
  }
  return policies;
}

/// The scheduler's own measure, which it may log for only some CPUs.
bool add_capacities(const Model& model, Facts& facts) {
  const Readings capacities =
      shared_within(clusters_of(model), highest_readings(model, "cpu_capacity", 1024));
  Facts with = facts;
  for (std::size_t i = 0; i < capacities.size(); ++i) {
    if (capacities[i] > 0) with[i].capacity = static_cast<int>(capacities[i]);
  }
  if (cpu::classify(with).evidence.empty()) return false;
  facts = std::move(with);
  return true;
}

// A ceiling is the hardware's limit unless heat has lowered it, and heat takes the big cores first. Phones
// number their cores from little to big, so the first cluster's ceiling is taken as true, and any other as a
// least value. A clock that was seen is such a value too: a cluster that ran above the first one's ceiling is
// bigger, while one that did not may be a big one that was hot or idle, and stays unknown.
bool rank_by_ceilings(const Model& model, Facts& facts) {
  const Readings logged = highest_readings(model, "cpu_max_frequency_limit", cpu::khz_limit);
  const std::vector<std::uint32_t> policies = policies_of(model, logged);
  const Readings ceilings = shared_within(policies, logged);
  // Where each core has a clock of its own, as on x86, a low ceiling is a setting or the luck of the draw.
  if (ceilings.size() < 2 || ceilings[0] == 0 || model.cpus[0].id != 0 || policies[0] != policies[1])
    return false;
  const auto least_speed = [&](std::size_t i) {
    return std::max(ceilings[i], std::min(model.cpus[i].max_khz.value_or(0), cpu::khz_limit));
  };
  Facts speeds;
  for (std::size_t i = 0; i < facts.size(); ++i) {
    cpu::CoreFacts& core = speeds.emplace_back(cpu::CoreFacts{.cpu = facts[i].cpu});
    if (least_speed(i) >= least_speed(0)) core.max_khz = least_speed(i);
  }
  const std::vector<cpu::Verdict> verdicts = cpu::classify(speeds).verdicts;
  Facts ranked = facts;
  bool has_bigger = false;
  for (std::size_t i = 0; i < facts.size(); ++i) {
    const auto core_class = verdicts[i].core_class;
    const bool is_first = policies[i] == policies[0];
    if (!core_class || (core_class == cpu::CoreClass::efficiency) != is_first) continue;
    // The fastest core comes last. Any other only seems so because that one was held back.
    const bool is_prime = core_class == cpu::CoreClass::prime && verdicts.back().core_class == core_class;
    ranked[i].rank = is_first ? 0 : is_prime ? 2 : 1;
    if (ceilings[i] > 0) ranked[i].max_khz = speeds[i].max_khz;
    has_bigger = has_bigger || !is_first;
  }
  if (has_bigger) facts = std::move(ranked);
  return has_bigger;
}

/// The cluster whose changes of frequency most of this clock's rates go with.
std::optional<std::uint32_t> cluster_of_clock(const Model& model, StringId clock) {
  constexpr std::size_t rates_compared = 32;
  constexpr std::size_t most_rows_after = 256;
  constexpr std::int64_t longest_delay = 2'000'000;
  const CounterColumns& samples = model.counters;
  const StringId cpufreq = model.strings.find("cpufreq");
  std::map<std::uint32_t, std::size_t> votes;
  std::size_t rates = 0;
  for (std::size_t row = 0; clock != none && row < samples.ts.size() && rates < rates_compared; ++row) {
    if (model.counter_track(row).name != clock) continue;
    ++rates;
    // The driver sets the clock, and cpufreq then announces it.
    const std::size_t end = std::min(row + most_rows_after, samples.ts.size());
    for (std::size_t later = row; later < end && samples.ts[later] - samples.ts[row] < longest_delay;
         ++later) {
      const CounterTrack& track = model.counter_track(later);
      if (track.name != cpufreq || track.cpu == none || samples.value[later] != samples.value[row] / 1000)
        continue;
      if (const auto cluster = model.cpu(track.cpu).cluster) ++votes[*cluster];
      break;
    }
  }
  const auto most = std::ranges::find_if(votes, [&](const auto& vote) { return vote.second * 2 > rates; });
  return most == votes.end() ? std::nullopt : std::optional(most->first);
}

// Qualcomm's kernels name each cluster's clock for its kind: power, performance, and performance plus
// (drivers/clk/qcom/clk-cpu-osm.c).
bool rank_by_clock_names(const Model& model, Facts& facts) {
  constexpr std::string_view clocks[] = {"pwrcl_clk Frequency", "perfcl_clk Frequency",
                                         "perfpcl_clk Frequency"};
  std::map<std::uint32_t, int> ranks;
  for (int rank = 0; rank < std::ssize(clocks); ++rank) {
    const auto cluster = cluster_of_clock(model, model.strings.find(clocks[rank]));
    // The rule calls the lowest rank little, whichever that is.
    if (cluster ? !ranks.emplace(*cluster, rank).second : rank == 0) return false;
  }
  if (ranks.size() < 2) return false;
  for (std::size_t i = 0; i < facts.size(); ++i) {
    const auto found = ranks.find(model.cpus[i].cluster.value_or(none));
    if (found != ranks.end()) facts[i].rank = found->second;
  }
  return true;
}

}  // namespace

std::string_view add_facts_from_events(const Model& model, Facts& facts) {
  const std::string_view architecture = model.fact("architecture");
  if (architecture == "x86_64" || architecture == "i686") return "";
  if (add_capacities(model, facts)) return "cpu_capacity";
  if (rank_by_clock_names(model, facts)) return "the names of the clusters' clocks";
  if (rank_by_ceilings(model, facts)) return "the ceilings in cpu_frequency_limits";
  return "";
}

}  // namespace zonetrace::trace
