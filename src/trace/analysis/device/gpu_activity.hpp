#pragma once

#include <string>
#include <vector>

#include "trace/analysis/device/counter_means.hpp"

namespace zonetrace::trace {

/// What a trace says of the GPU itself. Each answer is a clause, which is empty if the trace does not tell.
class GpuActivity {
 public:
  explicit GpuActivity(const Model& m);

  /// "93% busy at 251 MHz (its highest was 848 MHz)".
  std::string load_and_clock(Interval span) const;
  /// "render stages ran for 12 ms (Render 9 ms, Binning 3 ms)", and the largest share of another process.
  std::string stages(Interval span, Upid upid = none) const;
  /// "the GPU worked 90% of the time for com.example.game and 4% for uid 1000".
  std::string work(Interval span) const;
  /// "3 GPU fences took up to 28 ms to signal (for com.example.game)".
  std::string fences(Interval span) const;

  /// All that bears on a wait of that process, to follow a verdict's evidence: "; meanwhile the GPU was ...".
  std::string evidence(Interval span, Upid upid) const;

 private:
  struct WorkPeriod {
    Interval span;
    std::uint32_t uid;
    double active_share;
  };

  void read_work_periods();
  std::string clock(Interval span) const;
  /// Those that end in the trace, and overlap the span.
  std::vector<RowId> overlapping(const std::vector<RowId>& slices, Interval span) const;

  const Model& m_;
  RowsByKey samples_;
  std::uint32_t clock_track_ = none;
  std::uint32_t load_track_ = none;
  double highest_clock_ = 0;
  std::vector<RowId> stages_;
  std::vector<RowId> fences_;
  /// In the order of their ends.
  std::vector<WorkPeriod> periods_;
};

}  // namespace zonetrace::trace
