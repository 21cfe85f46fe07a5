#include <fmt/core.h>

#include "runtime/text/quantities.hpp"
#include "trace/import/perfetto/packet_decoder.hpp"

namespace zonetrace::trace::perfetto {
namespace {

std::uint32_t cpu_or_none(const Field& cpu) { return cpu && cpu.value < cpu_limit ? cpu.uint32() : none; }

/// The values of PerfEvents.Counter (perf_events.proto), as `perf` calls them.
std::string_view perf_counter_name(std::uint64_t number) {
  // clang-format off
  constexpr std::string_view names[] = {"cpu-clock", "cpu-clock", "page-faults", "task-clock",
      "context-switches", "cpu-migrations", "minor-faults", "major-faults", "alignment-faults",
      "emulation-faults", "cycles", "instructions", "cache-references", "cache-misses", "branches",
      "branch-misses", "bus-cycles", "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles", "dummy"};
  // clang-format on
  return number < std::size(names) ? names[number] : "";
}

/// What was counted, and how much of it a sample stands for.
app::Sample sample_of_timebase(std::string_view message, StringPool& strings) {
  namespace f = field::timebase;
  const Record<f::name> timebase(message);
  std::string_view name = field_of(timebase[f::tracepoint].bytes, field::tracepoint::name).bytes;
  if (timebase[f::counter]) name = perf_counter_name(timebase[f::counter].value);
  app::Sample sample{.period = std::max<std::int64_t>(timebase[f::period].int64(), 0)};
  // The kernel turns a clock's frequency into a fixed period; that of other counters keeps changing
  // (kernel/events/core.c, perf_swevent_init_hrtimer).
  if (const std::uint64_t hertz = timebase[f::frequency].value; hertz != 0 && name.ends_with("-clock")) {
    sample.period = static_cast<std::int64_t>(1'000'000'000 / hertz);
  }
  if (timebase[f::name]) name = timebase[f::name].bytes;
  if (!name.empty()) sample.event = strings.intern(name);
  return sample;
}

/// Reads the three forms of stack samples, and the symbols for them.
class Samples final : public PacketDecoder {
 public:
  using PacketDecoder::PacketDecoder;

  bool read(const Envelope& packet, const Field& payload) override {
    // clang-format off
    switch (payload.number) {
      case field::packet::perf_sample: read_perf_sample(packet, payload.bytes); return true;
      case field::packet::streaming_profile: read_streaming_profile(packet, payload.bytes); return true;
      case field::packet::stack_sample: read_stack_sample(packet, payload.bytes); return true;
      case field::packet::module_symbols: stacks_.add_symbols(payload.bytes); return true;
      default: return false;
    }
    // clang-format on
  }

  void finish() override {
    std::int64_t missing = 0;
    for (const Unresolved& sample : std::exchange(unresolved_, {})) {
      const std::optional<StackId> stack = stacks_.interned(sample.generation, sample.callstack);
      std::get<app::Sample>(context_.events[sample.row].detail).stack = stack.value_or(none);
      missing += stack ? 0 : 1;
    }
    model_.add_diagnostic({"missing_stacks", missing, Harm::harmless,
                           text::format_count(missing, "sample") + " whose stack is missing or damaged"});
    model_.add_diagnostic({"sampling_stopped", stopped_early_ ? 1 : 0, Harm::answers_may_be_wrong,
                           "the profiler reached its limit on memory and stopped before the recording did",
                           "Sample less often, or raise max_daemon_memory_kb."});
    std::string lost = text::format_count(skipped_, lost_in_kernel_ > 0 ? "other" : "stack sample") +
                       " that the profiler could not unwind";
    if (lost_in_kernel_ > 0) {
      lost =
          fmt::format("{} lost in the kernel's buffer{}", text::format_count(lost_in_kernel_, "stack sample"),
                      skipped_ > 0 ? ", and " + lost : "");
    }
    model_.add_diagnostic(
        {"lost_samples", lost_in_kernel_ + skipped_, Harm::answers_may_be_wrong, lost,
         lost_in_kernel_ > 0 ? "Sample less often, or raise ring_buffer_pages." : "Sample less often."});
    model_.add_diagnostic({"deep_stacks", stacks_.too_deep(), Harm::harmless,
                           text::format_count(stacks_.too_deep(), "call stack") +
                               " of more than 4,096 frames, kept without the innermost"});
  }

 private:
  struct Unresolved {
    RowId row;
    std::uint32_t generation;
    std::uint64_t callstack;
  };

  void add(const Envelope& packet, AppEvent event, const Field& callstack_iid) {
    if (event.tid == no_id) event.tid = event.pid;
    if (packet.time.clock == none || event.tid == no_id) throw Damage();
    const RowId row = context_.add(packet.time, event);
    if (callstack_iid) unresolved_.push_back({row, packet.sequence.generation, callstack_iid.value});
  }

  /// The kernel's, through traced_perf.
  void read_perf_sample(const Envelope& packet, std::string_view message) {
    namespace f = field::perf_sample;
    const Record<f::producer_event> fields(message);
    if (field_of(fields[f::producer_event].bytes, field::producer_event::stop_reason)) stopped_early_ = true;
    lost_in_kernel_ += fields[f::kernel_records_lost].uint32();
    if (fields[f::skipped_reason] && fields[f::skipped_reason].value != field::skip_reason::other_process)
      ++skipped_;
    if (fields[f::skipped_reason] || (!fields[f::pid] && !fields[f::tid])) return;
    const std::string_view timebase =
        field_of(packet.sequence.perf_defaults, field::perf_defaults::timebase).bytes;
    app::Sample sample = sample_of_timebase(timebase, model_.strings);
    sample.cpu = cpu_or_none(fields[f::cpu]);
    // At a set frequency, the step of a CPU's count also covers the samples of processes that were left out.
    if (sample.period == 0 && !field_of(timebase, field::timebase::frequency)) {
      const std::uint64_t count = fields[f::timebase_count].value;
      const std::uint64_t before = std::exchange(counts_[{packet.sequence.generation, sample.cpu}], count);
      sample.period = std::max<std::int64_t>(static_cast<std::int64_t>(count - before), 0);
    }
    const std::int32_t pid = field_of(message, f::own_pid_is_unknown) ? no_id : fields[f::pid].id();
    add(packet, {.pid = pid, .tid = fields[f::tid].id(), .detail = sample}, fields[f::callstack_iid]);
  }

  /// Chrome's.
  void read_streaming_profile(const Envelope& packet, std::string_view message) {
    namespace f = field::streaming_profile;
    Sequence& sequence = packet.sequence;
    std::vector<std::uint64_t> stacks;
    std::vector<std::uint64_t> deltas;
    each_varint(message, f::callstack_iid, [&](std::uint64_t iid) { stacks.push_back(iid); });
    each_varint(message, f::timestamp_delta_us, [&](std::uint64_t delta) { deltas.push_back(delta); });
    for (std::size_t i = 0; i < std::min(stacks.size(), deltas.size()); ++i) {
      const Reading time =
          context_.clocks.read(0, field::clock_id::monotonic, (sequence.microseconds += deltas[i]) * 1000);
      add({sequence, time}, {.pid = sequence.pid, .tid = sequence.tid, .detail = app::Sample{}},
          {.number = f::callstack_iid, .value = stacks[i]});
    }
    if (stacks.size() != deltas.size()) throw Damage();
  }

  /// Any other profiler's.
  void read_stack_sample(const Envelope& packet, std::string_view message) {
    namespace f = field::stack_sample;
    namespace kind = field::interned_data;
    const Record<f::weight> fields(message);
    // Each part is either spelt out or, in the next field, interned.
    const auto part = [&](std::uint32_t number, std::uint32_t interned_as) {
      const Field& iid = fields[number + 1];
      return iid ? context_.interned.message({packet.sequence.generation, interned_as, iid.value})
                 : fields[number].bytes;
    };
    std::string_view counter = part(f::counter, kind::sample_counters);
    if (counter.empty()) {
      counter = field_of(packet.sequence.stack_sample_defaults, field::stack_sample_defaults::counter).bytes;
    }
    const std::string_view name = field_of(counter, field::sample_counter::name).bytes;
    const std::uint64_t unit =
        std::max<std::uint64_t>(field_of(counter, field::sample_counter::unit_multiplier).value, 1);
    const app::Sample sample{
        stacks_.inline_stack(fields[f::callstack].bytes),
        cpu_or_none(
            field_of(part(f::execution_context, kind::execution_contexts), field::execution_context::cpu)),
        name.empty() ? none : model_.strings.intern(name),
        std::max<std::int64_t>(static_cast<std::int64_t>(fields[f::weight].value * unit), 0)};
    const Record<field::sample_task::tid> task(part(f::task, kind::sample_tasks));
    const std::int32_t pid = task[field::sample_task::pid].id();
    const Field& tid = task[field::sample_task::tid];
    add(packet, {.pid = pid, .tid = tid ? tid.id() : std::max(pid, 0), .detail = sample},
        fields[f::callstack_iid]);
  }

  CallStacks& stacks_ = context_.stacks;
  std::vector<Unresolved> unresolved_;
  /// The last count of each generation and CPU, as a sample holds the count so far (profile_packet.proto).
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> counts_;
  std::int64_t lost_in_kernel_ = 0;
  std::int64_t skipped_ = 0;
  bool stopped_early_ = false;
};

}  // namespace

std::unique_ptr<PacketDecoder> sample_decoder(PacketContext& context) {
  return std::make_unique<Samples>(context);
}

}  // namespace zonetrace::trace::perfetto
