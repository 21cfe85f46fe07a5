#include <fmt/format.h>

#include <map>
#include <set>

#include "runtime/text/quantities.hpp"
#include "trace/import/perfetto/packet_decoder.hpp"
#include "trace/tables/tables.hpp"

namespace zonetrace::trace::perfetto {
namespace {

/// What one call stack has allocated and freed.
struct HeapCounts {
  std::int64_t bytes = 0;
  std::int64_t freed_bytes = 0;
  std::int64_t count = 0;
  std::int64_t freed_count = 0;

  bool operator==(const HeapCounts&) const = default;
  HeapCounts operator-(const HeapCounts& other) const {
    return {bytes - other.bytes, freed_bytes - other.freed_bytes, count - other.count,
            freed_count - other.freed_count};
  }
  bool has_negative() const { return std::min({bytes, freed_bytes, count, freed_count}) < 0; }
};

/// Reads heapprofd's dumps. Each states a stack's counts so far, and a row holds their growth since the dump
/// before. Stacks come after the samples that use them, and symbols at the trace's end.
class HeapProfiles final : public PacketDecoder {
 public:
  using PacketDecoder::PacketDecoder;

  bool read(const Envelope& packet, const Field& payload) override {
    namespace f = field::profile_packet;
    if (payload.number != field::packet::heap_profile) return false;
    Writer& writer = writers_[&packet.sequence];
    if (!writer.continues) writer.dump = ++dump_count_;
    const Record<f::index> fields(payload.bytes);
    writer.continues = fields[f::continued].value != 0;
    // A ring buffer may have lost the first ones, and the counts so far make up for that.
    if (writer.next_index && fields[f::index] && fields[f::index].value != writer.next_index) ++breaks_;
    if (fields[f::index]) writer.next_index = fields[f::index].value + 1;
    for (const Field& part : Fields(payload.bytes)) {
      only_changes_ = only_changes_ || part.number == f::own_only_changes;
      part.number == f::process_dump ? read_dump(packet, writer, part.bytes) : intern(writer, part);
    }
    return true;
  }

  void finish() override {
    for (const Heap& heap : heaps_) add_rows(heap);
    report();
  }

 private:
  struct Sample {
    std::uint32_t generation;
    std::uint64_t callstack;
    HeapCounts counts;
  };
  struct Dump {
    std::uint32_t number;
    Reading time;
    std::vector<Sample> samples;
  };
  struct Heap {
    std::int32_t pid;
    std::string name;
    /// It was recorded with `dump_at_max`, so a dump tells what was live when the heap was largest.
    bool at_peak = false;
    std::vector<Dump> dumps;
  };
  struct Writer {
    /// Its current one, which goes on in its next packet if it `continues`.
    std::uint32_t dump = 0;
    bool continues = false;
    std::optional<std::uint64_t> next_index;
    std::map<std::pair<std::int32_t, std::string>, std::size_t> heaps;
  };
  /// A callstack's id as the last dump that had it left it.
  struct Seen {
    std::size_t dump = 0;
    StackId stack = none;
    HeapCounts counts;
  };

  /// Android 10 interns within the packets, anew for each dump (profile_packet.proto). The reader numbers its
  /// generations upwards.
  static std::uint32_t generation_of_dump(std::uint32_t number) { return ~number; }

  void intern(const Writer& writer, const Field& entry) {
    namespace f = field::profile_packet;
    namespace kind = field::interned_data;
    const auto add = [&](std::uint32_t as) {
      const std::uint64_t iid = field_of(entry.bytes, field::interned::iid).value;
      context_.interned.add({generation_of_dump(writer.dump), as, iid}, entry.bytes);
    };
    if (entry.number == f::frame) add(kind::frames);
    if (entry.number == f::callstack) add(kind::callstacks);
    if (entry.number == f::mapping) add(kind::mappings);
    if (entry.number != f::string) return;
    for (const std::uint32_t as : {kind::function_names, kind::mapping_paths, kind::build_ids}) add(as);
  }

