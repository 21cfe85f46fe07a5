#include "trace/export/kernel_events.hpp"

#include <fmt/core.h>

#include "trace/kernel/event_text.hpp"
#include "trace/kernel/markers.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::exporting {

KernelEvents::KernelEvents(const Model& model) : model_(model) {
  for (StringId kind = 0; kind < model.event_names.size(); ++kind)
    types_.push_back(&kernel::type_named(model.event_names[kind]));
  const StateColumns& states = model.states;
  for (RowId row = 0; row < states.ts.size(); ++row) {
    if (states.state[row] == State::parked)
      parkings_.emplace(states.ts[row], model.threads[states.utid[row]].tid);
  }
}

KernelEvent KernelEvents::read(RowId row) {
  const EventColumns& rows = model_.events;
  KernelEvent event{rows.ts[row], rows.cpu[row], rows.utid[row], rows.context[row],
                    model_.event_names[rows.kind[row]]};
  event.type = &type_of_row(row);
  const auto payload = model_.payloads->read(rows.payload[row], text_);
  if (!payload) throw Failure(model_.payloads->status().error().message);
  if (payload->data() != text_.data() || payload->size() != text_.size()) text_ = std::string(*payload);

  if (event.type->role == kernel::Role::sched_switch) {
    restate_switch(event);
  } else if (event.type->wakes()) {
    restate_wake(event);
  } else if (event.name == "task_newtask") {
    restate_new_task(event);
  } else if (event.type->is_text() && event.type->role != kernel::Role::printk) {
    restate_marker(event);
  }
  event.payload = text_;
  return event;
}

Event::Detail KernelEvents::decode(const KernelEvent& event) {
  Event decoded{.task = {tid_or_idle(model_, event.utid), none}};
  decoder_.decode_unpadded(*event.type, event.payload, decoded);
  return decoded.detail;
}

kernel::Values& KernelEvents::fields(const KernelEvent& event) {
  read_text(*event.type, text_, values_);
  return values_;
}

void KernelEvents::reprint(const KernelEvent& event) {
  for (kernel::Value& value : values_) {
    if (value.number) value.text.reset();
    if (value.text == "") value.text = "<...>";
  }
  std::string text;
  print(*event.type, values_, text);
  text_ = std::move(text);
}

void KernelEvents::restate_switch(const KernelEvent& event) {
  // Perfetto's compact form does not say who left a CPU first.
  if (text_.starts_with("prev_state="))
    text_.insert(0, fmt::format("prev_comm=swapper/{} prev_pid=0 prev_prio=120 ", event.cpu));
  const std::size_t arrow = text_.find(" ==> next_comm=");
  const bool is_usual = text_.starts_with("prev_comm=") && arrow != npos && !is_digit(text_[arrow - 1]);
  if (is_usual && (parkings_.empty() || text_[arrow - 1] != 'X')) return;
  const auto change = kernel::read_switch(text_);
  if (!change) return;
  State state = read_end_state(change->prev).state;
  const std::int32_t prev = to_integer<std::int32_t>(change->prev.tid).value_or(0);
  if (state == State::dead && parkings_.contains({event.ts, prev})) state = State::parked;
  fields(event)[event.type->find("prev_state")].text = state == State::unknown ? "?" : trace::name_of(state);
  reprint(event);
}

void KernelEvents::restate_wake(const KernelEvent& event) {
  if (text_.starts_with("comm=") || !fields(event).front().text) return;
  if (!values_.back().number) values_.back().number = event.cpu;
  reprint(event);
}

// Perfetto's own converter prints the flags in decimal.
void KernelEvents::restate_new_task(const KernelEvent& event) {
  const auto digits = kernel::find_field(text_, "clone_flags");
  const auto flags = fields(event)[event.type->find("clone_flags")].number;
  if (digits && flags && to_integer<std::int64_t>(*digits, 16) != flags) reprint(event);
}

void KernelEvents::restate_marker(KernelEvent& event) {
  std::string_view marker = text_;
  if (event.type->role == kernel::Role::print) marker = kernel::without_marker_writer(marker);
  if (event.type->role == kernel::Role::driver_marker && marker.starts_with("B|")) skip_suffix(marker, "|0");
  event.name = "tracing_mark_write";
  // `record` polls the clocks, and other tools know only the kernel's own event.
  if (marker.starts_with("cpu_frequency: state=")) {
    take_word(marker);
    event.name = "cpu_frequency";
  }
  if (event.name != event.type->name) event.type = &kernel::type_named(event.name);
  if (marker.size() != text_.size()) text_ = std::string(marker);
}

}  // namespace zonetrace::trace::exporting
