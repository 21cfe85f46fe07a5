#include <cmath>

#include "runtime/text/quantities.hpp"
#include "trace/import/perfetto/debug_annotations.hpp"
#include "trace/import/perfetto/packet_decoder.hpp"
#include "trace/import/perfetto/tracks.hpp"

namespace zonetrace::trace::perfetto {
namespace {

auto appender(std::vector<std::uint64_t>& values) {
  return [&values](std::uint64_t value) { values.push_back(value); };
}

/// Reads what programs write with Perfetto's SDK, and Chrome's events in their older form.
class TrackEvents final : public PacketDecoder {
 public:
  using PacketDecoder::PacketDecoder;

  bool read(const Envelope& packet, const Field& payload) override {
    // clang-format off
    switch (payload.number) {
      case field::packet::track_event: return read_event(packet, payload.bytes);
      case field::packet::track_descriptor: tracks_.describe(payload.bytes); return true;
      case field::packet::process_descriptor: tracks_.describe_process(payload.bytes); return true;
      case field::packet::thread_descriptor: read_thread(packet.sequence, payload.bytes); return true;
      default: return false;
    }
    // clang-format on
  }

  void finish() override {
    for (const auto& [row, track] : std::exchange(unplaced_, {})) tracks_.place(track, context_.events[row]);
    model_.add_diagnostic({"oversized_args", annotations_.oversized(), Harm::harmless,
                           text::format_count(annotations_.oversized(), "slice") +
                               " with args of more than 1 MiB or 64 levels, which were left out"});
    model_.add_diagnostic({"skipped_counter_values", skipped_values_, Harm::answers_may_be_wrong,
                           text::format_count(skipped_values_, "counter value") +
                               " left out, for being no finite number or having no track"});
  }

 private:
  /// Extra counters of one type: each value belongs to the track at its place in the other list.
  struct ExtraCounters {
    std::vector<std::uint64_t> tracks;
    std::vector<std::uint64_t> values;
  };

  /// One event's fields.
  struct DecodedEvent {
    Reading time;
    std::uint64_t type = 0;
    std::uint64_t track_uuid = 0;
    std::string_view name;
    Field counter_value;
    Field legacy;
    Field cpu_microseconds;
  };

  void read_thread(Sequence& sequence, std::string_view descriptor) {
    const ListedTask thread = tracks_.describe_thread(descriptor);
    sequence.pid = thread.pid;
    sequence.tid = thread.tid;
    sequence.microseconds = field_of(descriptor, field::thread_descriptor::reference_timestamp_us).value;
  }

  void read_list(const Field& part, std::uint32_t generation) {
    namespace f = field::track_event;
    const auto add_category = [this](std::string_view name) {
      constexpr std::size_t longest = 4096;
      if (categories_.size() + name.size() < longest)
        categories_.append(categories_.empty() ? "" : ",") += name;
    };
    const auto add_flow = [&](std::uint64_t id) {
      flows_.push_back({.id = id, .leaves = part.number == f::flow_ids || part.number == f::old_flow_ids});
    };
    switch (part.number) {
      case f::categories:
        return add_category(part.bytes);
      case f::category_iids:
        return each_varint(part, [&](std::uint64_t iid) {
          add_category(context_.interned.text({generation, field::interned_data::event_categories, iid}));
        });
      case f::flow_ids:
      case f::terminating_flow_ids:
        return each_fixed64(part, add_flow);
      case f::old_flow_ids:
      case f::old_terminating_flow_ids:
        return each_varint(part, add_flow);
      case f::extra_counter_tracks:
        return each_varint(part, appender(whole_counters_.tracks));
      case f::extra_counter_values:
        return each_varint(part, appender(whole_counters_.values));
      case f::extra_double_counter_tracks:
        return each_varint(part, appender(real_counters_.tracks));
      case f::extra_double_counter_values:
        return each_fixed64(part, appender(real_counters_.values));
      default:
        annotations_.add(part);
    }
  }

