#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "trace/import/builder/time_order.hpp"
#include "trace/import/perfetto/bundle.hpp"
#include "trace/import/perfetto/fields.hpp"
#include "trace/import/perfetto/kernel_store.hpp"
#include "trace/import/text/payload_decoder.hpp"
#include "trace/model/prefetch.hpp"

namespace zonetrace::trace::perfetto {

inline std::int32_t tid_of(std::uint64_t value) {
  if (value > std::numeric_limits<std::int32_t>::max()) throw Damage();
  return static_cast<std::int32_t>(value);
}

/// The fields of an FtraceEvent.
struct PlainEvent {
  std::uint64_t time = ~std::uint64_t{0};
  std::uint64_t tid = 0;
  Context context = Context::unknown;
  /// Of the event's own message.
  std::uint32_t number = 0;
  std::string_view message;
  std::string_view with_tag;

  /// Recorders write the time, the thread and the message, in that order. False for any other layout.
  [[gnu::always_inline]] bool read_usual(std::string_view bytes) {
    const char* at = bytes.data();
    const char* const end = at + bytes.size();
    const auto skip_tag = [&](std::uint32_t field) {
      return at != end && *at++ == static_cast<char>(field << 3);
    };
    if (!skip_tag(field::ftrace_event::timestamp)) return false;
    time = take_varint(at, end);
    if (!skip_tag(field::ftrace_event::pid)) return false;
    tid = take_varint(at, end);
    if (at == end ||
        static_cast<protozero::pbf_wire_type>(*at & 7) != protozero::pbf_wire_type::length_delimited)
      return false;
    with_tag = {at, end};
    number = static_cast<std::uint32_t>(take_small_varint(at, end) >> 3);
    const std::uint64_t size = take_small_varint(at, end);
    message = {at, end};
    return size == message.size();
  }

  static PlainEvent of_any_layout(std::string_view bytes) {
    namespace f = field::ftrace_event;
    PlainEvent event;
    Fields parts(bytes);
    for (const char* start = bytes.data(); ++parts, parts != Fields::End(); start = parts.position()) {
      const Field& part = *parts;
      if (part.is_bytes) {
        event.number = part.number;
        event.message = part.bytes;
        event.with_tag = {start, parts.position()};
      } else if (part.number == f::timestamp) {
        event.time = part.value;
      } else if (part.number == f::pid) {
        event.tid = part.value;
      } else if (part.number == f::common_flags) {
        event.context = context_of_bits(part.value);
      }
    }
    return event;
  }
};

/// Turns bundles into the builder's events.
class BundleDecoder {
 public:
  BundleDecoder(Model& model, KernelStore& store) : model_(model), store_(store) {}

  /// Appends the events in time order. A compact one does not say who was running, so its tid is `no_id`.
  void decode(const Bundle& bundle, std::vector<Event>& events) {
    bundle_ = &bundle;
    events_ = &events;
    const std::size_t first = events.size();
    last_time_ = bundle.start.nanoseconds;
    in_order_ = true;
    if (std::exchange(generation_, bundle.generation) != bundle.generation) decoded_ = {};
    if (bytes_.size() < bundle.size + scan::padding) bytes_.resize(bundle.size + scan::padding);
    store_.copy(bundle.address, bytes_.data(), bundle.size);
    const std::string_view bytes(bytes_.data(), bundle.size);

    if (bundle.follows_gap) add(last_time_, no_id).detail = event::Gap{};
    try {
      open_compact(bytes.substr(bundle.compact_offset, bundle.compact_size));
      for (const Field& part : Fields(bytes)) {
        if (part.number == field::bundle::event) [[likely]] {
          add_plain(part.bytes);
        } else if (part.number == field::bundle::error && tells_of_unread_events(part.bytes)) {
          ++malformed_;
        }
      }
      add_compact_before(Columns::ended, no_id);
    } catch (const Damage&) {
      ++malformed_;
      add(last_time_, no_id).detail = event::Gap{};
    }
    if (!in_order_) put_in_order(first);
  }

  /// Events so far that lacked something, and the rests of bundles that could not be read.
  std::int64_t malformed() const { return malformed_; }

 private:
  struct Kind {
    std::uint16_t id = 0;
    /// Null until an event of the kind is met.
    const kernel::EventType* type = nullptr;
  };

  /// The columns of one kind of compact event, and the time of the next.
  struct Columns {
    static constexpr std::uint64_t ended = ~std::uint64_t{0};
    std::uint64_t time = 0;
    Varints steps, tids, priorities, names;
    /// The outgoing state, or the target CPU.
    Varints details;
    Varints flags;

    void advance() { time = steps.empty() ? ended : time + steps.take(); }
  };

  struct Decoded {
    kernel::Meaning meaning;
    /// If the message holds it.
    Context context = Context::unknown;
  };

