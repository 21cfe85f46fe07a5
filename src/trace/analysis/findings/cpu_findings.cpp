#include <fmt/core.h>

#include <map>

#include "trace/analysis/findings/finding.hpp"
#include "trace/analysis/selections.hpp"

namespace zonetrace::trace {

/// The cost is the time that the work done under the cap would have saved at full speed.
Findings capped_frequencies(Selector& selector) {
  const Model& m = selector.model();
  const RowsByKey limits = samples_by_cpu(m, "cpu_max_frequency_limit");
  // The kernel logs a limit for one CPU of each cluster.
  std::vector<std::uint32_t> logged_as(cpu_slots(m), none);
  std::vector<std::int64_t> full_speed(cpu_slots(m));
  for (const Cpu& logger : m.cpus) {
    if (limits[logger.id].empty()) continue;
    for (const RowId row : limits[logger.id])
      full_speed[logger.id] = std::max(full_speed[logger.id], m.counters.value[row]);
    full_speed[logger.id] = std::max(full_speed[logger.id], logger.max_khz.value_or(0));
    for (const Cpu& cpu : m.cpus) {
      if (cpu.id == logger.id || (cpu.cluster && cpu.cluster == logger.cluster && limits[cpu.id].empty()))
        logged_as[cpu.id] = logger.id;
    }
  }
  std::map<std::uint32_t, std::pair<Trouble, std::int64_t>> capped;
  for (const RowId row : select_sched(selector)) {
    const std::uint32_t cpu = logged_as[m.sched.cpu[row]];
    if (cpu == none || !is_measured(m.threads[m.sched.utid[row]])) continue;
    for_each_value(
        m, limits[cpu], known_part_of_sched(m, row).within({selector.from(), selector.to()}),
        [&](std::int64_t khz, Interval part) {
          if (khz >= full_speed[cpu] || khz <= 0) return;
          auto& [trouble, lowest] = capped.try_emplace(cpu, Trouble(), khz).first->second;
          const double slower = 1 - static_cast<double>(khz) / static_cast<double>(full_speed[cpu]);
          trouble.add(part, static_cast<std::int64_t>(static_cast<double>(part.length()) * slower));
          lowest = std::min(lowest, khz);
        });
  }
  Findings findings;
  for (const auto& [cpu, cap] : capped) {
    findings.push_back(
        {"capped_frequency",
         cap.first.cost,
         fmt::format(
             "the clock of CPU {} and its cluster was capped as low as {} of {} MHz while it had work", cpu,
             cap.second / 1000, full_speed[cpu] / 1000),
         fmt::format("zonetrace counters FILE --name cpu_max_frequency_limit --name cpufreq --cpu {}", cpu),
         {.span = cap.first.worst, .cpu = cpu}});
  }
  return findings;
}

Findings interrupt_storms(const Selector& selector) {
  constexpr std::int64_t window = 100 * one_millisecond;
  constexpr std::int64_t stormy_time = window / 10;
  constexpr std::int64_t stormy_count = 1000;
  const Model& m = selector.model();
  // Windows count from the clock's zero, so that a cut has the same ones.
  std::map<std::tuple<std::uint32_t, std::string_view, std::int64_t>, Trouble> windows;
  for (RowId slice = 0; slice < m.slices.ts.size(); ++slice) {
    const std::uint32_t cpu = m.slice_track(slice).cpu;
    const Duration dur = m.slices.dur[slice];
    if (cpu == none || !dur.is_known() || !selector.cpu_passes(cpu) ||
        !selector.time_passes(m.slices.ts[slice]))
      continue;
    windows[{cpu, m.strings[m.slices.name[slice]], m.slices.ts[slice] / window}].add({}, dur.extent());
  }
  std::map<std::pair<std::uint32_t, std::string_view>, std::pair<Trouble, std::int64_t>> storms;
  for (const auto& [key, busy] : windows) {
    if (busy.cost < stormy_time && busy.count < stormy_count) continue;
    const Timestamp from = std::get<2>(key) * window;
    auto& [trouble, count] = storms[{std::get<0>(key), std::get<1>(key)}];
    trouble.add({std::max(from, m.first_ts()), from + std::min(window, m.last_ts() - from + 1)}, busy.cost);
    count += busy.count;
  }
  Findings findings;
  for (const auto& [key, storm] : storms) {
    findings.push_back({"interrupt_storm",
                        storm.first.cost,
                        fmt::format("{} interrupted CPU {} {} within {}", key.second, key.first,
                                    text::format_count(storm.second, "time"),
                                    text::format_duration(storm.first.count * window)),
                        fmt::format("zonetrace slices FILE --cpu {} {}", key.first, storm.first.range()),
                        {.span = storm.first.worst, .cpu = key.first}});
  }
  return findings;
}

}  // namespace zonetrace::trace