  DecodedEvent read_fields(const Envelope& packet, std::string_view message) {
    namespace f = field::track_event;
    Sequence& sequence = packet.sequence;
    categories_.clear();
    flows_.clear();
    for (ExtraCounters* extra : {&whole_counters_, &real_counters_}) {
      extra->tracks.clear();
      extra->values.clear();
    }
    annotations_.start(sequence.generation);
    DecodedEvent event{.time = packet.time,
                       .track_uuid = field_of(sequence.track_event_defaults, f::track_uuid).value};
    for (const Field& part : Fields(message)) {
      if (part.number == f::type) {
        event.type = part.value;
      } else if (part.number == f::track_uuid) {
        event.track_uuid = part.value;
      } else if (part.number == f::name_iid) {
        event.name =
            context_.interned.text({sequence.generation, field::interned_data::event_names, part.value});
      } else if (part.number == f::name) {
        event.name = part.bytes;
      } else if (part.number == f::counter_value || part.number == f::double_counter_value) {
        event.counter_value = part;
      } else if (part.number == f::legacy_event) {
        event.legacy = part;
      } else if (part.number == f::thread_time_absolute_us) {
        event.cpu_microseconds = part;
      } else if (part.number == f::timestamp_delta_us) {
        event.time =
            context_.clocks.read(0, field::clock_id::monotonic, (sequence.microseconds += part.value) * 1000);
      } else if (part.number == f::timestamp_absolute_us) {
        event.time = context_.clocks.read(0, field::clock_id::monotonic, part.value * 1000);
      } else {
        read_list(part, sequence.generation);
      }
    }
    if (event.time.clock == none) throw Damage();
    return event;
  }

  app::Slice slice_of(const DecodedEvent& event, app::Phase phase) {
    app::Slice slice{.phase = phase};
    if (!event.name.empty()) slice.name = model_.strings.intern(event.name);
    if (!categories_.empty()) slice.category = model_.strings.intern(categories_);
    if (const std::string_view args = annotations_.finish(); !args.empty()) {
      slice.args = model_.app_slices.add_args(args);
    }
    return slice;
  }

  void add_on_track(const Sequence& sequence, const DecodedEvent& event, const app::Slice& slice) {
    if (event.track_uuid == 0 && sequence.tid != no_id) {
      context_.add(event.time, {.pid = sequence.pid, .tid = sequence.tid, .detail = slice});
    } else {
      unplaced_.emplace_back(context_.add(event.time, {.detail = slice}), tracks_.index_of(event.track_uuid));
    }
  }

  void add_counter(const Sequence& sequence, Reading time, std::uint64_t uuid, const Field& value,
                   bool real) {
    const std::uint32_t track = tracks_.index_of(uuid);
    const app::Counter counter = tracks_.count(track, sequence.generation, value, real);
    if (counter.real && !std::isfinite(std::bit_cast<double>(counter.value))) {
      ++skipped_values_;
      return;
    }
    unplaced_.emplace_back(context_.add(time, {.detail = counter}), track);
  }

  void add_extra_counters(const Sequence& sequence, Reading time, bool real) {
    namespace f = field::track_event;
    auto& [tracks, values] = real ? real_counters_ : whole_counters_;
    if (values.empty()) return;
    const std::uint32_t number = real ? f::extra_double_counter_tracks : f::extra_counter_tracks;
    if (tracks.empty()) each_varint(sequence.track_event_defaults, number, appender(tracks));
    skipped_values_ += std::max<std::int64_t>(std::ssize(values) - std::ssize(tracks), 0);
    for (std::size_t i = 0; i < std::min(tracks.size(), values.size()); ++i) {
      add_counter(sequence, time, tracks[i], {.value = values[i]}, real);
    }
  }

