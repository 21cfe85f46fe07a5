#include "cli/probe/console.hpp"

#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <atomic>
#include <filesystem>

// This needs windows.h before it.
#include <shellapi.h>

namespace zonetrace::cli::probe {
namespace {

std::atomic<bool> stop_signalled = false;

BOOL WINAPI on_console_event(DWORD event) {
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) return FALSE;
  stop_signalled = true;
  return TRUE;
}

}  // namespace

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

std::size_t terminal_height() {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!GetConsoleScreenBufferInfo(GetStdHandle(STD_OUTPUT_HANDLE), &screen)) return 0;
  return static_cast<std::size_t>(screen.srWindow.Bottom) + 1 - static_cast<std::size_t>(screen.srWindow.Top);
}

void catch_stop_requests() { SetConsoleCtrlHandler(on_console_event, TRUE); }

bool stop_requested() { return stop_signalled; }

}  // namespace zonetrace::cli::probe
