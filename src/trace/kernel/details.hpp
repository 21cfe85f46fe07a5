#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include "trace/model/model.hpp"

// What a kernel event can mean to the builder.
namespace zonetrace::trace {

inline constexpr std::int32_t no_id = -1;

/// From the `common_flags` of an event's record (trace_flag_type in include/linux/trace_events.h).
inline constexpr std::uint8_t hard_irq_flag = 0x08;
inline constexpr std::uint8_t soft_irq_flag = 0x10;
inline Context context_of_bits(std::uint64_t common_flags) {
  constexpr std::uint8_t nmi_flag = 0x40;
  return (common_flags & (hard_irq_flag | nmi_flag)) != 0 ? Context::hard_irq
         : (common_flags & soft_irq_flag) != 0            ? Context::soft_irq
                                                          : Context::task;
}

struct Task {
  std::int32_t tid;
  StringId name;
};

namespace event {

struct Switch {
  Task prev;
  Task next;
  std::int16_t priority;
  State prev_state;
  /// The state says "dead" in a spelling that other kernels use for "parked".
  bool may_be_parked;
};

struct Wake {
  Task task;
  /// sched_waking, which the waker itself logs, and not the later sched_wakeup.
  bool at_waker;
};

struct BlockedReason {
  std::int32_t tid;
  StringId function;
  bool io_wait;
};

struct NewTask {
  enum class Kind : std::uint8_t { thread, process, either };
  Task task;
  Kind kind;
};

/// With the tid `no_id`, until a reader fills it in, the thread that logged it.
struct Rename {
  Task task;
};

struct Exit {
  Task task;
};

struct Free {
  Task task;
};

struct Begin {
  std::int32_t pid;
  StringId name;
};

struct End {
  /// `E|pid|name|0`, as a driver writes it. The `|0` after its begin's name is then a value field too.
  bool has_value_field = false;
};

/// With a track, it pairs by the track and not by the name.
struct Async {
  std::int32_t pid;
  StringId name;
  StringId track;
  bool begins;
  std::int64_t cookie;
};

/// On the thread, or with a track on the process.
struct Instant {
  std::int32_t pid;
  StringId name;
  StringId track;
};

struct Counter {
  std::int32_t pid;
  std::uint32_t cpu;
  StringId name;
  /// `value` holds the bits of a double.
  bool real;
  std::int64_t value;
};

/// The range in which a CPU, and those that share its clock, may run: two counters, in kHz.
struct ClockLimits {
  std::uint32_t cpu;
  std::int64_t floor;
  /// The ceiling.
  std::int64_t value;
};

/// Of the process that has this thread, or with the tid `no_id` the one that logged it.
struct ProcessCounter {
  Task task;
  StringId name;
  std::int64_t value;
};

/// Of the process that has this address space.
struct MemoryCounter {
  std::uint32_t mm_id;
  /// It is that of the thread that logged it.
  bool is_own;
  StringId name;
  std::int64_t value;
};

struct KernelWork {
  enum class Kind : std::uint8_t {
    irq,
    softirq,
    hrtimer,
    workqueue,
    reclaim,
    background_reclaim,
    fence_wait
  };
  Kind kind;
  bool begins;
  StringId name;
};

struct BinderSend {
  enum class Kind : std::uint8_t { call, one_way, reply };
  std::int64_t id;
  std::int32_t to_pid;
  Kind kind;
};

struct BinderReceive {
  std::int64_t id;
};

/// Events of this CPU are missing here. It has no task, and is no row of `event`.
struct Gap {};

using Detail = std::variant<std::monostate, Switch, Wake, BlockedReason, NewTask, Rename, Exit, Free, Begin,
                            End, Async, Instant, Counter, ClockLimits, ProcessCounter, MemoryCounter,
                            KernelWork, BinderSend, BinderReceive, Gap>;

/// That of the first counter sample that it gives.
inline std::optional<std::int64_t> value_of(const Detail& detail) {
  return std::visit(
      [](const auto& one) -> std::optional<std::int64_t> {
        if constexpr (requires { one.value; }) return one.value;
        return std::nullopt;
      },
      detail);
}

inline void set_id_or_value(Detail& detail, std::int64_t number) {
  std::visit(
      [number](auto& one) {
        if constexpr (requires { one.id; }) one.id = number;
        if constexpr (requires { one.value; }) one.value = number;
      },
      detail);
}

}  // namespace event
}  // namespace zonetrace::trace