  bool add_legacy(const Sequence& sequence, DecodedEvent event) {
    namespace f = field::legacy_event;
    const Record<f::tid_override> legacy(event.legacy.bytes);
    if (const Field& iid = legacy[f::name_iid]) {
      event.name =
          context_.interned.text({sequence.generation, field::interned_data::event_names, iid.value});
    }
    const app::PhaseLetter letter{static_cast<char>(legacy[f::phase].value)};
    AppEvent placed{.pid = sequence.pid, .tid = sequence.tid, .detail = app::Slice{}};
    if (event.track_uuid != 0) tracks_.place(tracks_.index_of(event.track_uuid), placed);
    if (legacy[f::pid_override]) placed = {.pid = legacy[f::pid_override].id()};
    if (legacy[f::tid_override]) placed.tid = legacy[f::tid_override].id();

    std::uint64_t key = legacy[f::unscoped_id].value | legacy[f::global_id].value;
    if (legacy[f::local_id]) key = mix(legacy[f::local_id].value, hash_of(placed.pid));
    key = mix(mix(key, hash_bytes(categories_)), hash_bytes(legacy[f::id_scope].bytes));
    if (letter.pairs_by_name()) key = mix(key, hash_bytes(event.name));

    if (letter.is_flow()) {
      placed.detail = letter.flow_stop(key, legacy[f::bind_to_enclosing].value != 0);
      if (placed.tid != no_id) context_.add(event.time, placed);
      return placed.tid != no_id;
    }
    const auto phase = letter.phase();
    if (!phase) return false;
    if (legacy[f::duration_us].value >= time_limit / 1000) throw Damage();
    app::Slice slice = slice_of(event, *phase);
    if (phase == app::Phase::complete) slice.dur = legacy[f::duration_us].int64() * 1000;
    if (letter.is_async()) {
      slice.track = slice.name = model_.strings.intern(event.name);
      slice.track_key = key;
    }
    const std::uint64_t scope = legacy[f::instant_scope].value;
    if (scope == field::instant_scope::global || scope == field::instant_scope::process) placed.tid = no_id;
    if (scope == field::instant_scope::global) placed.pid = no_id;
    placed.detail = slice;
    context_.add(event.time, placed);
    if (const std::uint64_t direction = legacy[f::flow_direction].value; direction != 0) {
      placed.detail = app::FlowStop{legacy[f::bind_id].value, app::FlowStop::At::last_slice,
                                    (direction & field::flow_direction::in) != 0,
                                    (direction & field::flow_direction::out) != 0};
      context_.add(event.time, placed);
    }
    return true;
  }

  // The missing packets may have held the end of any slice that their writer had open.
  void follow_losses(Sequence& sequence, Reading time) {
    Sequence::History& history = sequence.history;
    Reading last = std::exchange(history.last_event, time);
    if (std::exchange(history.breaks_before_event, history.breaks) == history.breaks) return;
    ++last.nanoseconds;
    for (const std::uint64_t uuid : std::exchange(history.slice_tracks, {}))
      add_on_track(sequence, {.time = last, .track_uuid = uuid}, {.phase = app::Phase::end, .is_loss = true});
  }

  /// False for a kind of event that no table holds.
  bool read_event(const Envelope& packet, std::string_view message) {
    namespace type = field::track_event_type;
    const DecodedEvent event = read_fields(packet, message);
    follow_losses(packet.sequence, event.time);
    if (event.type == type::begin || event.legacy)
      packet.sequence.history.slice_tracks.insert(event.track_uuid);
    add_extra_counters(packet.sequence, event.time, false);
    add_extra_counters(packet.sequence, event.time, true);
    if (event.type == type::counter) {
      add_counter(packet.sequence, event.time, event.track_uuid, event.counter_value,
                  event.counter_value.number == field::track_event::double_counter_value);
      return true;
    }
    if (event.type == 0 && event.legacy) {
      if (!add_legacy(packet.sequence, event)) return false;
    } else if (event.type >= type::begin && event.type <= type::instant) {
      constexpr app::Phase phases[] = {app::Phase::begin, app::Phase::end, app::Phase::instant};
      app::Slice slice = slice_of(event, phases[event.type - type::begin]);
      if (event.cpu_microseconds && event.cpu_microseconds.value < time_limit / 1000)
        slice.set_cpu_time(event.cpu_microseconds.int64() * 1000);
      add_on_track(packet.sequence, event, slice);
    } else {
      return false;
    }
    for (const app::FlowStop& stop : flows_) context_.add(event.time, {.detail = stop});
    return true;
  }

  Tracks tracks_{model_.strings, context_.builder};
  DebugAnnotations annotations_{context_.interned};
  /// Rows of the context's events, each with its track.
  std::vector<std::pair<RowId, std::uint32_t>> unplaced_;

  std::string categories_;
  std::vector<app::FlowStop> flows_;
  ExtraCounters whole_counters_;
  ExtraCounters real_counters_;
  std::int64_t skipped_values_ = 0;
};

}  // namespace

std::unique_ptr<PacketDecoder> track_event_decoder(PacketContext& context) {
  return std::make_unique<TrackEvents>(context);
}

}  // namespace zonetrace::trace::perfetto
