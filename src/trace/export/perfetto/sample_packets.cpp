#include <map>

#include "trace/export/annotations.hpp"
#include "trace/export/kernel_events.hpp"
#include "trace/export/perfetto/interned_stacks.hpp"

namespace zonetrace::trace::exporting {
namespace {

/// The samples of one counted event.
class SampleSequence {
 public:
  SampleSequence(const Model& model, std::uint32_t sequence, StringId event, BufferedWriter& out)
      : model_(model), out_(out), sequence_(sequence) {
    write_packet(out, sequence, [&](Proto& packet) {
      packet.number(field::packet::sequence_flags, field::sequence_flag::state_cleared);
      if (event == none) return;
      Proto defaults = packet.nest(field::packet::defaults);
      Proto perf = defaults.nest(field::defaults::perf_sample);
      perf.nest(field::perf_defaults::timebase).text(field::timebase::name, model.strings[event]);
    });
  }

  void write(RowId row) {
    const SampleColumns& rows = model_.samples;
    const Thread& thread = model_.threads[rows.utid[row]];
    const StackId stack = rows.stack[row];
    write_packet(out_, sequence_, [&](Proto& packet) {
      packet.number(field::packet::timestamp, rows.ts[row]);
      packet.number(field::packet::sequence_flags, field::sequence_flag::needs_state);
      if (stack != none) stacks_.add(packet.nest(field::packet::interned_data), stack);
      namespace f = field::perf_sample;
      Proto sample = packet.nest(field::packet::perf_sample);
      sample.number(f::pid, pid_or(model_, thread.upid, thread.tid)).number(f::tid, thread.tid);
      if (thread.upid == none) sample.number(f::own_pid_is_unknown, 1);
      if (rows.cpu[row] != none) sample.number(f::cpu, rows.cpu[row]);
      if (stack != none) sample.number(f::callstack_iid, stack + 1);
      if (rows.period[row] > 0)
        sample.number(f::timebase_count,
                      counts_[rows.cpu[row]] += static_cast<std::uint64_t>(rows.period[row]));
    });
  }

 private:
  const Model& model_;
  BufferedWriter& out_;
  const std::uint32_t sequence_;
  InternedStacks stacks_{model_};
  /// By CPU. A sample holds the count so far.
  std::map<std::uint32_t, std::uint64_t> counts_;
};

}  // namespace

void write_sample_packets(const Model& model, BufferedWriter& out) {
  std::map<StringId, SampleSequence> sequences;
  for (RowId row = 0; row < model.samples.ts.size(); ++row) {
    const StringId event = model.samples.event[row];
    const auto next = static_cast<std::uint32_t>(first_sample_sequence + sequences.size());
    sequences.try_emplace(event, model, next, event, out).first->second.write(row);
  }
}

}  // namespace zonetrace::trace::exporting
