#include "trace/import/text/payload_decoder.hpp"

#include <algorithm>
#include <cstring>

#include "trace/kernel/event_text.hpp"
#include "trace/kernel/markers.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// Takes digits off the end of `text`, as many as cannot overflow.
[[gnu::always_inline]] inline std::optional<std::int64_t> take_last_digits(std::string_view& text) {
  constexpr std::int64_t unit_limit = 1'000'000'000'000'000'000;
  std::int64_t number = 0;
  std::int64_t unit = 1;
  for (; !text.empty() && is_digit(text.back()) && unit < unit_limit; text.remove_suffix(1), unit *= 10)
    number += (text.back() - '0') * unit;
  return unit > 1 ? std::optional(number) : std::nullopt;
}

/// Leaves the part of the payload that recurs. Empty if it is spelt in another way than the declared one.
std::optional<std::int64_t> take_varying_field(const kernel::EventType& type, std::string_view& payload) {
  if (type.recurs == kernel::Recurs::but_for_last_field) {
    const auto number = skip_suffix(payload, type.tail) ? take_last_digits(payload) : std::nullopt;
    return payload.ends_with(type.fields.back().label) ? number : std::nullopt;
  }
  if (type.recurs == kernel::Recurs::never || !skip_prefix(payload, type.fields[0].label))
    return std::nullopt;
  const auto number = take_integer<std::uint32_t>(payload);
  return payload.empty() || payload.front() == ' ' ? number : std::nullopt;
}

}  // namespace

PayloadDecoder::PayloadDecoder(StringPool& strings)
    : names_(strings), unrecorded_(names_(unrecorded_task)), meanings_(kernel::types_with_meaning().size()) {}

PayloadDecoder::Side PayloadDecoder::side_of(const std::optional<kernel::TaskFields>& fields) {
  if (!fields) return {};
  return {{to_integer<std::int32_t>(fields->tid).value_or(no_id), names_.of_thread(fields->name)},
          to_integer<std::int16_t>(fields->priority).value_or(0),
          kernel::read_end_state(*fields)};
}

bool PayloadDecoder::decode_switch(std::string_view payload, Event& event) {
  const auto set = [&event](const Side& prev, const Side& next) {
    event.detail = event::Switch{prev.task, next.task, next.priority, prev.end.state, prev.end.may_be_parked};
    return true;
  };
  // No outgoing side is shorter than this, and the search then fits one block.
  constexpr std::size_t shortest_side = 8;
  const char* end = payload.data() + payload.size();
  const auto tip =
      static_cast<std::size_t>(scan::find(payload.data() + shortest_side, end, '>') - payload.data());
  if (tip + 2 < payload.size() && std::memcmp(payload.data() + tip - 3, " ==> ", 5) == 0) {
    const Side& prev = outgoing_.get({payload.data(), tip - 3},
                                     [this](auto side) { return side_of(kernel::read_outgoing(side)); });
    const Side& next = incoming_.get(payload.substr(tip + 2),
                                     [this](auto side) { return side_of(kernel::read_incoming(side)); });
    if (prev.task.tid != no_id && next.task.tid != no_id) [[likely]] {
      return set(prev, next);
    }
  }
  const auto fields = kernel::read_switch(payload);
  return fields && set(side_of(fields->prev), side_of(fields->next));
}

bool PayloadDecoder::decode_wake(std::string_view payload, bool at_waker, Event& event) {
  // Without its target, a thread's wake-ups are all the same text.
  constexpr std::string_view target = " target_cpu=000";
  if (payload.size() > target.size() &&
      std::memcmp(payload.data() + payload.size() - target.size(), target.data(), target.size() - 3) == 0) {
    payload.remove_suffix(target.size());
  }
  const Task& task =
      woken_.get(payload, [this](auto text) { return side_of(kernel::read_named_task(text)).task; });
  if (task.tid == no_id) return false;
  event.detail = event::Wake{task, at_waker};
  if (event.task.name == unrecorded_ && event.task.tid == 0) event.task.tid = no_id;
  return true;
}

bool PayloadDecoder::decode_counter_marker(std::string_view payload, Event& event) {
  std::string_view head = payload;
  const auto value = take_last_digits(head);
  if (!value || !head.ends_with('|')) return false;
  // What stands before the value repeats. OpenHarmony's last field is not always the value.
  const MarkerName& counter = counter_names_.get(head, [&](std::string_view) {
    const auto marker = kernel::read_marker(payload);
    const bool plain = marker && !marker->follows_chain && !marker->name.starts_with("H:");
    return plain ? MarkerName{marker->pid, names_(marker->name)} : MarkerName{};
  });
  if (counter.name == none) return false;
  event.detail = event::Counter{counter.pid, none, counter.name, false, *value};
  return true;
}

bool PayloadDecoder::decode_marker(std::string_view payload, bool from_driver, Event& event) {
  if (payload.starts_with("E|")) {
    event.detail = event::End{payload.ends_with("|0") && std::ranges::count(payload, '|') >= 3};
    return true;
  }
  if (payload.starts_with("B|")) {
    // Pixel's kernel drivers write every marker with four fields.
    if (from_driver) skip_suffix(payload, "|0");
    const auto read = [this](std::string_view text) {
      const auto marker = kernel::read_marker(text);
      return marker ? MarkerName{marker->pid, std::get<event::Begin>(meaning_of(*marker, names_)).name}
                    : MarkerName{};
    };
    const MarkerName& begin = begins_.get(payload, read);
    if (begin.name != none) event.detail = event::Begin{begin.pid, begin.name};
    return begin.name != none;
  }
  if (payload.starts_with("C|") && decode_counter_marker(payload, event)) return true;
  // `record` polls the clocks, and writes what it sees in the words of the kernel's own event.
  if (skip_prefix(payload, "cpu_frequency: ")) {
    decode_declared(kernel::type_named("cpu_frequency"), payload, event);
    return true;
  }
  const auto marker = kernel::read_marker(payload);
  if (marker) event.detail = meaning_of(*marker, names_);
  return marker.has_value();
}

bool PayloadDecoder::decode_declared(const kernel::EventType& type, std::string_view payload, Event& event) {
  const auto read = [&](std::string_view) { return meaning_of_text(type, payload, names_, values_); };
  if (type.recurs == kernel::Recurs::wholly)
    return set_detail(event, meanings_[type.index].get(payload, read));
  std::string_view rest = payload;
  const auto number = take_varying_field(type, rest);
  if (!number) return set_detail(event, read(payload));
  if (!set_detail(event, meanings_[type.index].get(rest, read))) return false;
  set_id_or_value(event.detail, *number);
  return true;
}

bool PayloadDecoder::decode(const kernel::EventType& type, std::string_view payload, Event& event) {
  using kernel::Role;
  switch (type.role) {
    case Role::sched_switch:
      return decode_switch(payload, event);
    case Role::waking:
    case Role::wakeup:
      return decode_wake(payload, type.role == Role::waking, event);
    case Role::printk:
    case Role::print:
      payload = type.role == Role::print ? kernel::without_marker_writer(payload)
                                         : kernel::marker_in_printk(payload).value_or("");
      [[fallthrough]];
    case Role::marker:
    case Role::driver_marker:
      return decode_marker(payload, type.role == Role::driver_marker, event);
    default:
      return type.meaning == nullptr || decode_declared(type, payload, event);
  }
}

bool PayloadDecoder::decode_unpadded(const kernel::EventType& type, std::string_view payload, Event& event) {
  return !type.has_meaning() ||
         decode(type, {padded_.assign(payload).append(scan::padding, ' ').data(), payload.size()}, event);
}

}  // namespace zonetrace::trace
