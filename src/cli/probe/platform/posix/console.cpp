#include "cli/probe/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <initializer_list>

namespace zonetrace::cli::probe {
namespace {

volatile std::sig_atomic_t stop_signalled = 0;

}  // namespace

std::vector<std::string> utf8_arguments(int argc, char** argv) { return {argv, argv + argc}; }

std::size_t terminal_height() {
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_row : 0;
}

void catch_stop_requests() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    // nohup has asked for its signal to be ignored.
    if (number == SIGHUP && sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_IGN)
      continue;
    action.sa_handler = [](int) { stop_signalled = 1; };
    action.sa_flags = SA_RESTART;
    sigaction(number, &action, nullptr);
  }
}

bool stop_requested() { return stop_signalled != 0; }

}  // namespace zonetrace::cli::probe
