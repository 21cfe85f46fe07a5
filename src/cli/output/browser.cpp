#include "cli/output/browser.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <thread>

extern char** environ;  // NOLINT(readability-redundant-declaration): only some systems declare it.

namespace zonetrace::cli {
namespace {

/// An opener that hands the file on ends at once, and a browser goes on running; both count.
bool starts_well(std::string program, std::string path) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  // A browser outlives this program, and must not hold its pipes or write over the prompt.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
  char* arguments[] = {program.data(), path.data(), nullptr};
  pid_t child = 0;
  const int error = posix_spawnp(&child, program.c_str(), &files, nullptr, arguments, environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) return false;

  constexpr std::chrono::milliseconds patience(1500), pause(10);
  for (std::chrono::milliseconds waited{}; waited < patience; waited += pause) {
    if (int status = 0; waitpid(child, &status, WNOHANG) == child) return status == 0;
    std::this_thread::sleep_for(pause);
  }
  return true;
}

}  // namespace

bool open_in_browser(const std::string& path) {
  const char* chosen = std::getenv("BROWSER");
  if (chosen != nullptr && *chosen != '\0' && starts_well(chosen, path)) return true;
  // For WSL, other Linux desktops and macOS.
  return starts_well("wslview", path) || starts_well("xdg-open", path) || starts_well("open", path);
}

}  // namespace zonetrace::cli
