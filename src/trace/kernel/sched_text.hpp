#pragma once

#include <optional>
#include <string_view>

#include "trace/model/model.hpp"

// The payloads of scheduler events, in the kernel's forms and in trace-cmd's.
namespace zonetrace::trace::kernel {

/// What a payload says of one thread, still as text. `tid` is all digits; other fields may be empty.
struct TaskFields {
  std::string_view name;
  std::string_view tid;
  std::string_view priority;
  std::string_view state;
  std::string_view target_cpu;
  /// It was `NAME:PID [PRIO]` and not `key=value`.
  bool short_form = false;
};

struct SwitchFields {
  TaskFields prev;
  TaskFields next;
};

/// The two sides of a `sched_switch`, without the arrow between them.
std::optional<TaskFields> read_outgoing(std::string_view side);
std::optional<TaskFields> read_incoming(std::string_view side);
std::optional<SwitchFields> read_switch(std::string_view payload);

/// A wake-up, an exit or the like: `comm=NAME pid=PID ...`, or its short form.
std::optional<TaskFields> read_named_task(std::string_view payload);

struct EndState {
  State state = State::unknown;
  bool may_be_parked = false;
};

/// The kernel's own bits for it.
EndState state_of_bits(std::uint64_t bits);
/// `prev_state` in any kernel's letters or bits.
EndState read_end_state(const TaskFields& outgoing);

}  // namespace zonetrace::trace::kernel
