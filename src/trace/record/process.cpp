#include "trace/record/process.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cerrno>
#include <cstring>
#include <thread>

#include "trace/model/failure.hpp"
#include "trace/record/family.hpp"

namespace zonetrace::record {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

volatile std::sig_atomic_t stop_signals = 0;

}  // namespace

StopSignals::StopSignals() {
  stop_signals = 0;
  // Handlers, unlike SIG_IGN, are not passed on to a command. An ignored SIGCHLD would lose its status.
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM, SIGXCPU,
                           SIGPIPE, SIGXFSZ, SIGCHLD}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    // What is ignored on purpose, as under nohup, stays so. A shell ignores SIGINT in any background job.
    const bool always_taken = number == SIGINT || number == SIGQUIT || number == SIGTERM || number == SIGCHLD;
    if (action.sa_handler == SIG_IGN && !always_taken) continue;
    replaced_.emplace_back(number, action);
    action.sa_flags = SA_RESTART;
    action.sa_handler = [](int caught) {
      if (caught != SIGPIPE && caught != SIGXFSZ && caught != SIGCHLD) stop_signals = stop_signals + 1;
    };
    sigaction(number, &action, nullptr);
  }
}

StopSignals::~StopSignals() {
  for (const auto& [number, action] : replaced_) sigaction(number, &action, nullptr);
}

int StopSignals::count() { return stop_signals; }

Pipe::Pipe() {
  int ends[2];
  if (pipe(ends) != 0) throw trace::Failure(fmt::format("cannot make a pipe: {}", std::strerror(errno)));
  read_end = Descriptor(ends[0]);
  write_end = Descriptor(ends[1]);
}

Child::Child(const std::vector<std::string>& command, const std::function<void()>& prepare)
    : name_(command.front()) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);

  pid_ = fork();
  if (pid_ < 0) throw trace::Failure(fmt::format("cannot start {}: {}", name_, std::strerror(errno)));
  if (pid_ > 0) {
    errors_.write_end = {};
    return;
  }
  std::signal(SIGTERM, SIG_DFL);
  gate_.write_end = {};
  dup2(STDERR_FILENO, STDOUT_FILENO);
  prepare();
  if (char go = 0; read(gate_.read_end.number(), &go, 1) == 1) {
    execvp(words.front(), words.data());
    const int error = errno;
    [[maybe_unused]] const auto sent = write(errors_.write_end.number(), &error, sizeof error);
  }
  _exit(127);
}

void Child::start() {
  if (write(gate_.write_end.number(), "!", 1) != 1 ||
      read(errors_.read_end.number(), &start_error_, sizeof start_error_) < 0) {
    start_error_ = errno;
  }
}

bool Child::running() {
  if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) != 0) status_ = status;
  return !status_;
}

bool Child::ends_within(std::chrono::milliseconds time) {
  for (const auto end = Clock::now() + time; running() && Clock::now() < end;)
    std::this_thread::sleep_for(2ms);
  return !running();
}

void Child::stop() {
  if (!running()) return;
  end_with_descendants({pid_}, [this](pid_t pid) { return pid == pid_ ? running() : is_alive(pid); });
}

std::string Child::failure() const {
  if (start_error_ != 0) return fmt::format("cannot start {}: {}", name_, std::strerror(start_error_));
  const int status = status_.value_or(0);
  if (status == 0) return {};
  if (WIFEXITED(status)) return fmt::format("{} exited with status {}", name_, WEXITSTATUS(status));
  return fmt::format("{} was ended by signal {} ({})", name_, WTERMSIG(status), strsignal(WTERMSIG(status)));
}

Successor::Successor(const std::function<void()>& work) {
  Pipe ready;
  pid_ = fork();
  if (pid_ < 0) throw trace::Failure(fmt::format("cannot start a process: {}", std::strerror(errno)));
  // It leaves the reach of what is sent to the whole job, and the recording waits for that.
  if (pid_ == 0) setsid();
  ready.write_end = {};
  if (char none = 0; pid_ > 0) {
    [[maybe_unused]] const auto ended = read(ready.read_end.number(), &none, 1);
    return;
  }
  lifeline_.write_end = {};
  if (char dismissal = 0; read(lifeline_.read_end.number(), &dismissal, 1) == 0) work();
  _exit(0);
}

Successor::~Successor() {
  if (write(lifeline_.write_end.number(), "!", 1) == 1) waitpid(pid_, nullptr, 0);
}

}  // namespace zonetrace::record
