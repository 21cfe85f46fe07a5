#include "trace/import/perfetto/bundle_decoder.hpp"

#include <algorithm>
#include <limits>

#include "trace/import/builder/event_kind.hpp"
#include "trace/import/builder/time_order.hpp"
#include "trace/import/perfetto/fields.hpp"
#include "trace/model/prefetch.hpp"

namespace zonetrace::trace::perfetto {
namespace {

Context context_of(std::uint64_t common_flags) {
  constexpr std::uint64_t hard_soft_or_nmi = 0x58;
  return (common_flags & hard_soft_or_nmi) != 0 ? Context::interrupt : Context::task;
}

std::int32_t tid_of(std::uint64_t value) {
  if (value > std::numeric_limits<std::int32_t>::max()) throw Damage();
  return static_cast<std::int32_t>(value);
}

event::BinderSend binder_send(std::string_view message) {
  namespace f = field::binder_transaction;
  using Sent = event::BinderSend::Kind;
  const Record<f::flags> send(message);
  const Sent kind = send[f::reply].value != 0         ? Sent::reply
                    : (send[f::flags].value & 1) != 0 ? Sent::one_way
                                                      : Sent::call;
  return {send[f::debug_id].int64(), send[f::to_proc].int32(), kind};
}

[[gnu::always_inline]] inline std::string_view marker_in(std::string_view print) {
  for (const Field& part : Fields(print)) {
    if (part.number == field::print::buf) return part.bytes;
  }
  return {};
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
        event.context = context_of(part.value);
      }
    }
    return event;
  }
};

}  // namespace

BundleDecoder::BundleDecoder(Model& model, KernelStore& store)
    : model_(model), store_(store), payloads_(model.strings) {}

BundleDecoder::Kind BundleDecoder::kind_named(std::string_view name) {
  return {event_kind(model_, name), decoding_of(name), true};
}

inline BundleDecoder::Kind BundleDecoder::kind_of(std::uint32_t number) {
  if (number < kinds_.size() && kinds_[number].known) [[likely]] {
    return kinds_[number];
  }
  const Kind kind = kind_named(store_.text().name(number));
  // Kinds that the trace itself describes are numbered from 65,536.
  constexpr std::uint32_t highest_described = 131072;
  if (number > highest_described) return kind;
  kinds_.resize(std::max<std::size_t>(kinds_.size(), number + 1));
  return kinds_[number] = kind;
}

inline StringId BundleDecoder::thread_name(std::string_view name) {
  if (name.empty()) return none;
  return thread_names_.get(
      name, [this](std::string_view text) { return text == "<...>" ? none : model_.strings.intern(text); });
}

