#include "cli/probe/child.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

namespace zonetrace::cli::probe {
namespace {

struct Pipe {
  Pipe() {
    if (pipe(ends) != 0) return;
    for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    close(ends[0]);
    close(ends[1]);
  }

  explicit operator bool() const { return ends[0] >= 0; }
  void close_writing_end() { close(std::exchange(ends[1], -1)); }
  bool send(int number) const { return write(ends[1], &number, sizeof number) > 0; }
  /// False if it was closed instead.
  bool receive(int& number) const {
    ssize_t size = 0;
    while ((size = read(ends[0], &number, sizeof number)) < 0 && errno == EINTR) continue;
    return size > 0;
  }

  int ends[2] = {-1, -1};
};

class ForkedChild final : public Child {
 public:
  ~ForkedChild() override {
    if (pid_ <= 0) return;
    kill(pid_, SIGKILL);
    reap();
  }

  Result<void> fork_for(std::vector<std::string> command) {
    name_ = command.front();
    std::vector<char*> words;
    words.reserve(command.size() + 1);
    for (std::string& word : command) words.push_back(word.data());
    words.push_back(nullptr);
    // If it were ignored, the system would throw the child's status away.
    std::signal(SIGCHLD, SIG_DFL);
    if (!go_ || !failure_ || (pid_ = fork()) < 0) return cannot_run(errno);
    if (pid_ == 0) {
      go_.close_writing_end();
      dup2(STDERR_FILENO, STDOUT_FILENO);
      if (int ignored = 0; go_.receive(ignored)) execvp(words[0], words.data());
      failure_.send(errno);
      _exit(127);
    }
    failure_.close_writing_end();
    return {};
  }

  std::int64_t pid() const override { return pid_; }

  Result<void> start() override {
    if (!go_.send(0)) return cannot_run(errno);
    if (int error = 0; failure_.receive(error)) return cannot_run(error);
    return {};
  }

  void await_end() const override {
    siginfo_t ignored{};
    while (waitid(P_PID, static_cast<id_t>(pid_), &ignored, WEXITED | WNOWAIT) != 0 && errno == EINTR)
      continue;
  }

  void ask_to_end() override { kill(pid_, SIGTERM); }
  void force_to_end() override { kill(pid_, SIGKILL); }

  std::string finish() override {
    const int status = reap();
    if (WIFSIGNALED(status))
      return "was ended by signal " + std::to_string(WTERMSIG(status)) + " (" + strsignal(WTERMSIG(status)) +
             ")";
    return WEXITSTATUS(status) == 0 ? "" : "exited with status " + std::to_string(WEXITSTATUS(status));
  }

 private:
  int reap() {
    int status = 0;
    while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) continue;
    pid_ = -1;
    return status;
  }

  Error cannot_run(int error) const { return {"cannot run '" + name_ + "': " + std::strerror(error)}; }

  Pipe go_, failure_;
  std::string name_;
  pid_t pid_ = -1;
};

}  // namespace

Result<std::unique_ptr<Child>> Child::prepare(const std::vector<std::string>& command) {
  auto child = std::make_unique<ForkedChild>();
  if (const auto forked = child->fork_for(command); !forked) return forked.error();
  return {std::move(child)};
}

void allow_many_open_files() {
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

}  // namespace zonetrace::cli::probe
