#include "cli/shell/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

namespace zonetrace::cli {

// A reader that has seen enough, such as `head`, is no failure: it must not fail a `pipefail` script.
void prepare_terminal() {
  std::signal(SIGPIPE, [](int) { std::_Exit(0); });
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

std::size_t terminal_width(std::FILE* stream) {
  winsize size{};
  return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

}  // namespace zonetrace::cli
