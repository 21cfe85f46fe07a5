#include "trace/kernel/declaration.hpp"

// Interrupts, and the work that the kernel defers.
namespace zonetrace::trace::kernel {
namespace {

using Work = event::KernelWork::Kind;

Meaning irq_entry(Names& names, Unused, std::string_view name) {
  return event::KernelWork{Work::irq, true, names(name)};
}

Meaning softirq_entry(Names& names, Unused, const Value& action) {
  return event::KernelWork{
      Work::softirq, true,
      action.text ? names(*action.text) : names(std::to_string(action.number.value_or(0)))};
}

Meaning work_start(Names& names, Unused, const Symbol& function) {
  return event::KernelWork{Work::workqueue, true, names(function.name)};
}

// x86 handles its own timer apart from the interrupts that irq_handler_entry tells of.
Meaning local_timer_entry(Names& names) { return event::KernelWork{Work::irq, true, names("local_timer")}; }

Meaning hrtimer_entry(Names& names, Unused, const std::optional<Symbol>& function) {
  // trace-cmd adds an offset, and a bare address names nothing.
  const std::string_view symbol = function ? std::string_view(function->name) : "";
  const std::string_view name = symbol.substr(0, symbol.find_first_of("/+"));
  return event::KernelWork{Work::hrtimer, true,
                           names(name.empty() || name.starts_with("0x") ? "hrtimer" : name)};
}

template <Work kind>
Meaning end_of_work(Names&) {
  return event::KernelWork{kind, false, none};
}

}  // namespace

std::span<const Declaration> irq_events() {
  constexpr std::string_view softirq =
      "vec={1:uint} [action={vec=1:HI,TIMER,NET_TX,NET_RX,BLOCK,IRQ_POLL,TASKLET,SCHED,HRTIMER,RCU}]";
  static constexpr Declaration events[] = {
      {36, "irq/irq_handler_entry", "irq={1:int} name={handler=2:str}", means<irq_entry>},
      {37, "irq/irq_handler_exit", "irq={1:int} ret={2:unhandled,handled}", means<end_of_work<Work::irq>>},
      {24, "irq/softirq_entry", softirq, means<softirq_entry>},
      {25, "irq/softirq_exit", softirq, means<end_of_work<Work::softirq>>},
      {26, "irq/softirq_raise", softirq},
      {559, "irq_vectors/local_timer_entry", "vector={1:int}", means<local_timer_entry>},
      {560, "irq_vectors/local_timer_exit", "vector={1:int}", means<end_of_work<Work::irq>>},
      {.number = 553,
       .name = "timer/hrtimer_expire_entry",
       .format = "hrtimer={1:hex} function={3:symbol} now={2:int}",
       .meaning = means<hrtimer_entry>,
       .recurs = Recurs::but_for_last_field},
      {554, "timer/hrtimer_expire_exit", "hrtimer={1:hex}", means<end_of_work<Work::hrtimer>>},
      {58, "workqueue/workqueue_execute_start", "work struct 0x{work=1:hex}: function {function=2:symbol}",
       means<work_start>},
      {57, "workqueue/workqueue_execute_end", "work struct 0x{work=1:hex}: function {function=2:symbol?}",
       means<end_of_work<Work::workqueue>>},
  };
  return events;
}

}  // namespace zonetrace::trace::kernel
