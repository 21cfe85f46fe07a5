#include "trace/record/process.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <thread>

#include "trace/model/failure.hpp"

namespace zonetrace::record {
namespace {

volatile std::sig_atomic_t stop_signals = 0;

}  // namespace

void count_stop_signals() {
  // Handlers, unlike SIG_IGN, are not passed on to a command.
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM, SIGXCPU}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    // What is ignored on purpose, as under nohup, stays so. A shell ignores SIGINT in any background job.
    const bool always_taken = number == SIGINT || number == SIGQUIT || number == SIGTERM;
    if (action.sa_handler == SIG_IGN && !always_taken) continue;
    action.sa_flags = SA_RESTART;
    action.sa_handler = [](int) { stop_signals = stop_signals + 1; };
    sigaction(number, &action, nullptr);
  }
}

int stop_signal_count() { return stop_signals; }

std::unique_ptr<Child> create_child(const std::vector<std::string>& command,
                                    const std::function<void()>& prepare) {
  auto child = Child::create(command, prepare);
  if (!child) throw trace::Failure(child.error().message);
  return *std::move(child);
}

bool ends_within(Child& child, std::chrono::milliseconds time) {
  using Clock = std::chrono::steady_clock;
  for (const auto end = Clock::now() + time; child.running() && Clock::now() < end;)
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  return !child.running();
}

Watchdog::Watchdog(const std::function<void()>& work) {
  process::Pipe ready;
  pid_ = ready && all_clear_ ? fork() : -1;
  if (pid_ < 0) throw trace::Failure(fmt::format("cannot start a process: {}", std::strerror(errno)));
  // It leaves the reach of what is sent to the whole job, and the recording waits for that.
  if (pid_ == 0) setsid();
  ready.write_end = {};
  if (pid_ > 0) {
    ready.receive();
    return;
  }
  all_clear_.write_end = {};
  if (!all_clear_.receive()) work();
  _exit(0);
}

Watchdog::~Watchdog() {
  if (all_clear_.send(0)) waitpid(pid_, nullptr, 0);
}

}  // namespace zonetrace::record
