#pragma once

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
  void put_name(std::uint32_t column, StringId id, std::string_view name);
};

/// Gathers a bundle for each CPU. Events of equal time are read in the order of their bundles, so where
/// their order matters, the bundles are written in an order that keeps it.
class Bundles {
 public:
  /// Bits. Two events keep their order if they share one.
  enum Concern : unsigned { scheduling = 1, slices = 2, counters = 4, everything = 7 };

  Bundles(std::size_t cpu_count, BufferedWriter& out) : out_(out), cpus_(cpu_count) {}

  /// Where the next event goes. Calls come in time order.
  OpenBundle& bundle_for(CpuId cpu, Timestamp ts, unsigned concerns);
  void add_gap(CpuId cpu);
  /// For the fields of InternedData that the open bundles need.
  std::string& interned() { return interned_; }
  void flush();
  /// Also writes the gaps that no event follows.
  void finish();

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
  bool order(CpuId first, CpuId second);
  bool order_after_ties(CpuId cpu, Timestamp ts, unsigned concerns);
  bool waits_for(CpuId cpu, CpuId other);
  /// And first those that must come before it.
  void write(CpuId cpu);

  BufferedWriter& out_;
  std::vector<CpuBundle> cpus_;
  std::vector<CpuId> open_;
  std::array<LastEvent, 3> last_of_concern_;
  std::string interned_;
  std::size_t event_count_ = 0;
  std::size_t visit_ = 0;
};

}  // namespace zonetrace::trace::exporting
