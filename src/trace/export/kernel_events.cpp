#include "trace/export/kernel_events.hpp"

#include <fmt/core.h>

#include "trace/import/text/fields.hpp"
#include "trace/import/text/markers.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::exporting {
namespace {

SwitchSide side_from(const TaskFields& task) {
  return {task.name.empty() ? "<...>" : task.name, to_integer<std::int32_t>(task.tid).value_or(0),
          to_integer<std::int16_t>(task.priority).value_or(0)};
}

std::uint64_t parking_key(Timestamp ts, std::int32_t tid) { return mix(hash_of(ts), hash_of(tid)); }

}  // namespace

std::string switch_payload(const SwitchSide& prev, State state, const SwitchSide& next) {
  return fmt::format(
      "prev_comm={} prev_pid={} prev_prio={} prev_state={} ==> next_comm={} next_pid={} next_prio={}",
      prev.name, prev.tid, prev.priority, state == State::unknown ? "?" : name_of(state), next.name, next.tid,
      next.priority);
}

std::string wake_payload(const SwitchSide& woken, std::uint32_t target_cpu) {
  return fmt::format("comm={} pid={} prio={} target_cpu={:03}", woken.name, woken.tid, woken.priority,
                     target_cpu);
}

KernelEvents::KernelEvents(const Model& model) : model_(model) {
  for (StringId kind = 0; kind < model.event_names.size(); ++kind) {
    kinds_.push_back({model.event_names[kind], decoding_of(model.event_names[kind])});
  }
  const StateColumns& states = model.states;
  for (RowId row = 0; row < states.ts.size(); ++row) {
    if (states.state[row] != State::parked) continue;
    parkings_.put(parking_key(states.ts[row], model.threads[states.utid[row]].tid), row);
    has_parkings_ = true;
  }
}

KernelEvent KernelEvents::read(RowId row) {
  const EventColumns& rows = model_.events;
  const Kind& kind = kinds_[rows.kind[row]];
  KernelEvent event{rows.ts[row], rows.cpu[row], rows.utid[row], rows.context[row], kind.name};
  event.decoding = kind.decoding;
  const auto payload = model_.payloads->read(rows.payload[row], text_);
  if (!payload) throw Failure(model_.payloads->status().error().message);
  if (payload->data() != text_.data() || payload->size() != text_.size()) text_ = std::string(*payload);
  event.payload = text_;

  switch (kind.decoding) {
    case Decoding::sched_switch:
      restate_switch(event);
      break;
    case Decoding::waking:
    case Decoding::wakeup:
      restate_wake(event);
      break;
    case Decoding::new_task:
      restate_new_task(event);
      break;
    case Decoding::marker:
    case Decoding::driver_marker:
    case Decoding::print:
      restate_marker(event);
      break;
    default:
      break;
  }
  const std::size_t size = text_.size();
  text_.append(scan::padding, '\0');
  event.payload = std::string_view(text_).substr(0, size);
  return event;
}

Event::Detail KernelEvents::decode(const KernelEvent& event) {
  Event decoded{.task = {tid_or_idle(model_, event.utid), none}};
  decoder_.decode(event.decoding, event.payload, decoded);
  return decoded.detail;
}

void KernelEvents::restate_switch(const KernelEvent& event) {
  // Perfetto's compact form does not say who left a CPU first.
  if (text_.starts_with("prev_state="))
    text_.insert(0, fmt::format("prev_comm=swapper/{} prev_pid=0 prev_prio=120 ", event.cpu));
  const std::size_t arrow = text_.find(" ==> next_comm=");
  const bool is_usual = text_.starts_with("prev_comm=") && arrow != npos && !is_digit(text_[arrow - 1]);
  if (is_usual && !(has_parkings_ && text_[arrow - 1] == 'X')) return;
  const auto fields = read_switch(text_);
  if (!fields) return;
  const SwitchSide prev = side_from(fields->prev);
  State state = read_end_state(fields->prev).state;
  if (state == State::dead && parkings_.find(parking_key(event.ts, prev.tid)) != none) state = State::parked;
  text_ = switch_payload(prev, state, side_from(fields->next));
}

void KernelEvents::restate_wake(const KernelEvent& event) {
  if (text_.starts_with("comm=")) return;
  if (const auto task = read_named_task(text_))
    text_ = wake_payload(side_from(*task), to_integer<std::uint32_t>(task->target_cpu).value_or(event.cpu));
}

// Perfetto's own converter prints the flags in decimal.
void KernelEvents::restate_new_task(const KernelEvent& event) {
  constexpr std::uint64_t clone_thread = 0x10000;
  const auto flags = find_field(text_, "clone_flags");
  const auto as_hex = flags ? to_integer<std::uint64_t>(*flags, 16) : std::nullopt;
  if (!as_hex) return;
  const Event::Detail detail = decode(event);
  const auto* task = std::get_if<event::NewTask>(&detail);
  if (task == nullptr) return;
  const bool is_thread = task->kind == event::NewTask::Kind::thread;
  if (is_thread == ((*as_hex & clone_thread) != 0)) return;
  const std::uint64_t decimal = to_integer<std::uint64_t>(*flags).value_or(*as_hex);
  text_.replace(static_cast<std::size_t>(flags->data() - text_.data()), flags->size(),
                fmt::format("{:x}", is_thread ? decimal : decimal & ~clone_thread));
}

void KernelEvents::restate_marker(KernelEvent& event) {
  std::string_view marker = text_;
  if (event.decoding == Decoding::print) marker = without_marker_writer(marker);
  if (event.decoding == Decoding::driver_marker && marker.starts_with("B|")) skip_suffix(marker, "|0");
  event.name = "tracing_mark_write";
  event.decoding = Decoding::marker;
  // `record` polls the clocks, and other tools know only the kernel's own event.
  if (marker.starts_with("cpu_frequency: state=")) {
    take_word(marker);
    event.name = "cpu_frequency";
    event.decoding = Decoding::cpu_frequency;
  }
  if (marker.size() != text_.size()) text_ = std::string(marker);
}

}  // namespace zonetrace::trace::exporting
