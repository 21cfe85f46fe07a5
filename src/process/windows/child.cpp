#include "process/child.hpp"

#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include "runtime/cpu/words.hpp"
#include "runtime/files/open_file.hpp"

namespace zonetrace::process {
namespace {

/// As the C runtime will take it apart again: backslashes are doubled only before a quote (Microsoft,
/// "Parsing C command-line arguments").
std::string quoted_word(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n\v\"") == std::string::npos) return word;
  std::string quoted = "\"";
  std::size_t backslashes = 0;
  for (const char c : word) {
    if (c == '"') quoted.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    quoted += c;
  }
  return quoted.append(backslashes, '\\') + '"';
}

std::error_code last_error() { return {static_cast<int>(GetLastError()), std::system_category()}; }

class SuspendedChild final : public Child {
 public:
  explicit SuspendedChild(const PROCESS_INFORMATION& process) : process_(process) {}
  ~SuspendedChild() override {
    if (running()) force_to_end();
    CloseHandle(process_.hThread);
    CloseHandle(process_.hProcess);
  }

  int pid() const override { return static_cast<int>(process_.dwProcessId); }

  std::error_code start() override {
    return ResumeThread(process_.hThread) == static_cast<DWORD>(-1) ? last_error() : std::error_code();
  }

  bool running() override { return WaitForSingleObject(process_.hProcess, 0) == WAIT_TIMEOUT; }
  void await_end() const override { WaitForSingleObject(process_.hProcess, INFINITE); }
  void ask_to_end() override { force_to_end(); }
  void force_to_end() override { TerminateProcess(process_.hProcess, 1); }

  std::string failure() override {
    DWORD status = 1;
    if (running() || (GetExitCodeProcess(process_.hProcess, &status) != 0 && status == 0)) return "";
    // A crash's status is known by its hexadecimal form.
    return "exited with status " + (status > 0xffff ? cpu::format_hex(status) : std::to_string(status));
  }

 private:
  PROCESS_INFORMATION process_;
};

}  // namespace

Result<std::unique_ptr<Child>> Child::create(const std::vector<std::string>& command,
                                             const std::function<void()>& /*prepare*/) {
  std::string line;
  for (const std::string& word : command) line.append(line.empty() ? "" : " ").append(quoted_word(word));
  std::wstring wide_line = files::utf8_path(line).wstring();
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  startup.dwFlags = STARTF_USESTDHANDLES;
  startup.hStdInput = GetStdHandle(STD_INPUT_HANDLE);
  startup.hStdOutput = startup.hStdError = GetStdHandle(STD_ERROR_HANDLE);
  PROCESS_INFORMATION process{};
  if (CreateProcessW(nullptr, wide_line.data(), nullptr, nullptr, TRUE, CREATE_SUSPENDED, nullptr, nullptr,
                     &startup, &process) == 0) {
    const std::string why = last_error().message();
    return Error{"cannot run '" + command.front() + "': " + std::string(cpu::trim(why))};
  }
  return {std::make_unique<SuspendedChild>(process)};
}

void allow_many_open_files() {}

}  // namespace zonetrace::process
