#include "cli/shell/terminal.hpp"

#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <cstdlib>

namespace zonetrace::cli {
namespace {

HANDLE handle_of(std::FILE* stream) {
  return _fileno(stream) == 2 ? GetStdHandle(STD_ERROR_HANDLE) : GetStdHandle(STD_OUTPUT_HANDLE);
}

}  // namespace

void prepare_terminal() {
  // The code page belongs to the console, which outlives this program.
  static const UINT code_page = GetConsoleOutputCP();
  if (SetConsoleOutputCP(CP_UTF8)) std::atexit([] { SetConsoleOutputCP(code_page); });
  if (_isatty(_fileno(stdin)) == 0) _setmode(_fileno(stdin), _O_BINARY);
  for (std::FILE* stream : {stdout, stderr}) {
    DWORD mode = 0;
    if (GetConsoleMode(handle_of(stream), &mode)) {
      SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    } else {
      // A pipe gets the same bytes as -o would write, and as on Linux.
      _setmode(_fileno(stream), _O_BINARY);
    }
  }
}

// A console from before Windows 10 would print escapes as text, so it counts as none.
bool is_terminal(std::FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) && (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

std::size_t terminal_width(std::FILE* stream) {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!GetConsoleScreenBufferInfo(handle_of(stream), &screen)) return 0;
  return static_cast<std::size_t>(screen.srWindow.Right) + 1 - static_cast<std::size_t>(screen.srWindow.Left);
}

}  // namespace zonetrace::cli
