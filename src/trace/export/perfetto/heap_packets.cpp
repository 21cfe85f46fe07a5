#include <map>
#include <set>

#include "runtime/profile/measures.hpp"
#include "trace/export/perfetto/interned_stacks.hpp"
#include "trace/tables/allocations.hpp"

namespace zonetrace::trace::exporting {
namespace {

/// Writes the table `allocation` as heapprofd would: a dump for each time, process and heap, with the counts
/// so far.
class HeapWriter {
 public:
  HeapWriter(const Model& model, BufferedWriter& out) : model_(model), out_(out) {}

  void write(const Allocations& rows) {
    start_sequence(out_, heap_sequence);
    tie_clocks(rows[0].ts);
    for (std::size_t row = 0; row < rows.size();) {
      const Timestamp ts = rows[row].ts;
      std::map<HeapKey, std::set<StackId>> changed;
      for (; row < rows.size() && rows[row].ts == ts; ++row) {
        const Allocation more = rows[row];
        const HeapKey heap{pid_or(model_, more.upid, 0), text_or_empty(model_, more.heap)};
        changed[heap].insert(more.stack);
        add(heaps_[heap], more);
      }
      for (const auto& [heap, stacks] : changed) write_dump(ts, heap, stacks);
    }
  }

 private:
  /// A pid, and the heap's name.
  using HeapKey = std::pair<std::int32_t, std::string_view>;
  struct Counts {
    std::int64_t bytes = 0, freed_bytes = 0, count = 0, freed_count = 0;
  };
  using Heap = std::map<StackId, Counts>;

  static void add(Heap& heap, const Allocation& more) {
    Counts& counts = heap[more.stack];
    profiles::add_to(counts.bytes, more.bytes);
    profiles::add_to(counts.freed_bytes, more.freed_bytes);
    profiles::add_to(counts.count, more.count);
    profiles::add_to(counts.freed_count, more.freed_count);
  }

  /// A dump's time is on the coarse monotonic clock, and Perfetto drops a dump if no snapshot has that.
  void tie_clocks(Timestamp ts) {
    write_packet(out_, heap_sequence, [&](Proto& packet) {
      Proto snapshot = packet.nest(field::packet::clock_snapshot);
      for (const std::uint32_t id : {field::clock_id::boot, field::clock_id::monotonic_coarse})
        snapshot.nest(field::clock_snapshot::clock)
            .number(field::clock::id, id)
            .number(field::clock::timestamp, ts);
    });
  }

  /// A stack that has not changed needs no sample. The packet says so, since heapprofd leaves out only
  /// what it has forgotten.
  void write_dump(Timestamp ts, const HeapKey& key, const std::set<StackId>& stacks) {
    write_packet(out_, heap_sequence, [&](Proto& packet) {
      packet.number(field::packet::timestamp, ts);
      packet.number(field::packet::sequence_flags, field::sequence_flag::needs_state);
      for (const StackId stack : stacks) {
        if (stack != none) stacks_.add(packet.nest(field::packet::interned_data), stack);
      }
      Proto profile = packet.nest(field::packet::heap_profile);
      profile.number(field::profile_packet::index, index_++)
          .number(field::profile_packet::own_only_changes, 1);
      namespace f = field::heap_dump;
      Proto dump = profile.nest(field::profile_packet::process_dump);
      dump.number(f::pid, key.first).number(f::timestamp, ts);
      if (!key.second.empty()) dump.text(f::heap_name, key.second);
      for (const StackId stack : stacks) {
        const Counts& counts = heaps_[key][stack];
        namespace s = field::heap_sample;
        Proto sample = dump.nest(f::sample);
        sample.number(s::callstack, stack + 1).number(s::bytes, counts.bytes).number(s::count, counts.count);
        sample.number(s::freed_bytes, counts.freed_bytes).number(s::freed_count, counts.freed_count);
      }
    });
  }

  const Model& model_;
  BufferedWriter& out_;
  InternedStacks stacks_{model_};
  std::map<HeapKey, Heap> heaps_;
  std::uint64_t index_ = 0;
};

}  // namespace

void write_heap_packets(const Model& model, BufferedWriter& out) {
  if (const Allocations rows(model); rows.size() > 0) HeapWriter(model, out).write(rows);
}

}  // namespace zonetrace::trace::exporting