  void open_compact(std::string_view compact) {
    namespace f = field::compact;
    compact_names_.clear();
    std::array<Varints, f::waking_common_flags + 1> columns;
    for (const Field& part : Fields(compact)) {
      if (part.number == f::intern_table) compact_names_.push_back(names_.of_thread(part.bytes));
      if (part.number < columns.size()) columns[part.number] = Varints(part.bytes);
    }
    switches_ = {.steps = columns[f::switch_timestamp],
                 .tids = columns[f::switch_next_pid],
                 .priorities = columns[f::switch_next_prio],
                 .names = columns[f::switch_next_comm],
                 .details = columns[f::switch_prev_state]};
    wakings_ = {.steps = columns[f::waking_timestamp],
                .tids = columns[f::waking_pid],
                .priorities = columns[f::waking_prio],
                .names = columns[f::waking_comm],
                .details = columns[f::waking_target_cpu],
                .flags = columns[f::waking_common_flags]};
    switches_.advance();
    wakings_.advance();
  }

  // With a coarse clock, times tie. A thread then wakes others and logs before it leaves, and after it
  // arrives.
  void add_compact_before(std::uint64_t time, std::int32_t tid) {
    while (std::min(switches_.time, wakings_.time) < time) {
      if (wakings_.time <= switches_.time) {
        add_waking();
      } else {
        add_switch();
      }
    }
    if (switches_.time != time || time == Columns::ended) return;
    if (Varints(switches_.tids).take() != static_cast<std::uint64_t>(tid)) return;
    while (wakings_.time == time) add_waking();
    add_switch();
  }

  void add_switch() {
    const Side next = take_side(switches_);
    const kernel::EndState end = store_.text().end_state(switches_.details.take());
    Event& event = add(switches_.time, no_id);
    event.kind = kind_of(switch_type_.number).id;
    event.payload = KernelStore::switch_to(side_id(next), end.state);
    event.detail = event::Switch{
        {no_id, none}, next.task, static_cast<std::int16_t>(next.priority), end.state, end.may_be_parked};
    switches_.advance();
  }

  void add_waking() {
    const Side woken = take_side(wakings_);
    const auto target_cpu = static_cast<std::uint32_t>(wakings_.details.take());
    const Context context =
        wakings_.flags.empty() ? Context::unknown : context_of_bits(wakings_.flags.take());
    Event& event = add(wakings_.time, no_id, context);
    event.kind = kind_of(waking_type_.number).id;
    event.payload = KernelStore::waking(side_id(woken), target_cpu);
    event.detail = event::Wake{woken.task, true};
    wakings_.advance();
  }

  Side take_side(Columns& columns) {
    const std::uint64_t name = columns.names.take();
    if (name >= compact_names_.size()) throw Damage();
    return {{tid_of(columns.tids.take()), compact_names_[name]},
            static_cast<std::int32_t>(columns.priorities.take())};
  }

  std::uint32_t side_id(const Side& side) {
    std::uint32_t id = side_ids_.find(side);
    if (id == none) [[unlikely]] {
      side_ids_.put(side, id = store_.side_id(side, model_.strings));
    }
    return id;
  }

  void add_plain(std::string_view bytes) {
    PlainEvent plain;
    if (!plain.read_usual(bytes)) [[unlikely]] {
      plain = PlainEvent::of_any_layout(bytes);
    }
    const auto [time, tid, context, number, message, with_tag] = plain;
    if (number == 0 || time == Columns::ended || tid > std::numeric_limits<std::int32_t>::max()) {
      ++malformed_;
      return;
    }
    if (std::min(switches_.time, wakings_.time) <= time) add_compact_before(time, tid_of(tid));
    Event& event = add(time, tid_of(tid), context);
    event.payload = {bundle_->address + static_cast<std::uint64_t>(with_tag.data() - bytes_.data()),
                     with_tag.size() >> PayloadRef::size_bits == 0 ? with_tag.size() : 0};
    try {
      if (!decode_message({number, true, 0, message}, with_tag, event)) ++malformed_;
    } catch (const Damage&) {
      ++malformed_;
    }
  }

  [[gnu::always_inline]] bool decode_message(const Field& message, std::string_view with_tag, Event& event) {
    const Kind kind = kind_of(message.number);
    const kernel::EventType& type = *kind.type;
    event.kind = kind.id;
    if (type.role == kernel::Role::marker) {
      for (const Field& part : Fields(message.bytes)) {
        if (part.number == type.fields[0].numbers[0])
          return payloads_.decode_marker(kernel_string(part.bytes), false, event);
      }
      return true;
    }
    if (type.meaning == nullptr)
      return message.number != field::ftrace_event::generic || decode_generic(message.bytes, event);
    const auto decode = [&](std::string_view) { return decode_fields(type, message.bytes); };
    if (type.recurs == kernel::Recurs::never) return set_detail(event, decode({}).meaning);
    const auto number =
        type.recurs == kernel::Recurs::wholly ? std::nullopt : take_varying_field(type, message.bytes);
    const Decoded& decoded = decoded_.get(with_tag, decode);
    if (decoded.context != Context::unknown) event.context = decoded.context;
    const bool is_whole = set_detail(event, decoded.meaning);
    if (number) set_id_or_value(event.detail, *number);
    return is_whole;
  }

