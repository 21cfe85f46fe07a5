// An interrupt that took much of a CPU, or came very often.
#include <fmt/format.h>

#include "trace/analysis/findings/rules.hpp"

namespace zonetrace::trace {

Findings find_interrupt_storms(Inquiry& inquiry) {
  constexpr std::int64_t window = 100 * one_millisecond;
  constexpr std::int64_t stormy_time = window / 10;
  constexpr std::int64_t stormy_count = 1000;
  const Model& m = inquiry.model;
  // Windows count from the clock's zero, so that a cut has the same ones.
  std::map<std::tuple<std::uint32_t, StringId, std::int64_t>, Occurrences> windows;
  for (RowId slice = 0; slice < m.slices.ts.size(); ++slice) {
    const std::uint32_t cpu = m.slice_track(slice).cpu;
    const Duration dur = m.slices.dur[slice];
    if (cpu == none || !dur.is_known() || !inquiry.selector.cpu_passes(cpu) ||
        !inquiry.selector.time_passes(m.slices.ts[slice]))
      continue;
    windows[{cpu, m.slices.name[slice], m.slices.ts[slice] / window}].add({}, dur.extent());
  }
  struct Storm {
    Occurrences windows;
    std::int64_t interrupts = 0;
  };
  std::map<std::uint32_t, std::map<std::string_view, Storm>> storms;
  for (const auto& [key, busy] : windows) {
    if (busy.cost < stormy_time && busy.count < stormy_count) continue;
    const auto [cpu, name, number] = key;
    const Timestamp from = number * window;
    Storm& storm = storms[cpu][m.strings[name]];
    storm.windows.add({std::max(from, m.first_ts()), from + std::min(window, m.last_ts() - from + 1)},
                      busy.cost);
    storm.interrupts += busy.count;
  }
  // On a phone, one burst that cost no frame is routine.
  const std::int64_t least =
      inquiry.roles.is_android() ? std::max(least_cost, inquiry.range().length() / 50) : least_cost;
  Findings findings;
  // A device's interrupt and the soft interrupt that it raises are one storm, so a CPU has one finding.
  for (const auto& [cpu, by_name] : storms) {
    std::int64_t cost = 0;
    for (const auto& [name, storm] : by_name) profiles::add_to(cost, storm.windows.cost);
    if (cost < least && !inquiry.is_unabridged()) continue;
    const auto& [name, storm] =
        *std::ranges::max_element(by_name, {}, [](const auto& one) { return one.second.windows.cost; });
    findings.push_back(
        {.cost = cost,
         .detail = fmt::format("{} interrupted CPU {} {} within {}", name, cpu,
                               text::format_count(storm.interrupts, "time"),
                               text::format_duration(storm.windows.count * window)),
         .command = fmt::format("zonetrace slices FILE --cpu {} {}", cpu, range_flags(storm.windows.worst)),
         .worst = {.span = storm.windows.worst, .cpu = cpu},
         .diagnosis = Diagnosis::cpu_contention,
         .advice =
             "Have that device batch its interrupts, or keep them and urgent threads on different CPUs.",
         .impact = Impact::waste});
  }
  return findings;
}

}  // namespace zonetrace::trace
