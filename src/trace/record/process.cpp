#include "trace/record/process.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <thread>

#include "runtime/cpu/source/source.hpp"
#include "runtime/text/quantities.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::record {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

volatile std::sig_atomic_t stop_signals = 0;

/// Nothing for a process that has ended, even if nobody has collected its status yet.
std::optional<pid_t> parent_of(pid_t pid) {
  std::string stat;
  if (!std::getline(std::ifstream(fmt::format("/proc/{}/stat", pid)), stat, '\0')) return std::nullopt;
  std::string_view fields = std::string_view(stat).substr(stat.rfind(')') + 1);
  const bool zombie = trace::take_word(fields) == "Z";
  const auto parent = trace::to_integer<pid_t>(trace::take_word(fields));
  for (int field = 5; field < 20; ++field) trace::take_word(fields);
  // Field 20 counts the threads, which may outlive the first one.
  return zombie && trace::take_word(fields) == "1" ? std::nullopt : parent;
}

/// `family` and all that descend from it; `family` alone where there is no /proc.
std::vector<pid_t> with_descendants(std::vector<pid_t> family) {
  // A /proc from another pid namespace gives ids that mean other processes here.
  std::error_code ignored;
  if (std::filesystem::read_symlink("/proc/self", ignored) != std::to_string(getpid())) return family;
  std::multimap<pid_t, pid_t> children;
  for (const std::string& name : cpu::list_folder("/proc")) {
    const auto pid = trace::to_integer<pid_t>(name);
    if (const auto parent = pid ? parent_of(*pid) : std::nullopt) children.emplace(*parent, *pid);
  }
  for (std::size_t i = 0; i < family.size(); ++i) {
    while (const auto child = children.extract(family[i])) family.push_back(child.mapped());
  }
  return family;
}

}  // namespace

StopSignals::StopSignals() {
  stop_signals = 0;
  // Handlers, unlike SIG_IGN, are not passed on to a command. An ignored SIGCHLD would lose its status.
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ, SIGCHLD}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // nohup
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
  // Kept from one signal to the next: a child that outlives its parent can no longer be found through it.
  std::vector<pid_t> left{pid_};
  const auto has_ended = [this](pid_t pid) { return pid == pid_ ? !running() : !parent_of(pid); };
  for (const int number : {SIGTERM, SIGKILL}) {
    left = with_descendants(std::move(left));
    for (const pid_t pid : left) kill(pid, number);
    for (const auto end = Clock::now() + 2s; Clock::now() < end;) {
      std::this_thread::sleep_for(2ms);
      std::erase_if(left, has_ended);
      if (left.empty()) return;
    }
  }
}

std::string Child::failure() const {
  if (start_error_ != 0) return fmt::format("cannot start {}: {}", name_, std::strerror(start_error_));
  const int status = status_.value_or(0);
  if (status == 0) return {};
  if (WIFEXITED(status)) return fmt::format("{} exited with status {}", name_, WEXITSTATUS(status));
  return fmt::format("{} was ended by signal {} ({})", name_, WTERMSIG(status), strsignal(WTERMSIG(status)));
}

Outcome run_until_done(const Request& request, std::optional<Child>& command,
                       const std::function<bool()>& poll) {
  if (request.duration) {
    request.tell("note", "recording for " + text::format_duration(request.duration->count()) +
                             "; Ctrl-C stops sooner");
  } else if (!command) {
    request.tell("note", "recording; Ctrl-C stops");
  }
  const auto start = Clock::now();
  const auto limit = request.duration.value_or(std::chrono::nanoseconds::max());
  const auto time_left = [&] { return limit - (Clock::now() - start); };
  if (command && StopSignals::count() == 0) command->start();
  while (StopSignals::count() == 0 && time_left() > 0ns && (!command || command->running())) {
    if (!poll()) std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(20ms, time_left()));
  }
  Outcome outcome{.length = Clock::now() - start};
  if (command && StopSignals::count() == 0) outcome.command_failure = command->failure();
  outcome.worth_saving = !command || command->start_error() == 0;
  return outcome;
}

}  // namespace zonetrace::record
