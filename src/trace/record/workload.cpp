#include "trace/record/workload.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "runtime/text/quantities.hpp"

namespace zonetrace::record {

using namespace std::chrono_literals;

Workload::Workload(const Request& request, const std::function<void()>& prepare) : request_(request) {
  if (request.command.empty()) return;
  for (const ProcessInfo& each : descendants()) excluded_.push_back(each.pid);
  adopt_orphans(true);
  command_ = create_child(request.command, prepare);
}

Workload::~Workload() {
  if (command_ && command_->running()) {
    // Ctrl-C reached them too, and they may be saving their work.
    const auto end = Clock::now() + 1s;
    while (stop_signal_count() > 0 && Clock::now() < end && (command_->running() || !descendants().empty()))
      std::this_thread::sleep_for(10ms);
    std::vector<pid_t> left;
    for (const ProcessInfo& each : descendants()) left.push_back(each.pid);
    end_with_descendants(*command_, left);
  }
  adopt_orphans(false);
}

bool Workload::collect_orphans() {
  for (bool any = false;; any = true) {
    siginfo_t ended{};
    if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == 0) return any;
    // The command collects its own status.
    if (ended.si_pid == command_->pid()) {
      command_->running();
    } else if (ended.si_code == CLD_EXITED && (ended.si_status == 126 || ended.si_status == 127)) {
      // A shell's words for a program that it cannot run or find.
      launch_failed_ = true;
    }
    waitpid(ended.si_pid, nullptr, WNOHANG);
  }
}

bool Workload::has_ended() {
  if (!command_) return false;
  const bool changed = collect_orphans();
  // To read all of /proc takes time from what is being recorded.
  if (command_->running() || (!changed && Clock::now() < next_look_)) return false;
  next_look_ = Clock::now() + 500ms;
  std::vector<ProcessInfo> left = descendants();
  // One may have forked and ended while /proc was read.
  while (left.empty() && collect_orphans()) left = descendants();
  if (left.empty()) return true;

  if (!std::exchange(follows_orphans_, true)) {
    last_work_ = Clock::now();
    request_.tell("note",
                  fmt::format("{} has ended; recording what it left running, such as {} ({}); Ctrl-C stops",
                              request_.command.front(), left.front().name, left.front().pid));
  }
  std::int64_t ticks = 0;
  for (const ProcessInfo& each : left) ticks += each.cpu_ticks;
  // Even an idle Java daemon uses a few hundredths of a second.
  constexpr std::int64_t least_work = 5;
  if (changed || std::abs(ticks - cpu_ticks_) >= least_work) {
    last_work_ = Clock::now();
    cpu_ticks_ = ticks;
  }
  // A daemon that a build started would keep the recording going for ever.
  if (request_.duration || Clock::now() - last_work_ < 10s) return false;
  request_.tell("note",
                fmt::format("{} ({}) has been idle for 10 s, and is left running; --duration records on",
                            left.front().name, left.front().pid));
  return true;
}

Outcome Workload::run(const std::function<bool()>& poll) {
  if (stop_signal_count() != 0) return {.started = false};
  if (request_.duration) {
    request_.tell("note", "recording for " + text::format_duration(request_.duration->count()) +
                              "; Ctrl-C stops sooner");
  } else if (!command_) {
    request_.tell("note", "recording; Ctrl-C stops");
  }
  const auto start = Clock::now();
  const auto limit = request_.duration.value_or(std::chrono::nanoseconds::max());
  // The counters' interval is a whole number of naps.
  const auto nap = request_.counters.empty()
                       ? 20ms
                       : request_.counter_interval / ((request_.counter_interval - 1ns) / 20ms + 1);
  const auto time_left = [&] { return limit - (Clock::now() - start); };
  if (const std::error_code error = command_ ? command_->start() : std::error_code())
    return {.command_failure = "cannot start " + request_.command.front() + ": " + error.message(),
            .started = false};
  while (stop_signal_count() == 0 && time_left() > 0ns) {
    if (has_ended()) break;
    if (!poll()) std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(nap, time_left()));
  }
  Outcome outcome{.length = Clock::now() - start};
  if (const std::string failure = command_ ? command_->failure() : "";
      !failure.empty() && stop_signal_count() == 0)
    outcome.command_failure = request_.command.front() + " " + failure;
  if (launch_failed_ && outcome.command_failure.empty() && outcome.length < 1s)
    outcome.command_failure = "what " + request_.command.front() + " was to start could not be run";
  return outcome;
}

}  // namespace zonetrace::record
