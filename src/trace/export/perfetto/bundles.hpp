#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "trace/export/perfetto/packets.hpp"

namespace zonetrace::trace::exporting {

/// The events of one CPU, while they are gathered.
struct OpenBundle {
  /// Its `event` fields.
  std::string events;
  /// The packed columns of `compact_sched`, by field number, and the fields of its table of names.
  std::array<std::string, field::compact::waking_common_flags + 1> columns;
  FlatMap<std::uint32_t> name_indexes;
  std::uint32_t name_count = 0;
  Timestamp last_switch = 0;
  Timestamp last_waking = 0;
  /// Either all of its compact wakings have flags, or none.
  bool has_flags = false;

  void put(std::uint32_t column, std::int64_t value) {
    protozero::add_varint_to_buffer(&columns[column], static_cast<std::uint64_t>(value));
  }

  void put_name(std::uint32_t column, StringId id, std::string_view name) {
    std::uint32_t index = name_indexes.find(id);
    if (index == none) {
      name_indexes.put(id, index = name_count++);
      Proto(columns[field::compact::intern_table]).text(field::compact::intern_table, name);
    }
    put(column, index);
  }
};

/// Gathers a bundle for each CPU. Events of equal time are read in the order of their bundles, so where
/// their order matters, the bundles are written in an order that keeps it.
class Bundles {
 public:
  /// Bits. Two events keep their order if they share one.
  enum Concern : unsigned { scheduling = 1, slices = 2, counters = 4, everything = 7 };

  Bundles(std::size_t cpu_count, BufferedWriter& out) : out_(out), cpus_(cpu_count) {}

  /// Where the next event goes. Calls come in time order.
  OpenBundle& bundle_for(CpuId cpu, Timestamp ts, unsigned concerns) {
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

  void add_gap(CpuId cpu) {
    flush();
    cpus_[cpu].follows_gap = true;
  }

  /// For the fields of InternedData that the open bundles need.
  std::string& interned() { return interned_; }

  /// Also writes the gaps that no event follows.
  void finish() {
    flush();
    for (std::size_t cpu = 0; cpu < cpus_.size(); ++cpu) {
      if (cpus_[cpu].follows_gap) write(static_cast<CpuId>(cpu));
    }
  }

 private:
  struct CpuBundle {
    OpenBundle bundle;
    /// The CPUs whose bundles must be written before this one.
    std::vector<CpuId> earlier;
    std::size_t visit = 0;
    bool is_open = false;
    bool follows_gap = false;
  };

  struct LastEvent {
    Timestamp ts = no_time;
    CpuId cpu = 0;
  };

  /// False if the opposite is already settled.
  bool order_after_ties(CpuId cpu, Timestamp ts, unsigned concerns) {
    std::vector<CpuId>& earlier = cpus_[cpu].earlier;
    for (std::size_t bit = 0; bit < last_of_concern_.size(); ++bit) {
      const LastEvent last = last_of_concern_[bit];
      if ((concerns >> bit & 1) == 0 || last.ts != ts || last.cpu == cpu ||
          std::ranges::count(earlier, last.cpu) > 0)
        continue;
      ++visit_;
      if (waits_for(last.cpu, cpu)) return false;
      earlier.push_back(last.cpu);
    }
    return true;
  }

  bool waits_for(CpuId cpu, CpuId other) {
    if (cpu == other) return true;
    if (std::exchange(cpus_[cpu].visit, visit_) == visit_) return false;
    const std::vector<CpuId>& earlier = cpus_[cpu].earlier;
    return std::any_of(earlier.begin(), earlier.end(), [&](CpuId next) { return waits_for(next, other); });
  }

  void flush() {
    while (!open_.empty()) write(open_.front());
    event_count_ = 0;
  }

  /// And first those that must come before it.
  void write(CpuId cpu) {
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

    OpenBundle open = std::exchange(here.bundle, {});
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
  }

  BufferedWriter& out_;
  std::vector<CpuBundle> cpus_;
  std::vector<CpuId> open_;
  std::array<LastEvent, 3> last_of_concern_;
  std::string interned_;
  std::size_t event_count_ = 0;
  std::size_t visit_ = 0;
};

}  // namespace zonetrace::trace::exporting
