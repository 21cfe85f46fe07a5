#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "trace/analysis/rows_by_key.hpp"
#include "trace/model/name_pattern.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::trace {

/// A Filter, worked out for one trace. It says whether each part of a row passes, and notes what a
/// person should know of the match. Throws Failure for a time that cannot be read.
class Selector {
 public:
  Selector(const Model& model, const Filter& filter);

  const Model& model() const { return model_; }
  const Filter& filter() const { return filter_; }
  bool passes_everything() const {
    return !by_task_ && filter_.names.empty() && filter_.cpus.empty() && !filter_.from && !filter_.to;
  }

  /// By --thread and --process.
  bool thread_passes(Utid utid) const { return !by_task_ || (utid != none && threads_[utid]); }
  /// For a row of a whole process: --thread then means the process that the thread is in.
  bool process_passes(Upid upid) const { return !by_task_ || (upid != none && processes_[upid]); }
  bool cpu_passes(std::uint32_t cpu) const { return cpus_.empty() || (cpu < cpus_.size() && cpus_[cpu]); }
  /// For what has no CPU of its own, such as a frame: whether the thread ran on one that passes within
  /// `span`.
  bool ran_on_cpus(Utid utid, Interval span) const;
  bool time_passes(Timestamp ts) const { return ts >= from_ && ts < to_; }
  bool span_passes(Timestamp ts, Duration dur) const {
    return ts < to_ && from_ < to_ && (ts >= from_ || dur.is_open() || dur.extent() > from_ - ts);
  }
  Timestamp from() const { return from_; }
  Timestamp to() const { return to_; }
  Interval range_in_trace() const {
    return Interval{from_, to_}.within({model_.first_ts(), model_.last_ts()});
  }

  /// What --name may match of one thing.
  struct Named {
    std::optional<std::string_view> name;
    /// For a thread or process.
    std::optional<std::int32_t> id;
    /// base_name() counts too.
    bool by_base_name = false;
  };
  /// Says for each thing whether it passes --name. `what` is their word, such as "slice".
  std::vector<bool> match_names(const std::vector<Named>& things, std::string_view what) {
    return match(filter_.names, things, what);
  }

  void note(std::string text) { notes_.push_back(std::move(text)); }
  /// With `no_rows`, makes sure that some note says why.
  std::vector<std::string> notes(bool no_rows) const;

 private:
  std::optional<std::string_view> name_of(StringId id) const {
    return id == none ? std::nullopt : std::optional(model_.strings[id]);
  }
  std::vector<bool> match(const std::vector<std::string>& patterns, const std::vector<Named>& things,
                          std::string_view what);
  std::vector<bool> match_processes(std::vector<bool>& threads_without_process);
  void note_no_match(const NamePattern& pattern, std::string_view what, std::vector<std::string_view> names);

  const Model& model_;
  const Filter filter_;
  bool by_task_ = false;
  std::vector<bool> threads_;
  std::vector<bool> processes_;
  std::vector<bool> cpus_;
  /// By thread; made on first use.
  mutable std::optional<RowsByKey> sched_on_cpus_;
  Timestamp from_ = 0;
  Timestamp to_ = std::numeric_limits<Timestamp>::max();
  std::vector<std::string> notes_;
  bool something_matched_nothing_ = false;
};

}  // namespace zonetrace::trace
