#include "cli/shell/terminal.hpp"

#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>

// This needs windows.h before it.
#include <shellapi.h>

namespace zonetrace::cli {
namespace {

std::atomic<bool> stop_signalled = false;

BOOL WINAPI on_console_event(DWORD event) {
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) return FALSE;
  stop_signalled = true;
  return TRUE;
}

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

TerminalSize terminal_size(std::FILE* stream) {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!GetConsoleScreenBufferInfo(handle_of(stream), &screen)) return {};
  const SMALL_RECT& window = screen.srWindow;
  return {static_cast<std::size_t>(window.Right + 1 - window.Left),
          static_cast<std::size_t>(window.Bottom + 1 - window.Top)};
}

std::vector<std::string> utf8_arguments(int argc, char** argv) {
  int count = 0;
  wchar_t** wide = CommandLineToArgvW(GetCommandLineW(), &count);
  if (wide == nullptr) return {argv, argv + argc};
  std::vector<std::string> arguments;
  for (int i = 0; i < count; ++i) {
    const std::u8string letters = std::filesystem::path(wide[i]).u8string();
    arguments.emplace_back(letters.begin(), letters.end());
  }
  LocalFree(wide);
  return arguments;
}

void catch_stop_requests() { SetConsoleCtrlHandler(on_console_event, TRUE); }

bool stop_requested() { return stop_signalled; }

}  // namespace zonetrace::cli
