#include "cli/shell/terminal.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <initializer_list>

namespace zonetrace::cli {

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

std::size_t terminal_width(std::FILE* stream) {
  winsize size{};
  return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

}  // namespace zonetrace::cli
