#pragma once

#include <algorithm>

#include "trace/import/builder/app_event.hpp"
#include "trace/import/builder/per_id.hpp"

namespace zonetrace::trace {

/// Works out the CPU time of slices from their threads' CPU clocks.
class CpuTimeTracker {
 public:
  explicit CpuTimeTracker(Model& model) : model_(model), rows_(model.app_slices) {}

  /// `event` has made or ended `slice`.
  void add(RowId slice, Utid utid, const app::Slice& event) {
    if (!event.has_cpu_time && rows_.cpu_dur.empty()) return;
    const RowId row = rows_.find(slice);
    if (row == none) return;
    const bool is_stated = event.has_cpu_time && utid != none;
    if (is_stated && event.phase != app::Phase::complete) clocks_[utid] = event.cpu_time();
    if (event.phase == app::Phase::end) {
      if (row < rows_.cpu_dur.size())
        rows_.cpu_dur[row] = is_stated ? since_begin(row, event.cpu_time()) : -1;
    } else if (is_stated && event.phase != app::Phase::instant) {
      rows_.set_cpu_dur(row,
                        event.phase == app::Phase::complete ? event.cpu_time() : as_begin(event.cpu_time()));
    }
  }

  /// A slice that never ended has used what its thread's clock last showed.
  void finish() {
    for (RowId row = 0; row < rows_.cpu_dur.size(); ++row) {
      if (rows_.cpu_dur[row] >= -1) continue;
      const RowId slice = rows_.slice[row];
      const Utid utid = model_.slice_track(slice).utid;
      rows_.cpu_dur[row] =
          utid != none && model_.slices.dur[slice].is_open() ? since_begin(row, clocks_[utid]) : -1;
    }
  }

 private:
  /// Until its end, a slice's cell holds the clock at its begin, below the -1 that stands for unknown.
  static std::int64_t as_begin(std::int64_t clock) { return -2 - std::min(clock, INT64_MAX - 1); }
  std::int64_t since_begin(RowId row, std::int64_t clock) const {
    const std::int64_t cell = rows_.cpu_dur[row];
    return cell >= -1 ? -1 : std::max<std::int64_t>(clock + cell + 2, -1);
  }

  const Model& model_;
  AppSliceColumns& rows_;
  PerId<std::int64_t> clocks_;
};

}  // namespace zonetrace::trace
