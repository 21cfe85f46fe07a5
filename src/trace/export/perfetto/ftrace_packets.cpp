#include "trace/analysis/interval.hpp"
#include "trace/export/kernel_events.hpp"
#include "trace/export/perfetto/bundles.hpp"
#include "trace/export/perfetto/event_messages.hpp"
#include "trace/export/text/task_ids.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::exporting {
namespace {

std::int64_t bits_of_state(State state, StateBits bits) {
  const bool recent = bits == StateBits::since_4_15;
  switch (state) {
    case State::preempted:
      return recent ? 0x100 : 0x800;
    case State::sleeping:
      return 1;
    case State::uninterruptible:
      return 2;
    case State::idle:
      return recent ? 0x80 : 0x402;
    case State::stopped:
      return 4;
    case State::traced:
      return 8;
    case State::dead:
      return 0x10;
    case State::zombie:
      return 0x20;
    case State::parked:
      return recent ? 0x40 : 0x200;
    default:
      return 0;
  }
}

unsigned concerns_of(const KernelEvent& event) {
  if (!event.type->has_meaning()) return 0;
  if (event.type->is_scheduling()) return Bundles::scheduling;
  const bool counts = event.type->is_text() ? event.payload.starts_with("C|") : !event.type->counters.empty();
  return counts ? Bundles::counters : Bundles::slices;
}

/// For each event, whether its CPU has another at the same time. A bundle does not say in which order its
/// compact and its plain events came, so these are all plain.
std::vector<bool> tied_on_their_cpu(const Model& model) {
  const EventColumns& rows = model.events;
  std::vector<bool> tied(rows.ts.size());
  std::vector<RowId> last(cpu_slots(model), none);
  for (RowId row = 0; row < tied.size(); ++row) {
    const RowId before = std::exchange(last[rows.cpu[row]], row);
    if (before != none && rows.ts[before] == rows.ts[row]) tied[before] = tied[row] = true;
  }
  return tied;
}

/// The number after the last `key`.
std::int32_t number_after(std::string_view payload, std::string_view key, std::int32_t otherwise) {
  std::string_view rest = take_after_last(payload, key).value_or("");
  return take_integer<std::int32_t>(rest).value_or(otherwise);
}

class FtraceWriter {
 public:
  FtraceWriter(const Model& model, StateBits bits, BufferedWriter& out)
      : model_(model),
        bits_(bits),
        events_(model),
        bundles_(cpu_slots(model), out),
        tied_(tied_on_their_cpu(model)),
        running_(cpu_slots(model), nobody) {}

  void add(RowId row) {
    const KernelEvent event = events_.read(row);
    // Threads are numbered as they are first seen.
    const Utid known = thread_count_;
    thread_count_ = std::max({thread_count_, event.utid + 1, model_.events.target[row] + 1});
    OpenBundle& bundle = bundles_.bundle_for(
        event.cpu, event.ts, thread_count_ > known ? Bundles::everything : concerns_of(event));
    // A compact event is taken to be logged by whoever was last switched in.
    const bool may_be_compact =
        event.lacks_waker() ? running_[event.cpu].tid == no_id
                            : !tied_[row] && running_[event.cpu].tid == tid_or_idle(model_, event.utid);
    const kernel::EventType& type = *event.type;
    if (type.role == kernel::Role::sched_switch) return add_switch(bundle, event, may_be_compact);
    if (type.wakes()) return add_wake(bundle, event, may_be_compact && type.role == kernel::Role::waking);
    add_plain(bundle, event, [&](Proto& plain) {
      if (type.role == kernel::Role::marker) {
        plain.nest(type.number).text(type.fields[0].numbers[0], line_.assign(event.payload) += '\n');
      } else if (!messages_.add(plain, event) && type.has_meaning()) {
        ++uninterpreted_;
      }
    });
  }

  void add(const LossMark& gap) {
    if (gap.cpu >= running_.size()) return;
    bundles_.add_gap(gap.cpu);
    running_[gap.cpu] = nobody;
  }

  void finish(BufferedWriter& out) {
    bundles_.finish();
    out.note(uninterpreted_, "event",
             "in a form that Perfetto lists but does not interpret; zonetrace reads them as before");
    if (!has_wakings_)
      out.note(wakeups_, "sched_wakeup event",
               "Perfetto shows wakers only for sched_waking, which this trace lacks");
  }

 private:
  static constexpr Task nobody{no_id, none};

