#include "trace/import/builder/cpu_coverage.hpp"

namespace zonetrace::trace {

std::vector<CpuCoverage> cpu_coverage(const Model& m) {
  std::vector<CpuCoverage> cpus(m.cpus.empty() ? 0 : m.cpus.back().id + 1U);
  std::size_t seen = 0;
  for (RowId row = 0; row < m.events.cpu.size() && seen < m.cpus.size(); ++row) {
    if (cpus[m.events.cpu[row]].first != none) continue;
    cpus[m.events.cpu[row]].first = row;
    ++seen;
  }
  for (auto row = static_cast<RowId>(m.events.cpu.size()); seen > 0;) {
    if (cpus[m.events.cpu[--row]].last != none) continue;
    cpus[m.events.cpu[row]].last = row;
    --seen;
  }
  return cpus;
}

void add_edge_gaps(Model& m, LostEdges lost) {
  if ((!lost.start && !lost.end) || m.events.ts.empty()) return;
  const std::vector<CpuCoverage> coverage = cpu_coverage(m);
  std::vector<std::size_t> counts(coverage.size());
  for (RowId row = 0; row < m.events.cpu.size(); ++row) ++counts[m.events.cpu[row]];
  // The CPUs' buffers are of one size, so one that holds far less than the fullest was idle, and not full.
  const std::size_t fewest_if_full = std::max<std::size_t>(*std::ranges::max_element(counts) / 4, 1);
  for (const Cpu& cpu : m.cpus) {
    const auto [first, last] = coverage[cpu.id];
    const bool was_full = counts[cpu.id] >= fewest_if_full;
    if (lost.start && was_full && m.events.ts[first] > m.first_ts())
      m.gaps.push_back({m.first_ts(), m.events.ts[first], cpu.id, GapReason::late_start});
    const Timestamp stop = last == none ? m.first_ts() : m.events.ts[last];
    if (lost.end && (was_full || lost.whole_cpus) && stop < m.last_ts())
      m.gaps.push_back({stop, m.last_ts(), cpu.id, GapReason::early_stop});
  }
}

}  // namespace zonetrace::trace