  // It leaves a 0 of the same length in `bytes_`, so that the message equals others that were decoded before.
  std::optional<std::int64_t> take_varying_field(const kernel::EventType& type, std::string_view message) {
    const bool is_first = type.recurs == kernel::Recurs::but_for_first_field;
    const std::uint32_t number = (is_first ? type.fields.front() : type.fields.back()).numbers[0];
    Fields parts(message);
    for (const char* tag = message.data(); ++parts, parts != Fields::End(); tag = parts.position()) {
      if ((*parts).number != number) continue;
      const bool is_varint_with_short_tag = (*tag & 0x87) == 0;
      if (!is_varint_with_short_tag || (*parts).int64() < 0) break;
      char* byte = bytes_.data() + (tag + 1 - bytes_.data());
      while (byte + 1 != parts.position()) *byte++ = '\x80';
      *byte = 0;
      return (*parts).int64();
    }
    return std::nullopt;
  }

  bool decode_generic(std::string_view message, Event& event) {
    const std::string_view name = field_of(message, field::generic::event_name).bytes;
    if (name.empty()) return true;
    const auto [id, type] = generic_kinds_.get(name, [this](std::string_view text) {
      return Kind{event_kind(model_, text), &kernel::type_named(text)};
    });
    event.kind = id;
    if (!type->has_meaning()) return true;
    if (!type->is_text() && EventText::read_generic(*type, message, values_) &&
        set_detail(event, type->meaning(names_, values_)))
      return true;
    // A conversion keeps text that fits no message in this form.
    text_.clear();
    store_.text().append(text_, {field::ftrace_event::generic, true, 0, message}, generation_);
    return payloads_.decode_unpadded(*type, text_, event);
  }

  Decoded decode_fields(const kernel::EventType& type, std::string_view message) {
    store_.text().read(type, message, generation_, values_);
    const Field flags = type.wakes() ? field_of(message, field::sched_wakeup::own_flags) : Field();
    return {type.meaning(names_, values_), flags ? context_of_bits(flags.value) : Context::unknown};
  }

  Event& add(std::uint64_t time, std::int32_t tid, Context context = Context::unknown) {
    in_order_ &= time >= std::exchange(last_time_, time) && time < static_cast<std::uint64_t>(time_limit);
    Event& event = events_->emplace_back();
    prefetch_to_write_past(&event);
    event.ts = static_cast<Timestamp>(time - bundle_->start.nanoseconds + bundle_->first_ts);
    event.task = {tid, none};
    event.tgid = no_id;
    event.cpu = bundle_->cpu;
    event.context = context;
    return event;
  }

  void put_in_order(std::size_t first) {
    const auto begin = events_->begin() + static_cast<std::ptrdiff_t>(first);
    const auto end = std::remove_if(begin, events_->end(), [this](const Event& event) {
      return event.ts < bundle_->first_ts || event.ts >= time_limit;
    });
    sort_by_time(std::span(begin, end));
    malformed_ += events_->end() - end;
    events_->erase(end, events_->end());
  }

  [[gnu::always_inline]] Kind kind_of(std::uint32_t number) {
    return number < kinds_.size() && kinds_[number].type != nullptr ? kinds_[number] : new_kind(number);
  }

  [[gnu::noinline]] Kind new_kind(std::uint32_t number) {
    const Kind kind{event_kind(model_, store_.text().name(number)), &store_.text().type(number)};
    // Kinds that the trace itself describes are numbered from 65,536.
    constexpr std::uint32_t highest_described = 131072;
    if (number > highest_described) return kind;
    kinds_.resize(std::max<std::size_t>(kinds_.size(), number + 1));
    return kinds_[number] = kind;
  }

  Model& model_;
  KernelStore& store_;
  PayloadDecoder payloads_{model_.strings};
  std::vector<Kind> kinds_;
  Memo<Kind, 64> generic_kinds_;
  kernel::Names names_{model_.strings};
  kernel::Values values_;
  const kernel::EventType& switch_type_ = kernel::type_named("sched_switch");
  const kernel::EventType& waking_type_ = kernel::type_named("sched_waking");
  FlatMap<Side> side_ids_;
  /// Messages name symbols by id, so these hold for one generation.
  PayloadMemo<Decoded> decoded_;
  std::uint32_t generation_ = 0;
  std::int64_t malformed_ = 0;

  const Bundle* bundle_ = nullptr;
  std::vector<Event>* events_ = nullptr;
  std::string bytes_;
  std::string text_;
  std::vector<StringId> compact_names_;
  Columns switches_;
  Columns wakings_;
  std::uint64_t last_time_ = 0;
  bool in_order_ = true;
};

}  // namespace zonetrace::trace::perfetto