  template <class Fill>
  void add_plain(OpenBundle& bundle, const KernelEvent& event, Fill fill) {
    namespace f = field::ftrace_event;
    Proto events(bundle.events);
    fill(events.nest(field::bundle::event)
             .number(f::timestamp, event.ts)
             .number(f::pid, ids_.tid(event.utid)));
  }

  void add_as_text(OpenBundle& bundle, const KernelEvent& event) {
    ++uninterpreted_;
    add_plain(bundle, event,
              [&](Proto& plain) { EventMessages::add_generic(plain, event.name, event.payload); });
  }

  void add_switch(OpenBundle& bundle, const KernelEvent& event, bool may_be_compact) {
    const Event::Detail detail = events_.decode(event);
    const auto* change = std::get_if<event::Switch>(&detail);
    const Task prev = std::exchange(running_[event.cpu], nobody);
    if (change == nullptr || change->prev_state == State::unknown) return add_as_text(bundle, event);
    running_[event.cpu] = change->next;
    const std::int64_t state = bits_of_state(change->prev_state, bits_);
    // The compact form says neither who left nor under what name.
    if (may_be_compact && change->prev.tid == prev.tid && change->prev.name == prev.name) {
      namespace f = field::compact;
      bundle.put(f::switch_timestamp, event.ts - std::exchange(bundle.last_switch, event.ts));
      bundle.put(f::switch_prev_state, state);
      bundle.put(f::switch_next_pid, change->next.tid);
      bundle.put(f::switch_next_prio, change->priority);
      return bundle.put_name(f::switch_next_comm, change->next.name, events_.name_of(change->next));
    }
    kernel::Values& values = events_.fields(event);
    values[event.type->find("prev_state")] = {state};
    add_plain(bundle, event, [&](Proto& plain) {
      plain.text(event.type->number, messages_.encode(*event.type, values).value_or(""));
    });
  }

  void add_wake(OpenBundle& bundle, const KernelEvent& event, bool may_be_compact) {
    const Event::Detail detail = events_.decode(event);
    const auto* wake = std::get_if<event::Wake>(&detail);
    if (wake == nullptr) return add_as_text(bundle, event);
    has_wakings_ = has_wakings_ || wake->at_waker;
    wakeups_ += wake->at_waker ? 0 : 1;
    const std::int32_t priority = number_after(event.payload, " prio=", 0);
    const std::int32_t target_cpu = number_after(event.payload, " target_cpu=", event.cpu);
    const std::int64_t flags = event.context == Context::hard_irq   ? hard_irq_flag
                               : event.context == Context::soft_irq ? soft_irq_flag
                                                                    : 0;
    const bool has_flags = event.context != Context::unknown;
    if (bundle.columns[field::compact::waking_timestamp].empty()) bundle.has_flags = has_flags;
    if (may_be_compact && bundle.has_flags == has_flags) {
      namespace f = field::compact;
      bundle.put(f::waking_timestamp, event.ts - std::exchange(bundle.last_waking, event.ts));
      bundle.put(f::waking_pid, wake->task.tid);
      bundle.put(f::waking_target_cpu, target_cpu);
      bundle.put(f::waking_prio, priority);
      if (has_flags) bundle.put(f::waking_common_flags, flags);
      return bundle.put_name(f::waking_comm, wake->task.name, events_.name_of(wake->task));
    }
    kernel::Values& values = events_.fields(event);
    values.back() = {target_cpu};
    line_ = messages_.encode(*event.type, values).value_or("");
    // Perfetto would take FtraceEvent's own `common_flags` for one more event. It skips this field.
    if (has_flags) Proto(line_).number(field::sched_wakeup::own_flags, flags);
    add_plain(bundle, event, [&](Proto& plain) { plain.text(event.type->number, line_); });
  }

  const Model& model_;
  const StateBits bits_;
  const TaskIds ids_{model_};
  KernelEvents events_;
  Bundles bundles_;
  EventMessages messages_{bundles_.interned()};
  const std::vector<bool> tied_;
  /// By CPU, the thread that a reader takes to be running.
  std::vector<Task> running_;
  std::string line_;
  Utid thread_count_ = 0;
  std::size_t uninterpreted_ = 0;
  std::size_t wakeups_ = 0;
  bool has_wakings_ = false;
};

}  // namespace

void write_ftrace_packets(const Model& model, StateBits bits, BufferedWriter& out) {
  FtraceWriter writer(model, bits, out);
  const auto add = [&](const auto& row_or_gap) { writer.add(row_or_gap); };
  for_each_event_and_gap(model, add, add);
  writer.finish(out);
}

}  // namespace zonetrace::trace::exporting
