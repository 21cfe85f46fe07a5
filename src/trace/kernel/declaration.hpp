#pragma once

#include <span>

#include "trace/kernel/meaning.hpp"

namespace zonetrace::trace::kernel {

struct EventType;

/// The events that readers, writers or cuts treat apart. A new one seldom needs any.
enum class Role : std::uint8_t {
  other,
  sched_switch,
  waking,
  wakeup,
  /// The birth, name or end of a thread, or why it slept.
  task,
  function_call,
  // These are a piece of text, which may be an atrace marker.
  marker,
  driver_marker,
  print,
  printk,
};

/// How much of a payload comes again and again, so that readers remember what it meant.
enum class Recurs : std::uint8_t {
  wholly,
  // That field is an id or a running total. Unless it is negative, the meaning must only hand it on as the
  // `id` or `value` of its detail, where readers then put each event's own.
  but_for_first_field,
  but_for_last_field,
  never,
};

/// All that zonetrace knows of one kind of kernel event. Every reader and writer works from this.
// NOLINTNEXTLINE(*.Padding): the order is that in which declarations give them
struct Declaration {
  /// Of its field in Perfetto's FtraceEvent, or 0 if that has none.
  std::uint32_t number = 0;
  /// `GROUP/NAME`, as in tracefs, or the name alone. Where several share a name, the first is the usual one.
  std::string_view name;
  /// The kernel's text, with `{NUMBER:TYPE}` for each field; NUMBER is the field's in Perfetto's message.
  /// Empty if only the name is known.
  ///
  /// - A field is called by the `key=` before it. `{NAME=NUMBER:TYPE}` gives its name in the kernel's record
  ///   where that differs, and `{4|7:int}` two numbers that kernels choose between.
  /// - TYPE is a FieldType, or a list such as `unhandled,handled` that names the numbers from 0 on.
  /// - `?` after it says that some kernels lack the field, and with it the text since the last one.
  std::string_view format = {};
  /// `means<function>`, or null if it is only a row of `event`.
  Meaning (*meaning)(Names&, const Values&) = nullptr;
  /// The names of the counters that it gives, with `|` between them and `*` for any text; and their unit.
  std::string_view counters = {};
  std::string_view unit = {};
  Recurs recurs = Recurs::wholly;
  Role role = Role::other;
  /// Its counters belong to a process, and not to a CPU or a device.
  bool counts_for_process = false;
  /// Stands in for read_declared_text(), where other kernels and tools spell the event in other ways.
  void (*read_text)(const EventType&, std::string_view payload, Values&) = nullptr;
};

// One file for each.
std::span<const Declaration> binder_events();
std::span<const Declaration> gpu_events();
std::span<const Declaration> irq_events();
std::span<const Declaration> marker_events();
std::span<const Declaration> memory_events();
std::span<const Declaration> other_events();
std::span<const Declaration> power_events();
std::span<const Declaration> sched_events();

}  // namespace zonetrace::trace::kernel
