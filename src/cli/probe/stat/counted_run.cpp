#include "cli/probe/stat/counted_run.hpp"

#include <algorithm>
#include <future>
#include <thread>
#include <utility>

#include "cli/shell/terminal.hpp"
#include "runtime/counters/platform.hpp"

namespace zonetrace::cli::probe {

CountedRun::CountedRun(const StatPlan& plan, std::unique_ptr<process::Child> child, counters::CounterSet set)
    : plan_(plan), child_(std::move(child)), set_(std::move(set)) {}

Result<CountedRun> CountedRun::prepare(const StatPlan& plan) {
  counters::Options options{.user_only = plan.user_only};
  std::unique_ptr<process::Child> child;
  if (!plan.command.empty()) {
    auto prepared = process::Child::create(plan.command);
    if (!prepared) return prepared.error();
    child = *std::move(prepared);
    options = {counters::Scope::command, child->pid(), plan.user_only};
  } else if (plan.pid) {
    process::allow_many_open_files();
    options = {counters::Scope::process, *plan.pid, plan.user_only};
  }
  auto set = counters::CounterSet::open(plan.names, options);
  if (!set) return set.error();
  return CountedRun(plan, std::move(child), *std::move(set));
}

Result<void> CountedRun::start() {
  const std::error_code error = child_ ? child_->start() : std::error_code();
  if (error) return Error{"cannot run '" + plan_.command.front() + "': " + error.message()};
  return {};
}

Result<void> CountedRun::follow(const Report& report) {
  using namespace std::chrono_literals;
  using Steady = std::chrono::steady_clock;
  constexpr Steady::time_point never = Steady::time_point::max();

  const Steady::time_point started = Steady::now();
  std::future<void> child_end;
  if (child_) child_end = std::async(std::launch::async, [this] { child_->await_end(); });
  const auto ends_by = [&](Steady::time_point time) {
    if (child_) return child_end.wait_until(time) == std::future_status::ready;
    std::this_thread::sleep_until(time);
    return plan_.pid && !counters::platform::process_exists(*plan_.pid);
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
  if (const std::string ending = child_ ? child_->failure() : "";
      !ending.empty() && !cut_short && !stop_requested())
    failure_ = "'" + plan_.command.front() + "' " + ending;
  return reported ? sample() : reported;
}

}  // namespace zonetrace::cli::probe
