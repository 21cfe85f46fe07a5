#include "trace/import/text/payload_decoder.hpp"

#include <algorithm>
#include <cstring>
#include <string>

#include "trace/import/text/markers.hpp"
#include "trace/model/words.hpp"

// The events that make up most of a trace. kernel_payloads.cpp has the others.
namespace zonetrace::trace {
namespace {

/// Takes `key` and the number after it, if the payload goes on exactly so.
[[gnu::always_inline]] inline bool take_number_after(std::string_view& text, std::string_view key,
                                                     std::int64_t& number) {
  if (text.size() < key.size() || std::memcmp(text.data(), key.data(), key.size()) != 0) return false;
  text.remove_prefix(key.size());
  constexpr std::size_t safe_digits = 18;
  std::size_t size = 0;
  number = 0;
  for (; size < text.size() && size < safe_digits && is_digit(text[size]); ++size) {
    number = number * 10 + (text[size] - '0');
  }
  text.remove_prefix(size);
  return size != 0 && size != safe_digits;
}

bool decode_binder_receive(std::string_view payload, Event& event) {
  std::int64_t id = 0;
  if (!take_number_after(payload, "transaction=", id)) return false;
  event.detail = event::BinderReceive{id};
  return true;
}

}  // namespace

PayloadDecoder::PayloadDecoder(StringPool& strings)
    : strings_(strings),
      cpufreq_(strings.intern("cpufreq")),
      cpuidle_(strings.intern("cpuidle")),
      unrecorded_(strings.intern(unrecorded_task)) {}

StringId PayloadDecoder::intern(std::string_view text) {
  return names_.get(text, [this](std::string_view key) { return strings_.intern(key); });
}

StringId PayloadDecoder::name_of_marker(const Marker& marker) {
  return marker.follows_chain ? strings_.intern(std::string("H:").append(marker.name)) : intern(marker.name);
}

PayloadDecoder::Side PayloadDecoder::side_of(const std::optional<TaskFields>& fields) {
  if (!fields) return {};
  const bool nameless = fields->name.empty() || fields->name == "<...>";
  return {{to_integer<std::int32_t>(fields->tid).value_or(no_id),
           nameless ? none : strings_.intern(fields->name)},
          to_integer<std::int16_t>(fields->priority).value_or(0),
          read_end_state(*fields)};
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
    const Side& prev =
        outgoing_.get({payload.data(), tip - 3}, [this](auto side) { return side_of(read_outgoing(side)); });
    const Side& next =
        incoming_.get(payload.substr(tip + 2), [this](auto side) { return side_of(read_incoming(side)); });
    if (prev.task.tid != no_id && next.task.tid != no_id) [[likely]] {
      return set(prev, next);
    }
  }
  const auto fields = read_switch(payload);
  return fields && set(side_of(fields->prev), side_of(fields->next));
}

bool PayloadDecoder::decode_wake(std::string_view payload, bool at_waker, Event& event) {
  // Without its target, a thread's wake-ups are all the same text.
  constexpr std::string_view target = " target_cpu=000";
  if (payload.size() > target.size() &&
      std::memcmp(payload.data() + payload.size() - target.size(), target.data(), target.size() - 3) == 0) {
    payload.remove_suffix(target.size());
  }
  const Task& task = woken_.get(payload, [this](auto text) { return side_of(read_named_task(text)).task; });
  if (task.tid == no_id) return false;
  event.detail = event::Wake{task, at_waker};
  if (event.task.name == unrecorded_ && event.task.tid == 0) event.task.tid = no_id;
  return true;
}

PayloadDecoder::Decoded PayloadDecoder::other_marker(std::string_view payload) {
  // `record` polls the clocks, and writes what it sees in the words of the kernel's own event.
  if (skip_prefix(payload, "cpu_frequency: "))
    return cpu_counter(Decoding::cpu_frequency, payload).value_or(std::monostate());
  const auto marker = read_marker(payload);
  if (!marker) return std::nullopt;
  if (marker->phase == 0) return std::monostate();
  if (marker->phase == 'E') return event::End{};
  const StringId name = marker->phase == 'H' ? none : name_of_marker(*marker);
  const StringId track = marker->track ? intern(*marker->track) : none;
  switch (marker->phase) {
    case 'C':
      return event::Counter{marker->pid, none, name, marker->real, marker->number};
    case 'I':
    case 'N':
      return event::Instant{marker->pid, name, track};
    default:
      return event::Async{marker->pid, name, track, marker->phase == 'S' || marker->phase == 'G',
                          marker->number};
  }
}

