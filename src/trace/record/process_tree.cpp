#include "trace/record/process_tree.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <thread>

#include "runtime/cpu/source/source.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::record {
namespace {

/// Nothing for a process that has ended, even if nobody has collected its status yet.
std::optional<ProcessInfo> living_process(pid_t pid) {
  std::string stat;
  if (!std::getline(std::ifstream(fmt::format("/proc/{}/stat", pid)), stat, '\0')) return std::nullopt;
  const std::size_t name_start = stat.find('(') + 1;
  const std::size_t name_end = stat.rfind(')');
  // By their numbers in proc(5).
  std::string_view fields[21];
  std::string_view rest = std::string_view(stat).substr(name_end + 1);
  for (std::size_t field = 3; field < std::size(fields); ++field) fields[field] = trace::take_word(rest);
  // Field 20 counts the threads, which may outlive the first one.
  if (fields[3] == "Z" && fields[20] == "1") return std::nullopt;
  ProcessInfo process{pid, trace::to_integer<pid_t>(fields[4]).value_or(0),
                      stat.substr(name_start, name_end - name_start)};
  for (std::size_t field = 14; field <= 17; ++field)
    process.cpu_ticks += trace::to_integer<std::int64_t>(fields[field]).value_or(0);
  return process;
}

}  // namespace

std::vector<ProcessInfo> descendants_of(std::vector<pid_t> ancestors, const std::vector<pid_t>& excluded) {
  // A /proc from another pid namespace gives ids that mean other processes here.
  std::error_code ignored;
  if (std::filesystem::read_symlink("/proc/self", ignored) != std::to_string(getpid())) return {};
  std::multimap<pid_t, ProcessInfo> children;
  for (const std::string& name : cpu::list_folder("/proc")) {
    const auto pid = trace::to_integer<pid_t>(name);
    if (!pid || std::ranges::count(excluded, *pid) != 0 || std::ranges::count(ancestors, *pid) != 0) continue;
    if (const auto process = living_process(*pid)) children.emplace(process->parent, *process);
  }
  std::vector<ProcessInfo> found;
  for (std::size_t i = 0; i < ancestors.size(); ++i) {
    while (auto child = children.extract(ancestors[i]))
      ancestors.push_back(found.emplace_back(std::move(child.mapped())).pid);
  }
  return found;
}

void end_with_descendants(process::Child& child, std::vector<pid_t> others) {
  std::vector<pid_t> processes = std::move(others);
  std::erase(processes, child.pid());
  if (child.running()) processes.push_back(child.pid());
  if (processes.empty()) return;
  using Clock = std::chrono::steady_clock;
  // Kept from one signal to the next: a child that outlives its parent can no longer be found through it.
  for (const int number : {SIGTERM, SIGKILL}) {
    for (const ProcessInfo& each : descendants_of(processes)) processes.push_back(each.pid);
    for (const pid_t pid : processes) kill(pid, number);
    for (const auto end = Clock::now() + std::chrono::seconds(2); Clock::now() < end;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      std::erase_if(processes,
                    [&](pid_t pid) { return pid == child.pid() ? !child.running() : !living_process(pid); });
      if (processes.empty()) return;
    }
  }
}

}  // namespace zonetrace::record
