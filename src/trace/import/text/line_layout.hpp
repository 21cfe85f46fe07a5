#pragma once

#include <cstdint>
#include <optional>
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
