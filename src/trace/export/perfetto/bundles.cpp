#include "trace/export/perfetto/bundles.hpp"

#include <algorithm>

namespace zonetrace::trace::exporting {

void OpenBundle::put_name(std::uint32_t column, StringId id, std::string_view name) {
  std::uint32_t index = name_indexes.find(id);
  if (index == none) {
    name_indexes.put(id, index = name_count++);
    Proto(columns[field::compact::intern_table]).text(field::compact::intern_table, name);
  }
  put(column, index);
}

bool Bundles::waits_for(CpuId cpu, CpuId other) {
  if (cpu == other) return true;
  if (std::exchange(cpus_[cpu].visit, visit_) == visit_) return false;
  const std::vector<CpuId>& earlier = cpus_[cpu].earlier;
  return std::any_of(earlier.begin(), earlier.end(), [&](CpuId next) { return waits_for(next, other); });
}

bool Bundles::order(CpuId first, CpuId second) {
  std::vector<CpuId>& earlier = cpus_[second].earlier;
  if (first == second || std::count(earlier.begin(), earlier.end(), first) > 0) return true;
  ++visit_;
  if (waits_for(first, second)) return false;
  earlier.push_back(first);
  return true;
}

bool Bundles::order_after_ties(CpuId cpu, Timestamp ts, unsigned concerns) {
  for (std::size_t bit = 0; bit < last_of_concern_.size(); ++bit) {
    const LastEvent last = last_of_concern_[bit];
    if ((concerns >> bit & 1) != 0 && last.ts == ts && !order(last.cpu, cpu)) return false;
  }
  return true;
}

OpenBundle& Bundles::bundle_for(CpuId cpu, Timestamp ts, unsigned concerns) {
  // A reader holds all the bundles that overlap in time.
  constexpr std::size_t most_events = 4096;
  constexpr std::size_t most_bytes = 256 << 10;
  CpuBundle& here = cpus_[cpu];
  if (event_count_ >= most_events || here.bundle.events.size() >= most_bytes) flush();
  // If this CPU's bundle must come before one that the event must follow, the event starts another.
  if (!order_after_ties(cpu, ts, concerns)) {
    write(cpu);
    order_after_ties(cpu, ts, concerns);
  }
  for (std::size_t bit = 0; bit < last_of_concern_.size(); ++bit) {
    if ((concerns >> bit & 1) != 0) last_of_concern_[bit] = {ts, cpu};
  }
  if (!std::exchange(here.is_open, true)) open_.push_back(cpu);
  ++event_count_;
  return here.bundle;
}

void Bundles::add_gap(CpuId cpu) {
  flush();
  cpus_[cpu].follows_gap = true;
}

void Bundles::write(CpuId cpu) {
  CpuBundle& here = cpus_[cpu];
  while (!here.earlier.empty()) write(here.earlier.back());
  here.is_open = false;
  std::erase(open_, cpu);
  for (const CpuId other : open_) std::erase(cpus_[other].earlier, cpu);
  for (LastEvent& last : last_of_concern_) last.ts = last.cpu == cpu ? no_time : last.ts;
  if (!interned_.empty()) {
    write_packet(out_, kernel_sequence,
                 [&](Proto& packet) { packet.text(field::packet::interned_data, interned_); });
    interned_.clear();
  }

  OpenBundle& open = here.bundle;
  Proto tail(open.events);
  {
    Proto compact = tail.nest(field::bundle::compact_sched);
    for (std::uint32_t tag = 1; tag < open.columns.size(); ++tag) {
      if (tag != field::compact::intern_table && !open.columns[tag].empty())
        compact.text(tag, open.columns[tag]);
    }
    open.events += open.columns[field::compact::intern_table];
  }
  tail.number(field::bundle::cpu, cpu);
  if (std::exchange(here.follows_gap, false)) tail.number(field::bundle::lost_events, 1);
  write_packet(out_, kernel_sequence,
               [&](Proto& packet) { packet.text(field::packet::ftrace_events, open.events); });

  open.events.clear();
  for (std::string& column : open.columns) column.clear();
  open.name_indexes = {};
  open.name_count = 0;
  open.last_switch = open.last_waking = 0;
}

void Bundles::flush() {
  while (!open_.empty()) write(open_.front());
  event_count_ = 0;
}

void Bundles::finish() {
  flush();
  for (std::size_t cpu = 0; cpu < cpus_.size(); ++cpu) {
    if (cpus_[cpu].follows_gap) write(static_cast<CpuId>(cpu));
  }
}

}  // namespace zonetrace::trace::exporting
