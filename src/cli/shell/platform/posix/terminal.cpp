#include "cli/shell/terminal.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <initializer_list>

namespace zonetrace::cli {
namespace {

volatile std::sig_atomic_t stop_signalled = 0;

}  // namespace

void prepare_terminal() {
  // A closed pipe or a limit on file size then fails the write, which can be reported. Handlers, unlike
  // SIG_IGN, are not passed on to a command.
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, [](int) {});
  // The next file to be opened would take the number of a closed stream, and get its messages.
  int spare = -1;
  do {
    spare = open("/dev/null", O_RDWR);
  } while (spare >= 0 && spare <= STDERR_FILENO);
  if (spare >= 0) close(spare);
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

TerminalSize terminal_size(std::FILE* stream) {
  winsize size{};
  return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 ? TerminalSize{size.ws_col, size.ws_row}
                                                       : TerminalSize();
}

std::vector<std::string> utf8_arguments(int argc, char** argv) { return {argv, argv + argc}; }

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

}  // namespace zonetrace::cli
