#include "process/child.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "process/posix/descriptor.hpp"

namespace zonetrace::process {
namespace {

class ForkedChild final : public Child {
 public:
  ~ForkedChild() override {
    if (pid_ <= 0 || !running()) return;
    force_to_end();
    await_end();
    running();
  }

  /// False, with errno, on failure.
  bool fork_for(std::vector<std::string> command, const std::function<void()>& prepare) {
    std::vector<char*> words;
    words.reserve(command.size() + 1);
    for (std::string& word : command) words.push_back(word.data());
    words.push_back(nullptr);
    // If it were ignored, the system would throw the child's status away (waitpid(2), NOTES).
    std::signal(SIGCHLD, SIG_DFL);
    if (!go_ || !start_error_ || (pid_ = fork()) < 0) return false;
    if (pid_ == 0) {
      // Until exec, it has this program's handler.
      std::signal(SIGTERM, SIG_DFL);
      go_.write_end = {};
      dup2(STDERR_FILENO, STDOUT_FILENO);
      if (prepare) prepare();
      if (go_.receive()) execvp(words[0], words.data());
      start_error_.send(errno);
      _exit(127);
    }
    start_error_.write_end = {};
    return true;
  }

  int pid() const override { return pid_; }

  std::error_code start() override {
    return {go_.send(0) ? start_error_.receive().value_or(0) : errno, std::generic_category()};
  }

  bool running() override {
    if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) != 0) status_ = status;
    return !status_;
  }

  void await_end() const override {
    siginfo_t ignored{};
    while (waitid(P_PID, static_cast<id_t>(pid_), &ignored, WEXITED | WNOWAIT) != 0 && errno == EINTR)
      continue;
  }

  void ask_to_end() override { kill(pid_, SIGTERM); }
  void force_to_end() override { kill(pid_, SIGKILL); }

  std::string failure() override {
    const int status = running() ? 0 : status_.value_or(0);
    if (WIFSIGNALED(status))
      return "was ended by signal " + std::to_string(WTERMSIG(status)) + " (" + strsignal(WTERMSIG(status)) +
             ")";
    return WEXITSTATUS(status) == 0 ? "" : "exited with status " + std::to_string(WEXITSTATUS(status));
  }

 private:
  Pipe go_, start_error_;
  pid_t pid_ = -1;
  std::optional<int> status_;
};

}  // namespace

Result<std::unique_ptr<Child>> Child::create(const std::vector<std::string>& command,
                                             const std::function<void()>& prepare) {
  auto child = std::make_unique<ForkedChild>();
  if (child->fork_for(command, prepare)) return {std::move(child)};
  return Error{"cannot run '" + command.front() + "': " + std::strerror(errno)};
}

void allow_many_open_files() {
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

}  // namespace zonetrace::process
