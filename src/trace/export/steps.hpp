#pragma once

#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "trace/model/model.hpp"

namespace zonetrace::trace::exporting {

inline constexpr Timestamp endless = std::numeric_limits<Timestamp>::max();

/// Where a slice begins or ends. An instant only begins.
struct SliceStep {
  Timestamp ts;
  RowId slice;
  /// Its outermost ancestor, or itself.
  RowId root;
  /// The last slice that begins before this step does, among those of one time.
  RowId after;
  bool ends;
};

struct SliceSteps {
  /// In an order that makes the same stacks again.
  std::vector<SliceStep> list;
  /// Slices that outlasted their parent, which no stack of begins and ends can say.
  std::size_t shortened = 0;
};

SliceSteps steps_of(const Model& model, const std::vector<bool>& slices);

/// For each slice, whether it comes from no kernel event.
std::vector<bool> app_slices_of(const Model& model);

struct SliceDetail {
  StringId category = none;
  /// A JSON object, or nothing.
  std::string_view args;
  /// As in AppSliceColumns.
  std::int64_t cpu_dur = -1;
};

SliceDetail detail_of(const Model& model, RowId slice);

/// Makes up a CPU clock for each thread, whose readings at a slice's begin and end are its CPU time apart.
class CpuClocks {
 public:
  explicit CpuClocks(const Model& model) : model_(model), clocks_(model.threads.size()) {}

  /// Takes the steps in their order. -1 for one of a slice that has no CPU time.
  std::int64_t reading_at(const SliceStep& step);

 private:
  struct Clock {
    std::int64_t now = 0;
    /// Of the open slices that have a CPU time.
    std::vector<std::int64_t> begins;
  };

  const Model& model_;
  std::vector<Clock> clocks_;
};

inline bool is_instant(const Model& m, RowId slice) {
  return m.slice_track(slice).kind == SliceKind::instant;
}

/// The thread of a slice or, for one of a whole process, that which ended it; or `none`.
inline Utid writer_of(const Model& m, RowId slice) {
  return m.slice_track(slice).utid != none ? m.slice_track(slice).utid : m.async_threads.find(slice);
}

/// A poll from before the trace's start or after its end. In a format that knows no polls, it would lengthen
/// it.
inline bool lies_outside(const Model& m, RowId sample) {
  return m.counters.ts[sample] < m.first_ts() || m.counters.ts[sample] > m.last_ts();
}

/// A sample's value as the shortest decimal that reads back the same.
std::string counter_text(const Model& model, RowId sample);
/// With its CPU, for formats in which only the kernel's counters have one.
std::string counter_name(const Model& model, const CounterTrack& track);

}  // namespace zonetrace::trace::exporting
