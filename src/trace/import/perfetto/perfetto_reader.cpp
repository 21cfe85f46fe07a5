#include <map>
#include <optional>

#include "runtime/text/quantities.hpp"
#include "trace/import/builder/app_order.hpp"
#include "trace/import/builder/listed_packages.hpp"
#include "trace/import/perfetto/kernel_index.hpp"
#include "trace/import/perfetto/packet_decoder.hpp"

namespace zonetrace::trace {
namespace perfetto {
namespace {

/// A packet's fields.
struct PacketParts {
  explicit PacketParts(std::string_view packet) {
    namespace f = field::packet;
    for (const Field& part : Fields(packet)) {
      if (part.number == f::sequence_id) {
        sequence_id = part.uint32();
      } else if (part.number == f::timestamp) {
        timestamp = part;
      } else if (part.number == f::timestamp_clock_id) {
        clock_id = part.uint32();
      } else if (part.number == f::sequence_flags) {
        clears_state = clears_state || (part.value & field::sequence_flag::state_cleared) != 0;
        needs_state = (part.value & field::sequence_flag::needs_state) != 0;
      } else if (part.number == f::incremental_state_cleared) {
        clears_state = clears_state || part.value != 0;
      } else if (part.number == f::previous_packet_dropped) {
        follows_loss = part.value != 0;
      } else if (part.number == f::first_on_sequence) {
        is_first = part.value != 0;
      } else if (part.number == f::machine_id) {
        machine_id = part.uint32();
      } else if (part.number == f::interned_data) {
        has_interned_data = true;
      } else if (part.number == f::defaults) {
        defaults = part;
      } else if (part.is_bytes) {
        payload = part;
      }
    }
  }

  std::uint32_t sequence_id = 0;
  Field timestamp;
  std::uint32_t clock_id = 0;
  bool clears_state = false;
  bool needs_state = false;
  bool follows_loss = false;
  bool is_first = false;
  bool has_interned_data = false;
  std::uint32_t machine_id = 0;
  Field defaults;
  Field payload;
};

std::vector<ListedTask> read_process_tree(std::string_view message, StringPool& strings, ProcessUids& uids) {
  const auto name = [&](const Field& text) { return text.bytes.empty() ? none : strings.intern(text.bytes); };
  std::vector<ListedTask> tasks;
  for (const Field& entry : Fields(message)) {
    if (entry.number == field::process_tree::process) {
      namespace f = field::listed_process;
      const std::int32_t pid = field_of(entry.bytes, f::pid).id();
      if (pid > 0) tasks.push_back({pid, no_id, name(field_of(entry.bytes, f::cmdline))});
      if (const Field uid = field_of(entry.bytes, f::uid)) uids[pid] = uid.uint32();
    } else if (entry.number == field::process_tree::thread) {
      namespace f = field::listed_thread;
      const Record<f::tgid> thread(entry.bytes);
      if (thread[f::tid].id() > 0)
        tasks.push_back({thread[f::tgid].id(), thread[f::tid].id(), name(thread[f::name])});
    }
  }
  return tasks;
}

/// Reads a trace in two passes: all packets in file order, and then the kernel's events in time order.
class PerfettoReader {
 public:
  explicit PerfettoReader(TraceBytes bytes)
      : bytes_(std::move(bytes)), store_(std::make_shared<KernelStore>(bytes_.plain_file)) {
#define ZT_PACKET_DECODER(name) decoders_.push_back(name(*context_));
#include "trace/import/perfetto/packet_decoders.inc"
#undef ZT_PACKET_DECODER
  }

  std::unique_ptr<Model> read() {
    model_->add_fact("format", "perfetto");
    PacketsRead packets = read_packets(*bytes_.stream, bytes_.plain_file != nullptr, bytes_.settings,
                                       [this](Packet& packet) { take(packet); });
    build_tables(packets);
    const std::string& cut = bytes_.containers.cut.empty() ? packets.cut : bytes_.containers.cut;
    report_cut(*model_, cut);
    model_->add_diagnostic({"damaged_packets", packets.damaged, Harm::answers_may_be_wrong,
                            text::format_count(packets.damaged, "packet") + " could not be read"});
    losses_.report(*model_, builder_.all_cpus_seen_from());
    builder_.lost_edges() = {.start = losses_.overwrote_its_start(),
                             .end = losses_.refused_its_end() || !cut.empty()};
    clocks_.report(*model_);
    if (!builder_.has_events() && model_->packages.empty()) refuse(cut);
    model_->payloads = store_;
    builder_.finish({});
    name_processes_by_packages(*model_, std::move(uids_));
    return std::move(model_);
  }

 private:
  Sequence& follow_sequence(const PacketParts& parts) {
    const auto [entry, is_new] = sequences_.try_emplace(parts.sequence_id);
    Sequence& sequence = entry->second;
    // The recorder marks the first packet of every sequence like one that follows a loss (trace_packet.proto,
    // previous_packet_dropped).
    const bool broken = parts.follows_loss && !is_new && !parts.is_first;
    if (broken) losses_.count_break();
    if (parts.clears_state) sequence = {.history = std::move(sequence.history)};
    if (is_new || broken || parts.clears_state) {
      sequence.generation = ++generations_;
      sequence.state_is_whole = parts.clears_state;
      sequence.history.breaks += broken ? 1 : 0;
    }
    for (const Field& part : Fields(parts.defaults.bytes)) {
      namespace f = field::defaults;
      if (part.number == f::timestamp_clock_id) sequence.default_clock = part.uint32();
      if (part.number == f::track_event) sequence.track_event_defaults = part.bytes;
      if (part.number == f::perf_sample) sequence.perf_defaults = part.bytes;
      if (part.number == f::stack_sample) sequence.stack_sample_defaults = part.bytes;
    }
    return sequence;
  }