  void read_dump(const Envelope& packet, Writer& writer, std::string_view message) {
    namespace f = field::heap_dump;
    const Record<f::client_error> fields(message);
    const std::int32_t pid = fields[f::pid].id();
    const std::uint64_t error = fields[f::client_error].value;
    const bool overran = fields[f::buffer_overran].value != 0 || error == field::heap_client_error::timeout;
    if (overran) overran_.insert(pid);
    if (fields[f::buffer_corrupted].value != 0 || (error != 0 && !overran)) corrupted_.insert(pid);
    if (fields[f::rejected_concurrent].value != 0) rejected_.insert(pid);
    if (fields[f::hit_guardrail].value != 0) stopped_.insert(pid);
    if (const Field errors = field_of(fields[f::stats].bytes, field::heap_stats::unwinding_errors))
      unwinding_errors_[pid] = errors.uint32();

    const Reading time =
        fields[f::timestamp].value == 0
            ? packet.time
            : context_.clocks.read(0, field::clock_id::monotonic_coarse, fields[f::timestamp].value);
    if (time.clock == none && fields[f::sample]) throw Damage();
    const auto [place, is_new] =
        writer.heaps.try_emplace({pid, std::string(fields[f::heap_name].bytes)}, heaps_.size());
    if (is_new) heaps_.push_back({pid, place->first.second});
    Heap& heap = heaps_[place->second];
    if (heap.dumps.empty() || heap.dumps.back().number != writer.dump)
      heap.dumps.push_back({writer.dump, time});
    if (time.clock != none) heap.dumps.back().time = time;
    for (const Field& part : Fields(message)) {
      if (part.number == f::sample) read_sample(packet.sequence.generation, part.bytes, heap);
    }
  }

  static void read_sample(std::uint32_t generation, std::string_view message, Heap& heap) {
    namespace f = field::heap_sample;
    const Record<f::count_at_peak> fields(message);
    const bool at_peak = static_cast<bool>(fields[f::bytes_at_peak]);
    const HeapCounts counts{
        fields[at_peak ? f::bytes_at_peak : f::bytes].int64(), fields[f::freed_bytes].int64(),
        fields[at_peak ? f::count_at_peak : f::count].int64(), fields[f::freed_count].int64()};
    if (counts.has_negative()) throw Damage();
    heap.at_peak = heap.at_peak || at_peak;
    heap.dumps.back().samples.push_back({generation, fields[f::callstack].value, counts});
  }

  StackId stack_of(const Dump& dump, const Sample& sample) {
    std::optional<StackId> stack =
        context_.stacks.interned(generation_of_dump(dump.number), sample.callstack);
    if (!stack) stack = context_.stacks.interned(sample.generation, sample.callstack);
    missing_stacks_ += stack ? 0 : 1;
    return stack.value_or(none);
  }

  /// heapprofd forgets a stack that has nothing live and was idle for a dump, and counts from 0 if it comes
  /// back (bookkeeping.h, GetCallstackAllocations). Android 10's ids are addresses, which get used again.
  bool counts_anew(const Seen& last, const Seen& now) const {
    const bool was_forgotten = last.dump + 1 < now.dump && last.counts.bytes == last.counts.freed_bytes &&
                               breaks_ == 0 && !only_changes_;
    const bool is_another = last.stack != now.stack && last.stack != none && now.stack != none;
    return was_forgotten || is_another || (now.counts - last.counts).has_negative();
  }

  /// What is less at a later peak was freed.
  static HeapCounts change_of_peak(const HeapCounts& last, const HeapCounts& now) {
    const auto more = [](std::int64_t a, std::int64_t b) { return std::max<std::int64_t>(a - b, 0); };
    return {more(now.bytes, last.bytes), more(last.bytes, now.bytes), more(now.count, last.count),
            more(last.count, now.count)};
  }

