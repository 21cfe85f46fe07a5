#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "trace/analysis/why/diagnosis/diagnosis.hpp"
#include "trace/analysis/why/reason.hpp"

// A diagnosis is a Rule in the file of its subject, and an entry in the list in rules.cpp.
namespace zonetrace::trace {

/// Whole names, with `*` as a wildcard.
using Patterns = std::initializer_list<std::string_view>;

extern const Patterns binder_threads;

/// What the trace says of one piece of a thread's time. A rule's answer is remembered, so it may depend on
/// nothing else, and on slices only by their base names.
struct Clue {
  /// How many slices are looked at, from the innermost outwards.
  static constexpr int most_slices = 8;
  static constexpr std::int64_t long_dur = 1'000'000;

  const Model& model;
  Reason reason;
  RowId slice;
  /// The thread that held the CPU or was waited for; or `none`.
  Utid other;
  bool other_is_in_process;
  bool is_long;
  /// The thread is one of a pool that serves binder calls.
  bool serves_calls;

  /// Also where the trace has no scheduler events, since a marker then says all that is known.
  bool may_be_asleep() const { return reason.is_asleep() || lacks_states(); }
  bool may_be_running() const { return reason.cause == Cause::running || lacks_states(); }
  bool lacks_states() const { return reason.circumstance == &circumstances::no_switches; }
  /// No thread woke it.
  bool was_woken_by_interrupt() const;

  /// The innermost such slice, or `none`.
  RowId enclosing(Patterns slices) const;
  bool is_inside(Patterns slices) const { return enclosing(slices) != none; }
  bool is_blocked_in(Patterns kernel_functions) const;
  bool other_is(Patterns threads) const;
  bool was_woken_by(Patterns interrupts) const;
};

/// The largest part of the time that a diagnosis took, for its rule to put into words.
struct Evidence {
  Clue clue;

  /// "14.2 ms".
  std::string time;
  /// For a binder call: `IWindowSession::relayout` or the like, if the trace has it.
  std::string call_name;

  std::string other_thread() const;
  /// " in obtainView (inside layout)", or nothing. It passes over slices that the sentence already tells of.
  std::string place(Patterns but = {}) const;
  /// ", at wait_on_page_bit", or nothing.
  std::string kernel_function() const;
};

struct Rule {
  Diagnosis diagnosis;
  /// Null where no single piece of time shows it.
  bool (*applies)(const Clue& clue);
  /// What the thread did, such as "slept on a timer for 100 ms in onResume".
  std::string (*describe)(const Evidence& evidence);
  std::string_view advice;
};

namespace rules {
extern const Rule own_work, little_core, low_clock, throttled, cpu_contention;
extern const Rule timed_sleep, lock, binder, other_thread, unknown;
extern const Rule disk, memory_pressure;
extern const Rule gc, jit, class_loading;
extern const Rule shader_compile, gpu, buffer_wait, compositor, previous_frame;
}  // namespace rules

const Rule& rule_for(Diagnosis diagnosis);
/// By the first rule that applies.
Diagnosis diagnosis_of(const Clue& clue);
Clue clue_for(const Model& model, Utid utid, const Reason& reason, RowId slice, std::int64_t dur);

}  // namespace zonetrace::trace
