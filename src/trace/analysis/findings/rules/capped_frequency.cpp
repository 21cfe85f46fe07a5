// Heat or a power mode lowered the ceiling of a clock that work then ran at.
#include <fmt/format.h>

#include "trace/analysis/findings/rules.hpp"

namespace zonetrace::trace {
namespace {

struct CappedCluster {
  std::int64_t full_speed = 0;
  std::int64_t lowest = INT64_MAX;
  Occurrences seen;
};

/// "; skin reached 47 °C", by the hottest sensor; or nothing.
std::string hottest_sensor(const Model& m) {
  constexpr std::string_view suffix = " Temperature";
  constexpr std::int64_t hottest_plausible = 150'000;
  std::vector<bool> is_sensor;
  for (const CounterTrack& track : m.counter_tracks)
    is_sensor.push_back(!track.real && track.upid == none && track.name != none &&
                        m.strings[track.name].ends_with(suffix));
  std::int64_t millidegrees = 0;
  std::string_view zone;
  for (std::size_t row = 0; row < m.counters.ts.size(); ++row) {
    const std::int64_t value = m.counters.value[row];
    if (!is_sensor[m.counters.track[row]] || value <= millidegrees || value > hottest_plausible) continue;
    millidegrees = value;
    zone = m.strings[m.counter_track(row).name];
  }
  if (zone.empty()) return "";
  return fmt::format("; {} reached {} °C", zone.substr(0, zone.size() - suffix.size()), millidegrees / 1000);
}

}  // namespace

/// The cost is the time that the work done under the cap would have saved at full speed.
Findings find_capped_frequencies(Inquiry& inquiry) {
  const Model& m = inquiry.model;
  if (m.strings.find("cpu_max_frequency_limit") == none || inquiry.was_felt(Diagnosis::throttled)) return {};
  const RowsByKey limits = samples_by_cpu(m, "cpu_max_frequency_limit");
  const RowsByKey clocks = samples_by_cpu(m, "cpufreq");
  // The kernel logs a limit for one CPU of each cluster (drivers/cpufreq/cpufreq.c, cpufreq_set_policy).
  std::vector<std::uint32_t> logged_as(cpu_slots(m), none);
  std::map<std::uint32_t, CappedCluster> clusters;
  for (const Cpu& logger : m.cpus) {
    if (limits[logger.id].empty()) continue;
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
    for_each_value(m, limits[logged_as[cpu]], known_part_of_sched(m, row).within(inquiry.range()),
                   [&](std::int64_t cap, Interval part) {
                     if (cap >= cluster.full_speed || cap <= 0) return;
                     // A cap costs nothing while the clock is below it anyway.
                     std::int64_t held = part.length();
                     for_each_value(m, clocks[cpu], part, [&](std::int64_t khz, Interval when) {
                       if (khz < cap - cap / 20 && !inquiry.is_unabridged()) held -= when.length();
                     });
                     if (held <= 0) return;
                     const double slower =
                         1 - static_cast<double>(cap) / static_cast<double>(cluster.full_speed);
                     cluster.seen.add(part, static_cast<std::int64_t>(static_cast<double>(held) * slower));
                     cluster.lowest = std::min(cluster.lowest, cap);
                   });
  }

  // One cause caps them all, so they are one finding, which tells of the cluster that lost most.
  std::int64_t cost = 0;
  for (const auto& [cpu, cluster] : clusters) profiles::add_to(cost, cluster.seen.cost);
  if (cost < (inquiry.is_unabridged() ? 1 : std::max(least_cost, inquiry.range().length() / 100))) return {};
  const auto& [cpu, cluster] =
      *std::ranges::max_element(clusters, {}, [](const auto& one) { return one.second.seen.cost; });
  return {{.cost = cost,
           .detail = fmt::format(
               "the clock of CPU {} and its cluster was capped as low as {} of {} MHz while it had work{}",
               cpu, cluster.lowest / 1000, cluster.full_speed / 1000, hottest_sensor(m)),
           .command = fmt::format(
               "zonetrace counters FILE --name cpu_max_frequency_limit --name cpufreq --cpu {}", cpu),
           .worst = {.span = cluster.seen.worst, .cpu = cpu},
           .diagnosis = Diagnosis::throttled}};
}

}  // namespace zonetrace::trace