inline Event& BundleDecoder::add(std::uint64_t time, std::int32_t tid, Context context) {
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

void BundleDecoder::open_compact(std::string_view compact) {
  namespace f = field::compact;
  compact_names_.clear();
  std::array<Varints, f::waking_common_flags + 1> columns;
  for (const Field& part : Fields(compact)) {
    if (part.number == f::intern_table) compact_names_.push_back(thread_name(part.bytes));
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

inline Side BundleDecoder::take_side(Columns& columns) {
  const std::uint64_t name = columns.names.take();
  if (name >= compact_names_.size()) throw Damage();
  return {{tid_of(columns.tids.take()), compact_names_[name]},
          static_cast<std::int32_t>(columns.priorities.take())};
}

inline std::uint32_t BundleDecoder::side_id(const Side& side) {
  std::uint32_t id = side_ids_.find(side);
  if (id == none) [[unlikely]] {
    side_ids_.put(side, id = store_.side_id(side, model_.strings));
  }
  return id;
}

inline void BundleDecoder::add_switch() {
  const Side next = take_side(switches_);
  const EndState end = store_.text().end_state(switches_.details.take());
  Event& event = add(switches_.time, no_id);
  event.kind = kind_of(field::ftrace_event::sched_switch).id;
  event.payload = KernelStore::switch_to(side_id(next), end.state);
  event.detail = event::Switch{
      {no_id, none}, next.task, static_cast<std::int16_t>(next.priority), end.state, end.may_be_parked};
  switches_.advance();
}

inline void BundleDecoder::add_waking() {
  const Side woken = take_side(wakings_);
  const auto target_cpu = static_cast<std::uint32_t>(wakings_.details.take());
  const Context context = wakings_.flags.empty() ? Context::unknown : context_of(wakings_.flags.take());
  Event& event = add(wakings_.time, no_id, context);
  event.kind = kind_of(field::ftrace_event::sched_waking).id;
  event.payload = KernelStore::waking(side_id(woken), target_cpu);
  event.detail = event::Wake{woken.task, true};
  wakings_.advance();
}

// With a coarse clock, times tie. A thread then wakes others and logs before it leaves, and after it arrives.
void BundleDecoder::add_compact_before(std::uint64_t time, std::int32_t tid) {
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

bool BundleDecoder::decode_switch(std::string_view message, Event& event) {
  namespace f = field::sched_switch;
  const Record<f::next_prio> change(message);
  const EndState end = store_.text().end_state(change[f::prev_state].value);
  event.detail = event::Switch{{tid_of(change[f::prev_pid].value), thread_name(change[f::prev_comm].bytes)},
                               {tid_of(change[f::next_pid].value), thread_name(change[f::next_comm].bytes)},
                               static_cast<std::int16_t>(change[f::next_prio].value),
                               end.state,
                               end.may_be_parked};
  return true;
}

bool BundleDecoder::decode_wake(const Field& message, Event& event) {
  namespace f = field::sched_wakeup;
  Task woken{0, none};
  for (const Field& part : Fields(message.bytes)) {
    if (part.number == f::comm) woken.name = thread_name(part.bytes);
    if (part.number == f::pid) woken.tid = tid_of(part.value);
    if (part.number == f::own_flags) event.context = context_of(part.value);
  }
  event.detail = event::Wake{woken, message.number == field::ftrace_event::sched_waking};
  return true;
}

std::optional<Event::Detail> BundleDecoder::decode_as_text(const Field& message, Decoding decoding,
                                                           Event event) {
  text_.clear();
  store_.text().append(text_, message, generation_);
  const std::size_t size = text_.size();
  text_.append(scan::padding, '\0');
  if (!payloads_.decode(decoding, {text_.data(), size}, event)) return std::nullopt;
  return event.detail;
}

// Only the most frequent kinds have a decoder of their own. The others are printed and read as text, once for
// each distinct message, so that they cannot mean something else here than in a text trace.
[[gnu::always_inline]] inline bool BundleDecoder::decode_message(const Field& message,
                                                                 std::string_view with_tag, Event& event) {
  namespace f = field::ftrace_event;
  Kind kind = kind_of(message.number);
  event.kind = kind.id;
  switch (message.number) {
    case f::print: {
      const std::string_view marker = kernel_string(marker_in(message.bytes));
      return marker.empty() || payloads_.decode(Decoding::marker, marker, event);
    }
    case f::sched_switch:
      return decode_switch(message.bytes, event);
    case f::sched_waking:
    case f::sched_wakeup:
    case f::sched_wakeup_new:
      return decode_wake(message, event);
    case f::binder_transaction:
      event.detail = binder_send(message.bytes);
      return true;
    case f::binder_transaction_received:
      event.detail =
          event::BinderReceive{field_of(message.bytes, field::binder_transaction::debug_id).int64()};
      return true;
    case f::generic:
      if (const std::string_view name = field_of(message.bytes, field::generic::event_name).bytes;
          !name.empty()) {
        kind = generic_kinds_.get(name, [this](std::string_view text) { return kind_named(text); });
        event.kind = kind.id;
      }
      break;
    default:
      break;
  }
  if (kind.decoding == Decoding::opaque) return true;
  const auto as_text = [&](std::string_view) { return decode_as_text(message, kind.decoding, event); };
  // A rename may depend on who logged it.
  if (kind.decoding == Decoding::rename) return set_detail(event, as_text({}));
  return set_detail(event, details_.get(with_tag, as_text));
}

inline void BundleDecoder::add_plain(std::string_view bytes) {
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

void BundleDecoder::put_in_order(std::size_t first) {
  const auto begin = events_->begin() + static_cast<std::ptrdiff_t>(first);
  const auto end = std::remove_if(begin, events_->end(), [this](const Event& event) {
    return event.ts < bundle_->first_ts || event.ts >= time_limit;
  });
  sort_by_time(std::span(begin, end));
  malformed_ += events_->end() - end;
  events_->erase(end, events_->end());
}

void BundleDecoder::decode(const Bundle& bundle, std::vector<Event>& events) {
  bundle_ = &bundle;
  events_ = &events;
  const std::size_t first = events.size();
  last_time_ = bundle.start.nanoseconds;
  in_order_ = true;
  if (std::exchange(generation_, bundle.generation) != bundle.generation) details_ = {};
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

}  // namespace zonetrace::trace::perfetto
