#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

#include "trace/import/builder/event.hpp"
#include "trace/tables/records.hpp"

// What a reader hands to the builder that is no kernel event, and so no row of `event`.
namespace zonetrace::trace {

namespace app {

enum class Phase : std::uint8_t { begin, end, complete, instant };

/// With a `track`, it is a process's async slice, and nests with those that have the same `track_key`.
/// Without, it is the thread's.
struct Slice {
  Phase phase = Phase::instant;
  /// With `end`: events are missing from here on, so nobody knows how the open slices ended.
  bool is_loss = false;
  /// Of a complete slice: it had not ended when it was written, and `dur` is its time so far.
  bool unfinished = false;
  bool has_cpu_time = false;
  StringId name = none;
  StringId category = none;
  /// The track's name, which several keys may share.
  StringId track = none;
  /// Unique in the whole trace, so another process may end the slice.
  std::uint64_t track_key = 0;
  /// Of a complete slice. One that starts with its parent comes after it.
  std::int64_t dur = 0;
  /// From AppSliceColumns::add_args(). Those of an end join those of its begin, and replace their namesakes.
  PayloadRef args{0, 0};

  /// Only for a thread's own slice. Of a complete one, the CPU time that it took; of a begin or an end, the
  /// thread's CPU clock then. Such a slice needs no key, so this takes its place, and an event stays 64
  /// bytes.
  void set_cpu_time(std::int64_t nanoseconds) {
    has_cpu_time = nanoseconds >= 0;
    track_key = static_cast<std::uint64_t>(nanoseconds);
  }
  std::int64_t cpu_time() const { return static_cast<std::int64_t>(track_key); }
};

/// A stop on a flow: a link leads from each stop to the next with the same id.
struct FlowStop {
  /// `last_slice` is that of the app event before this; the others are on this event's thread.
  enum class At : std::uint8_t { last_slice, enclosing_slice, next_slice };
  std::uint64_t id = 0;
  At at = At::last_slice;
  bool arrives = true;
  bool leaves = true;
  /// Of the enclosing slice, if that may not be the innermost.
  std::uint32_t depth = none;
};

struct Counter {
  StringId name = none;
  /// Below cpu_limit, as everywhere.
  std::uint32_t cpu = none;
  /// `value` holds the bits of a double.
  bool real = false;
  std::int64_t value = 0;
  /// As in CounterTrack. Without a unit, it gets that of the kernel's counter of that name.
  StringId unit = none;
  StringId description = none;
  bool polled = false;
};

/// A whole number becomes an integer.
inline Counter real_counter(double value) {
  if (value == std::trunc(value) && std::abs(value) < 0x1p53) return {.value = std::llround(value)};
  return {.real = true, .value = std::bit_cast<std::int64_t>(value)};
}

struct Sample {
  StackId stack = none;
  std::uint32_t cpu = none;
  StringId event = none;
  std::int64_t period = 0;
};

/// A row of any other table. The kernel reuses ids, so only the builder can say, at the event's time, which
/// thread and process its tid and pid stand for. Either may be `none`.
struct Row {
  RowId row = 0;
  void (*set_owner)(Model& model, RowId row, Timestamp ts, Utid utid, Upid upid) = nullptr;
};

/// A row of Model::frame_timeline.
inline Row frame(RowId row) {
  return {row,
          [](Model& model, RowId at, Timestamp, Utid, Upid upid) { model.frame_timeline[at].upid = upid; }};
}

/// A row of a table of records. See stage_row().
inline Row record(Model& model, const TableSchema& table, const std::vector<Cell>& cells) {
  return {stage_row(model, table, cells), append_staged_row};
}

/// A phase of Chrome's JSON, which Perfetto's legacy events have too (Chromium's trace_event_common.h).
struct PhaseLetter {
  char letter;

  bool is_one_of(std::string_view letters) const { return std::ranges::count(letters, letter) != 0; }
  bool is_async() const { return is_one_of("benSTpF"); }
  bool is_flow() const { return is_one_of("stf"); }
  /// The older async events and flows pair by their name as well as their id.
  bool pairs_by_name() const { return is_one_of("stfSTpF"); }

  /// Empty unless it is of a slice.
  std::optional<Phase> phase() const {
    if (is_one_of("BbS")) return Phase::begin;
    if (is_one_of("EeF")) return Phase::end;
    if (letter == 'X') return Phase::complete;
    return is_one_of("iIRnTp") ? std::optional(Phase::instant) : std::nullopt;
  }

  FlowStop flow_stop(std::uint64_t id, bool binds_to_enclosing) const {
    const bool at_next = letter == 'f' && !binds_to_enclosing;
    return {id, at_next ? FlowStop::At::next_slice : FlowStop::At::enclosing_slice, letter != 's',
            letter != 'f'};
  }
};

}  // namespace app

struct AppEvent {
  /// Not negative, and with a slice's `dur` it fits 63 bits.
  Timestamp ts = 0;
  /// Either may be `no_id`, and either may be 0, which here does not mean idle unless it is a sample's tid.
  std::int32_t pid = no_id;
  std::int32_t tid = no_id;
  std::variant<app::Slice, app::FlowStop, app::Counter, app::Sample, app::Row> detail;
};

/// A record does not lengthen the trace: a log begins with the last line from before the recording, however
/// old (Perfetto's android_log_data_source.cc asks logd for tail=1).
inline bool is_record(const AppEvent& event) {
  const auto* row = std::get_if<app::Row>(&event.detail);
  return row != nullptr && row->set_owner == append_staged_row;
}

inline bool is_polled(const AppEvent& event) {
  const auto* counter = std::get_if<app::Counter>(&event.detail);
  return counter != nullptr && counter->polled;
}

}  // namespace zonetrace::trace