  void read_interned_data(std::uint32_t generation, std::string_view packet) {
    for (const Field& data : Fields(packet)) {
      if (data.number != field::packet::interned_data) continue;
      for (const Field& entry : Fields(data.bytes)) {
        const std::uint64_t iid = field_of(entry.bytes, field::interned::iid).value;
        if (entry.number == field::interned_data::kernel_symbols) {
          store_->text().add_symbol(generation, iid, entry.bytes);
        } else {
          context_->interned.add({generation, entry.number, iid}, entry.bytes);
        }
      }
    }
  }

  /// Another machine has ids and clocks of its own. The trace is the host's, whose packets name no machine,
  /// unless its first packet names one: an in-process SDK may put its own id on them all. Perfetto decides
  /// the same way (proto_trace_reader.cc, ResolveAdoptedMachine).
  bool is_from_other_machine(const PacketParts& parts) {
    if (!machine_id_ && parts.payload.number != field::packet::sync_marker) machine_id_ = parts.machine_id;
    return parts.machine_id != 0 && parts.machine_id != machine_id_;
  }

  void take(Packet& packet) {
    const PacketParts parts(packet.bytes);
    if (is_from_other_machine(parts))
      return losses_.count_skipped(field::packet::machine_id, packet.bytes.size());
    Sequence& sequence = follow_sequence(parts);
    if (parts.has_interned_data) read_interned_data(sequence.generation, packet.bytes);
    if (packet.outline) return kernel_.add_bundle(sequence, packet);
    if (parts.needs_state && !sequence.state_is_whole) return losses_.count_orphan();
    if (parts.payload.number == field::packet::clock_snapshot) {
      return clocks_.read_snapshot(parts.sequence_id, parts.payload.bytes);
    }
    Envelope envelope{sequence, {}};
    if (parts.timestamp) {
      const std::uint32_t clock = parts.clock_id != 0 ? parts.clock_id : sequence.default_clock;
      envelope.time = clocks_.read(parts.sequence_id, clock, parts.timestamp.value);
    }
    const auto reads = [&](const auto& decoder) { return decoder->read(envelope, parts.payload); };
    if (parts.payload.number == field::packet::process_tree) {
      kernel_.add_listing(envelope.time, read_process_tree(parts.payload.bytes, model_->strings, uids_));
    } else if (parts.payload && !std::ranges::any_of(decoders_, reads)) {
      losses_.read(parts.payload, packet.bytes.size());
    }
    // Arguments that are interned once may be spelt out many times.
    bytes_.settings.check_unpacked_size(model_->app_slices.args_text.size());
  }

  /// On the trace's clock, and in the order that the builder needs.
  std::vector<AppEvent> take_app_events() {
    const std::unique_ptr<PacketContext> context = std::move(context_);
    ColumnArray<AppEvent>& events = context->events;
    for (RowId row = 0; row < events.size(); ++row) {
      events[row].ts =
          clocks_.to_trace({context->event_clocks[row], static_cast<std::uint64_t>(events[row].ts)});
    }
    const std::vector<RowId> order = put_in_order(events, model_->strings);
    std::vector<AppEvent> sorted;
    sorted.reserve(order.size());
    for (const RowId row : order) {
      if (events[row].ts != no_time) sorted.push_back(events[row]);
    }
    return sorted;
  }

  void build_tables(PacketsRead& packets) {
    clocks_.resolve();
    for (const auto& decoder : std::exchange(decoders_, {})) {
      try {
        decoder->finish();
      } catch (const Damage&) {
        ++packets.damaged;
      }
    }
    store_->text().set_kernel_release(model_->fact("kernel"));
    builder_.merge_in(take_app_events());
    KernelData kernel = std::move(kernel_).finish();
    kernel.file_size = packets.bytes;
    read_kernel_events(std::move(kernel), *store_, *model_, builder_, bytes_.settings);
  }

  [[noreturn]] void refuse(const std::string& cut) const {
    if (!cut.empty()) throw Failure("no events could be read: " + cut);
    std::string message =
        "no events: it is a Perfetto trace with no kernel event, track event or stack sample";
    for (const Diagnostic& diagnostic : model_->diagnostics) message += "; " + diagnostic.detail;
    throw Failure(message);
  }

  TraceBytes bytes_;
  std::shared_ptr<KernelStore> store_;
  std::unique_ptr<Model> model_ = std::make_unique<Model>();
  Builder builder_{*model_};
  Clocks clocks_;
  /// Until the last packet is decoded.
  std::unique_ptr<PacketContext> context_{new PacketContext{*model_, builder_, clocks_}};
  Losses losses_;
  ProcessUids uids_;
  std::map<std::uint32_t, Sequence> sequences_;
  std::uint32_t generations_ = 0;
  std::optional<std::uint32_t> machine_id_;

  KernelIndex kernel_{*store_, clocks_, losses_};
  std::vector<std::unique_ptr<PacketDecoder>> decoders_;
};

}  // namespace
}  // namespace perfetto

const Format perfetto_format{perfetto::starts_with_packets, [](TraceBytes bytes) {
                               return perfetto::PerfettoReader(std::move(bytes)).read();
                             }};

}  // namespace zonetrace::trace
