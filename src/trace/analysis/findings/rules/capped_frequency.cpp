// Heat or a power mode lowered the ceiling of a clock that work then ran at.
#include <fmt/format.h>

#include "trace/analysis/device/heat.hpp"
#include "trace/analysis/findings/rules.hpp"

namespace zonetrace::trace {
namespace {

struct CappedCluster {
  std::int64_t full_speed = 0;
  std::int64_t lowest = INT64_MAX;
  Occurrences seen;
  /// The cooling device, where no limit was logged.
  std::string_view cooler;
};

}  // namespace

/// The cost is the time that the work done under the cap would have saved at full speed.
Findings find_capped_frequencies(Inquiry& inquiry) {
  const Model& m = inquiry.model;
  if (inquiry.was_felt(Diagnosis::throttled)) return {};
  const Heat heat(m);
  if (m.strings.find("cpu_max_frequency_limit") == none && !heat.has_caps()) return {};
  const RowsByKey limits = samples_by_cpu(m, "cpu_max_frequency_limit");
  const RowsByKey clocks = samples_by_cpu(m, "cpufreq");
  // The kernel logs a limit for one CPU of each cluster (drivers/cpufreq/cpufreq.c, cpufreq_set_policy).
  std::vector<std::uint32_t> logged_as(cpu_slots(m), none);
  std::map<std::uint32_t, CappedCluster> clusters;
  for (const Cpu& logger : m.cpus) {
    const bool is_cooled = logged_as[logger.id] == none && !heat.caps_in(logger.id, inquiry.range()).empty();
    if (limits[logger.id].empty() && !is_cooled) continue;
    std::int64_t& full_speed = clusters[logger.id].full_speed = logger.max_khz.value_or(0);
    for (const RowId row : limits[logger.id]) full_speed = std::max(full_speed, m.counters.value[row]);
    for (const Cpu& cpu : m.cpus) {
      if (cpu.id == logger.id || (cpu.cluster && cpu.cluster == logger.cluster && limits[cpu.id].empty()))
        logged_as[cpu.id] = logger.id;
    }
  }
  for (RowId row = 0; row < m.sched.ts.size(); ++row) {
    const std::uint32_t cpu = m.sched.cpu[row];
    const Utid utid = m.sched.utid[row];
    const bool counts =
        inquiry.is_unabridged() ? is_measured(m.threads[utid]) : inquiry.roles.can_be_victim(utid);
    if (logged_as[cpu] == none || !counts || !inquiry.selector.thread_passes(utid) ||
        !inquiry.selector.cpu_passes(cpu))
      continue;
    CappedCluster& cluster = clusters[logged_as[cpu]];
    const auto add = [&](std::int64_t cap, Interval part) {
      if (cap >= cluster.full_speed || cap <= 0) return;
      // A cap costs nothing while the clock is below it anyway.
      std::int64_t held = part.length();
      for_each_value(m, clocks[cpu], part, [&](std::int64_t khz, Interval when) {
        if (khz < cap - cap / 20 && !inquiry.is_unabridged()) held -= when.length();
      });
      if (held <= 0) return;
      const double slower = 1 - static_cast<double>(cap) / static_cast<double>(cluster.full_speed);
      cluster.seen.add(part, static_cast<std::int64_t>(static_cast<double>(held) * slower));
      cluster.lowest = std::min(cluster.lowest, cap);
    };
    const Interval stay = known_part_of_sched(m, row).within(inquiry.range());
    const Rows logged = limits[logged_as[cpu]];
    for_each_value(m, logged, stay, add);
    // A limit is logged only when it changes, so before the first a cooling device has to tell. Its cap is
    // judged from the clocks seen, and a part of the trace may show a lower one than the whole.
    const Interval untold = stay.within({0, logged.empty() ? stay.to : m.counters.ts[logged.front()]});
    for (const Heat::Cap& cap : heat.caps_in(cpu, untold)) {
      add(inquiry.is_unabridged() ? 1 : cap.khz, cap.span.within(untold));
      cluster.cooler = cap.device;
    }
  }

  // One cause caps them all, so they are one finding, which tells of the cluster that lost most.
  std::int64_t cost = 0;
  for (const auto& [cpu, cluster] : clusters) profiles::add_to(cost, cluster.seen.cost);
  if (cost < (inquiry.is_unabridged() ? 1 : std::max(least_cost, inquiry.range().length() / 100))) return {};
  const auto& [cpu, cluster] =
      *std::ranges::max_element(clusters, {}, [](const auto& one) { return one.second.seen.cost; });
  return {
      {.cost = cost,
       .detail = fmt::format(
           "the clock of CPU {} and its cluster was capped as low as {} of {} MHz while it had work{}{}", cpu,
           cluster.lowest / 1000, cluster.full_speed / 1000,
           cluster.cooler.empty() ? "" : fmt::format(", by the cooling device {}", cluster.cooler),
           heat.describe_hottest(inquiry.range())),
       .command =
           !cluster.cooler.empty()
               ? "zonetrace counters FILE --name '* Cooling Device'"
               : fmt::format("zonetrace counters FILE --name cpu_max_frequency_limit --name cpufreq --cpu {}",
                             cpu),
       .worst = {.span = cluster.seen.worst, .cpu = cpu},
       .diagnosis = Diagnosis::throttled}};
}

}  // namespace zonetrace::trace
