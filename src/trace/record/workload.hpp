#pragma once

#include "trace/record/process.hpp"
#include "trace/record/process_tree.hpp"
#include "trace/record/record.hpp"

namespace zonetrace::record {

/// What a recording lasts for: the request's command with all that it starts, its time, or a signal.
class Workload {
 public:
  /// `prepare` runs in the command's process, which waits for run().
  Workload(const Request& request, const std::function<void()>& prepare);
  /// Ends a command that still runs, with all that it started. What a finished one left running stays.
  ~Workload();

  /// Null if the request has none.
  Child* command() { return command_.get(); }
  /// Starts the command, and calls `poll` until the recording should end. `poll` says whether it has more to
  /// do at once.
  Outcome run(const std::function<bool()>& poll);

 private:
  using Clock = std::chrono::steady_clock;

  /// True if any had ended.
  bool collect_orphans();
  std::vector<ProcessInfo> descendants() const { return descendants_of({getpid()}, excluded_); }
  bool has_ended();

  const Request& request_;
  /// The children that this process had before the command.
  std::vector<pid_t> excluded_;
  std::unique_ptr<Child> command_;
  bool follows_orphans_ = false;
  bool launch_failed_ = false;
  Clock::time_point next_look_;
  Clock::time_point last_work_;
  std::int64_t cpu_ticks_ = 0;
};

}  // namespace zonetrace::record