bool PayloadDecoder::decode_counter_marker(std::string_view payload, Event& event) {
  std::size_t digits = payload.size();
  while (is_digit(payload[digits - 1])) --digits;
  std::string_view bar_and_value = payload.substr(digits - 1);
  std::int64_t value = 0;
  if (!take_number_after(bar_and_value, "|", value)) return false;
  // What stands before the value repeats. OpenHarmony's last field is not always the value.
  const MarkerName& counter = counter_names_.get(payload.substr(0, digits), [&](std::string_view) {
    const auto marker = read_marker(payload);
    const bool plain = marker && !marker->follows_chain && !marker->name.starts_with("H:");
    return plain ? MarkerName{marker->pid, strings_.intern(marker->name)} : MarkerName{};
  });
  if (counter.name == none) return false;
  event.detail = event::Counter{counter.pid, none, counter.name, false, value};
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
      const auto marker = read_marker(text);
      return marker ? MarkerName{marker->pid, name_of_marker(*marker)} : MarkerName{};
    };
    const MarkerName& begin =
        payload.size() <= 64 ? short_begins_.get(payload, read) : long_begins_.get(payload, read);
    if (begin.name != none) event.detail = event::Begin{begin.pid, begin.name};
    return begin.name != none;
  }
  if (payload.starts_with("C|") && decode_counter_marker(payload, event)) return true;
  return set_detail(event, other_marker(payload));
}

bool PayloadDecoder::decode_binder_send(std::string_view payload, Event& event) {
  std::int64_t id = 0;
  std::int64_t pid = 0;
  std::int64_t reply = 0;
  std::int64_t unused = 0;
  if (!take_number_after(payload, "transaction=", id) || !take_number_after(payload, " dest_node=", unused) ||
      !take_number_after(payload, " dest_proc=", pid) ||
      !take_number_after(payload, " dest_thread=", unused) || !take_number_after(payload, " reply=", reply) ||
      !skip_prefix(payload, " flags=")) {
    return false;
  }
  const auto flags = to_integer<std::uint32_t>(take_until(payload, ' '));
  if (!flags) return false;
  using Kind = event::BinderSend::Kind;
  const Kind kind = reply != 0 ? Kind::reply : (*flags & 1) != 0 ? Kind::one_way : Kind::call;
  event.detail = event::BinderSend{id, static_cast<std::int32_t>(pid), kind};
  return true;
}

bool PayloadDecoder::decode(Decoding decoding, std::string_view payload, Event& event) {
  const auto seldom = [&](std::string_view text) { return decode_seldom(decoding, text, event.task.tid); };
  switch (decoding) {
    case Decoding::opaque:
      return true;
    case Decoding::sched_switch:
      return decode_switch(payload, event);
    case Decoding::waking:
    case Decoding::wakeup:
      return decode_wake(payload, decoding == Decoding::waking, event);
    case Decoding::printk:
    case Decoding::print:
      payload = decoding == Decoding::print ? without_marker_writer(payload)
                                            : marker_in_printk(payload).value_or("");
      [[fallthrough]];
    case Decoding::marker:
    case Decoding::driver_marker:
      return decode_marker(payload, decoding == Decoding::driver_marker, event);
    case Decoding::binder_send:
      return decode_binder_send(payload, event);
    case Decoding::binder_receive:
      return decode_binder_receive(payload, event);
    case Decoding::cpu_frequency:
      return set_detail(event, frequencies_.get(payload, seldom));
    case Decoding::cpu_idle:
      return set_detail(event, idle_states_.get(payload, seldom));
    case Decoding::blocked_reason:
      return set_detail(event, blocked_reasons_.get(payload, seldom));
    case Decoding::clock_rate:
      return set_detail(event, clock_rates_.get(payload, seldom));
    case Decoding::irq_entry:
      return set_detail(event, irq_entries_.get(payload, seldom));
    case Decoding::softirq_entry:
      return set_detail(event, softirq_entries_.get(payload, seldom));
    case Decoding::work_start:
      return set_detail(event, work_starts_.get(payload, seldom));
    default:
      return set_detail(event, seldom(payload));
  }
}

}  // namespace zonetrace::trace
