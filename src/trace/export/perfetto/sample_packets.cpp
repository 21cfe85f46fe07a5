#include <map>

#include "trace/export/annotations.hpp"
#include "trace/export/kernel_events.hpp"
#include "trace/export/perfetto/packets.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::exporting {
namespace {

/// The samples of one counted event. An iid is never 0 (profile_common.proto).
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
      if (stack != none) intern_stack(packet.nest(field::packet::interned_data), stack);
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
  bool is_new(std::uint32_t table, std::uint32_t id) {
    return known_.put(std::uint64_t{table} << 32 | id, 0) == none;
  }

  std::uint64_t intern_text(Proto& interned, std::uint32_t table, std::string_view text) {
    const StringId id = texts_.intern(text);
    if (is_new(table, id)) add_interned(interned, table, id + 1, text);
    return id + 1;
  }

  /// Perfetto needs a mapping for every frame, and joins its parts with slashes (profile_packet_utils.cc,
  /// MakeMappingName).
  std::uint64_t intern_mapping(Proto& interned, StringId module) {
    const std::uint64_t iid = module == none ? 1 : std::uint64_t{module} + 2;
    if (!is_new(field::interned_data::mappings, module)) return iid;
    std::vector<std::uint64_t> parts;
    const std::string_view name = text_or_empty(model_, module);
    for (std::string_view path = name; !path.empty();) {
      if (const std::string_view part = take_until(path, '/'); !part.empty())
        parts.push_back(intern_text(interned, field::interned_data::mapping_paths, part));
    }
    const std::uint64_t no_build_id = intern_text(interned, field::interned_data::build_ids, "");
    Proto mapping = interned.nest(field::interned_data::mappings);
    mapping.number(field::interned::iid, iid).number(field::mapping::build_id, no_build_id);
    for (const std::uint64_t part : parts) mapping.number(field::mapping::path_parts, part);
    if (!name.empty()) mapping.text(field::mapping::own_path, name);
    return iid;
  }

  std::uint64_t intern_frame(Proto& interned, StackFrame frame) {
    frame.caller = none;
    const std::uint64_t iid = frames_.intern(frame) + 1;
    if (!is_new(field::interned_data::frames, static_cast<std::uint32_t>(iid))) return iid;
    const std::uint64_t mapping = intern_mapping(interned, frame.module);
    const std::uint64_t name =
        intern_text(interned, field::interned_data::function_names, text_or_empty(model_, frame.function));
    Proto entry = interned.nest(field::interned_data::frames);
    entry.number(field::interned::iid, iid).number(field::frame::function_name, name);
    entry.number(field::frame::mapping, mapping);
    return iid;
  }

  void intern_stack(Proto interned, StackId stack) {
    if (!is_new(field::interned_data::callstacks, stack)) return;
    std::vector<std::uint64_t> frames;
    for (StackId at = stack; at != none; at = model_.stacks[at].caller)
      frames.push_back(intern_frame(interned, model_.stacks[at]));
    Proto entry = interned.nest(field::interned_data::callstacks);
    entry.number(field::callstack::iid, stack + 1);
    for (; !frames.empty(); frames.pop_back()) entry.number(field::callstack::frame_ids, frames.back());
  }

  const Model& model_;
  BufferedWriter& out_;
  const std::uint32_t sequence_;
  FlatMap<std::uint64_t> known_;
  StringPool texts_;
  Stacks frames_;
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