  void add_rows(const Heap& heap) {
    if (heap.at_peak) model_.add_fact("heap_dump", "at_peak");
    std::map<std::uint64_t, Seen> seen;
    for (std::size_t index = 0; index < heap.dumps.size(); ++index) {
      const Dump& dump = heap.dumps[index];
      for (const Sample& sample : dump.samples) {
        const Seen now{index, stack_of(dump, sample), sample.counts};
        const Seen last = std::exchange(seen[sample.callstack], now);
        add_row(heap, dump, now.stack,
                heap.at_peak             ? change_of_peak(last.counts, now.counts)
                : counts_anew(last, now) ? now.counts
                                         : now.counts - last.counts);
      }
      // A dump at the peak has that peak's time, and a stack that a later peak lacks was no part of it.
      if (!heap.at_peak || index == 0 || dump.time.clock == none ||
          dump.time.nanoseconds == heap.dumps[index - 1].time.nanoseconds)
        continue;
      std::erase_if(seen, [&](const auto& entry) {
        const Seen& last = entry.second;
        if (last.dump != index) add_row(heap, dump, last.stack, change_of_peak(last.counts, {}));
        return last.dump != index;
      });
    }
  }

  void add_row(const Heap& heap, const Dump& dump, StackId stack, const HeapCounts& change) {
    if (change == HeapCounts()) return;
    // ART tells of no frees, and heapprofd takes an address that is used again for one (Perfetto's
    // profile_packet_sequence_state.cc, AddAllocation).
    const auto freed = [&](std::int64_t number) {
      return heap.name == "com.android.art" ? Cell() : Cell(number);
    };
    const app::Row row = app::record(model_, table_,
                                     {number_of(stack), Cell(), change.bytes, freed(change.freed_bytes),
                                      change.count, freed(change.freed_count), text_or_null(heap.name)});
    context_.add(dump.time, {.pid = heap.pid, .detail = row});
  }

  void report() {
    constexpr Harm warning = Harm::answers_may_be_wrong;
    const auto warn = [&](const char* name, const std::set<std::int32_t>& pids, std::string_view what,
                          const char* advice) {
      constexpr std::ptrdiff_t most_listed = 8;
      const auto end = std::next(pids.begin(), std::min(std::ssize(pids), most_listed));
      model_.add_diagnostic(
          {name, std::ssize(pids), warning,
           fmt::format("the heap profile of pid {}{} {}", fmt::join(pids.begin(), end, ", "),
                       end == pids.end() ? "" : ", ...", what),
           advice});
    };
    warn("heap_overrun", overran_,
         "stops early, because the process allocated faster than heapprofd could read",
         "Raise sampling_interval_bytes or shmem_size_bytes, or set block_client.");
    warn("heap_corrupted", corrupted_,
         "stops early, because heapprofd found the process's buffer or stack damaged", "");
    warn("heap_rejected", rejected_, "is missing, because another session was profiling that process",
         "Stop the other session, such as Android Studio's.");
    warn("heap_stopped", stopped_, "stops early, because heapprofd reached its limit on memory or CPU time",
         "Raise sampling_interval_bytes, max_heapprofd_memory_kb or max_heapprofd_cpu_secs.");
    for (const auto& writer : writers_) breaks_ += writer.second.continues ? 1 : 0;
    model_.add_diagnostic({"heap_lost_packets", breaks_, warning,
                           "heap dumps lack packets in " + text::format_count(breaks_, "place") +
                               ", so allocations or their stacks may be missing",
                           "Record with a larger buffer."});
    model_.add_diagnostic(
        {"heap_missing_stacks", missing_stacks_, Harm::harmless,
         text::format_count(missing_stacks_, "group") + " of allocations whose stack is missing or damaged"});
    std::int64_t errors = 0;
    for (const auto& of_process : unwinding_errors_) errors += of_process.second;
    model_.add_diagnostic({"heap_unwinding_errors", errors, Harm::harmless,
                           text::format_count(errors, "sampled allocation") +
                               " whose stack heapprofd could not follow to its outermost frame"});
  }

  const TableSchema& table_ = *find_model_table("allocation");
  std::map<const Sequence*, Writer> writers_;
  std::vector<Heap> heaps_;
  std::uint32_t dump_count_ = 0;
  bool only_changes_ = false;
  std::int64_t breaks_ = 0;
  std::int64_t missing_stacks_ = 0;
  /// Pids.
  std::set<std::int32_t> overran_, corrupted_, rejected_, stopped_;
  std::map<std::int32_t, std::uint32_t> unwinding_errors_;
};

}  // namespace

std::unique_ptr<PacketDecoder> heap_profile_decoder(PacketContext& context) {
  return std::make_unique<HeapProfiles>(context);
}

}  // namespace zonetrace::trace::perfetto
