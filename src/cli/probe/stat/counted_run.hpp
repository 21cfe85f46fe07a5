#pragma once

#include <algorithm>
#include <future>
#include <thread>
#include <utility>

#include "cli/shell/outcome.hpp"
#include "cli/shell/terminal.hpp"
#include "process/child.hpp"
#include "runtime/counters/platform.hpp"
#include "zonetrace/counters.hpp"

namespace zonetrace::cli::probe {

/// What `stat` counts. With neither a command nor a pid, the counters are the GPU's.
struct StatPlan {
  std::vector<std::string> names;
  std::vector<std::string> command;
  std::optional<std::uint64_t> pid, repeat;
  bool user_only = false;
  std::optional<std::chrono::nanoseconds> interval, duration;
};

/// The counters, through one run of the command or one watch of the process. Throws Error.
class CountedRun {
 public:
  /// Takes the nanoseconds since the start, and what was counted in the interval that ends there.
  using Report = std::function<Result<void>(std::int64_t ts, std::span<const counters::Reading>)>;

  /// Starts the command, if there is one.
  explicit CountedRun(const StatPlan& plan)
      : plan_(plan),
        child_(plan.command.empty() ? nullptr : checked(process::Child::create(plan.command))),
        set_(checked(counters::CounterSet::open(plan.names, options()))) {
    if (const std::error_code error = child_ ? child_->start() : std::error_code())
      throw Error{"cannot run '" + plan.command.front() + "': " + error.message()};
  }

  /// Returns when the command or process has ended, the time is up, or the user has stopped it. Gives "'make'
  /// exited with status 2", or nothing if the command succeeded or was asked to end.
  std::string follow(const Report& report) {
    using namespace std::chrono_literals;
    using Steady = std::chrono::steady_clock;
    constexpr Steady::time_point never = Steady::time_point::max();

    const Steady::time_point started = Steady::now();
    std::future<void> child_end;
    if (child_) child_end = std::async(std::launch::async, [this] { child_->await_end(); });
    const auto ends_by = [&](Steady::time_point time) {
      if (child_) return child_end.wait_until(time) == std::future_status::ready;
      std::this_thread::sleep_until(time);
      return plan_.pid && !counters::platform::process_exists(pid());
    };
    const auto sample = [&] {
      const std::span<const counters::Reading> readings = set_.sample();
      return report(std::chrono::round<std::chrono::microseconds>(Steady::now() - started).count() * 1000,
                    readings);
    };

    Steady::time_point next_report = plan_.interval ? started + *plan_.interval : never;
    Steady::time_point deadline = plan_.duration ? started + *plan_.duration : never;
    Steady::time_point next_collection = started + 1s;
    Result<void> reported;
    bool cut_short = false, asked_to_end = false;
    while (!ends_by(std::min({next_report, deadline, Steady::now() + 50ms}))) {
      const Steady::time_point now = Steady::now();
      // Ctrl-C has reached a command too, so it gets a moment to end by itself.
      if (stop_requested() && !std::exchange(cut_short, true))
        deadline = std::min(deadline, child_ ? now + 1s : now);
      if (now >= deadline) {
        if (!child_) break;
        // A command that ignores the request would otherwise be waited for without end.
        std::exchange(asked_to_end, true) ? child_->force_to_end() : child_->ask_to_end();
        cut_short = true;
        deadline = now + 2s;
      } else if (now >= next_report) {
        reported = sample();
        // After a suspension, it does not hurry to catch up.
        next_report = (now < next_report + *plan_.interval ? next_report : now) + *plan_.interval;
        if (!reported) {
          deadline = now;
          next_report = never;
        }
      } else if (now >= next_collection) {
        set_.collect();
        next_collection = now + 1s;
      }
    }
    // This reaps it, and only then does the system add its usage to that of the children.
    const std::string ending = child_ ? child_->failure() : "";
    checked(reported ? sample() : reported);
    return ending.empty() || cut_short || stop_requested() ? "" : "'" + plan_.command.front() + "' " + ending;
  }

  counters::CounterSet& set() { return set_; }

 private:
  std::int64_t pid() const {
    return static_cast<std::int64_t>(std::min<std::uint64_t>(*plan_.pid, INT64_MAX));
  }

  counters::Options options() const {
    if (child_) return {counters::Scope::command, child_->pid(), plan_.user_only};
    if (!plan_.pid) return {.user_only = plan_.user_only};
    process::allow_many_open_files();
    return {counters::Scope::process, pid(), plan_.user_only};
  }

  const StatPlan& plan_;
  std::unique_ptr<process::Child> child_;
  counters::CounterSet set_;
};

}  // namespace zonetrace::cli::probe
