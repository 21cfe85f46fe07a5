#include "cli/probe/child.hpp"

#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <system_error>
#include <utility>

#include "runtime/cpu/words.hpp"
#include "runtime/files/open_file.hpp"

namespace zonetrace::cli::probe {
namespace {

/// As the C runtime will take it apart again: backslashes are doubled only before a quote.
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

Error cannot_run(const std::string& name) {
  const std::string why = std::system_category().message(static_cast<int>(GetLastError()));
  return {"cannot run '" + name + "': " + std::string(cpu::trim(why))};
}

class SuspendedChild final : public Child {
 public:
  SuspendedChild(std::string name, const PROCESS_INFORMATION& process)
      : name_(std::move(name)), process_(process) {}
  ~SuspendedChild() override {
    if (!finished_) force_to_end();
    CloseHandle(process_.hThread);
    CloseHandle(process_.hProcess);
  }

  std::int64_t pid() const override { return process_.dwProcessId; }

  Result<void> start() override {
    if (ResumeThread(process_.hThread) == static_cast<DWORD>(-1)) return cannot_run(name_);
    return {};
  }

  void await_end() const override { WaitForSingleObject(process_.hProcess, INFINITE); }
  void ask_to_end() override { force_to_end(); }
  void force_to_end() override { TerminateProcess(process_.hProcess, 1); }

  std::string finish() override {
    DWORD status = 1;
    GetExitCodeProcess(process_.hProcess, &status);
    finished_ = true;
    // A crash's status is known by its hexadecimal form.
    return status == 0
               ? ""
               : "exited with status " + (status > 0xffff ? cpu::format_hex(status) : std::to_string(status));
  }

 private:
  std::string name_;
  PROCESS_INFORMATION process_;
  bool finished_ = false;
};

}  // namespace

Result<std::unique_ptr<Child>> Child::prepare(const std::vector<std::string>& command) {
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
                     &startup, &process) == 0)
    return cannot_run(command.front());
  return {std::make_unique<SuspendedChild>(command.front(), process)};
}

void allow_many_open_files() {}

}  // namespace zonetrace::cli::probe
