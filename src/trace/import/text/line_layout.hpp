#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "trace/import/builder/event.hpp"

// The columns that start an event line, in every layout: TASK-TID [(TGID)] [CPU] [FLAGS] TIME: BODY
namespace zonetrace::trace {

struct TaskColumn {
  /// Empty where the kernel did not know it.
  std::string_view name;
  std::int32_t tid = 0;
  std::int32_t tgid = no_id;
};

struct Stamp {
  Timestamp ts = 0;
  CpuId cpu = 0;
  Context context = Context::unknown;
  /// Time that is printed without a unit counts ticks of some kind, not nanoseconds.
  bool in_ticks = false;
};

struct LineHead {
  TaskColumn task;
  Stamp stamp;
  /// All after the time's colon.
  std::string_view body;
};

/// Without what the kernel's log puts before each line of ftrace_dump(): `<4>[   12.345678][    T1]`, or a
/// date in the brackets. The blanks after it stay.
std::string_view without_kernel_log_prefix(std::string_view line);
/// By the flags of a line, such as `d.h2`.
Context context_of_flags(std::string_view flags);
/// Takes the digits after a decimal point, as parts of `unit`, which is a power of ten.
std::int64_t take_fraction(std::string_view& text, std::int64_t unit);
/// `sys_read(fd: 3)` and `sys_read -> 0x1` are how sys_enter_read and sys_exit_read print. Empty for others.
std::string system_call_event(std::string_view name, std::string_view rest);

/// Reads all that stands before `[CPU]`.
std::optional<TaskColumn> read_task_column(std::string_view text);
/// Takes `[CPU] FLAGS TIME:` off the front of `text`.
std::optional<Stamp> take_stamp(std::string_view& text);

std::optional<LineHead> read_line_head(std::string_view line);

/// The offset of the first event line in `text`, or npos.
std::size_t find_event_line(std::string_view text);

/// True for a line that is no event, but has the task column or the time of one.
bool looks_like_an_event(std::string_view line);

}  // namespace zonetrace::trace
