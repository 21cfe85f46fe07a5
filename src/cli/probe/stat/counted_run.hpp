#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "process/child.hpp"
#include "zonetrace/counters.hpp"

namespace zonetrace::cli::probe {

/// What `stat` counts. With neither a command nor a pid, the counters are the GPU's.
struct StatPlan {
  std::vector<std::string> names;
  std::vector<std::string> command;
  std::optional<std::int64_t> pid;
  bool user_only = false;
  std::optional<std::chrono::nanoseconds> interval, duration;
};

/// The counters, through one run of the command or one watch of the process.
class CountedRun {
 public:
  /// Takes the nanoseconds since the start, and what was counted in the interval that ends there.
  using Report = std::function<Result<void>(std::int64_t ts, std::span<const counters::Reading>)>;

  /// The command is not started yet.
  static Result<CountedRun> prepare(const StatPlan& plan);

  /// Lets the command run, if there is one.
  Result<void> start();
  /// Returns when the command or process has ended, the time is up, or the user has stopped it.
  Result<void> follow(const Report& report);

  counters::CounterSet& set() { return set_; }
  /// "'make' exited with status 2". Empty if the command succeeded, or was asked to end.
  const std::string& failure() const { return failure_; }

 private:
  CountedRun(const StatPlan& plan, std::unique_ptr<process::Child> child, counters::CounterSet set);

  const StatPlan& plan_;
  std::unique_ptr<process::Child> child_;
  counters::CounterSet set_;
  std::string failure_;
};

}  // namespace zonetrace::cli::probe
