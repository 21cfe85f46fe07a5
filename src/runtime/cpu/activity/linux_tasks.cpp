#include "runtime/cpu/activity/linux.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {
namespace {

enum StatField {
  task_state = 3,
  user_ticks = 14,
  kernel_ticks = 15,
  num_threads = 20,
  start_time = 22,
  last_cpu = 39
};

std::optional<TaskTimes> parse_task_stat(std::string_view text, std::chrono::nanoseconds tick) {
  const std::size_t open = text.find('(');
  const std::size_t close = text.rfind(')');
  if (close == std::string_view::npos || open > close) return std::nullopt;

  const auto fields = stat_fields(text);
  const std::int64_t most_ticks = INT64_MAX / 2 / tick.count();
  const auto id = parse_integer(trim(text.substr(0, open)), 0, INT64_MAX);
  const auto user = parse_integer(fields[user_ticks], 0, most_ticks);
  const auto kernel = parse_integer(fields[kernel_ticks], 0, most_ticks);
  const auto started = parse_unsigned(fields[start_time]);
  if (!id || !user || !kernel || !started) return std::nullopt;
  return TaskTimes{*id,          *started,       std::string(text.substr(open + 1, close - open - 1)),
                   *user * tick, *kernel * tick, parse_cpu_number(fields[last_cpu])};
}

}  // namespace

std::array<std::string_view, 40> stat_fields(std::string_view text) {
  // The name may itself hold spaces, brackets and line ends.
  text.remove_prefix(text.rfind(')') + 1);
  std::array<std::string_view, 40> fields;
  for (std::size_t i = 3; i < fields.size(); ++i) fields[i] = take_word(text);
  return fields;
}

Result<ProcessTimes> read_procfs(Source& source, std::optional<std::int64_t> pid,
                                 std::chrono::nanoseconds tick) {
  const std::string folder = "proc/" + (pid ? std::to_string(*pid) : "self") + "/";
  const FileContent content = source.read(folder + "stat");
  if (pid && (content.missing() || content.error == ESRCH)) return process_is_gone(*pid);
  if (!content) return Error{describe_failure(folder + "stat", content.error)};
  auto process = parse_task_stat(content.bytes, tick);
  if (!process) return Error{"/" + folder + "stat makes no sense"};
  const auto fields = stat_fields(content.bytes);
  // Only its exit status is left.
  if (fields[task_state] == "Z" && fields[num_threads] == "1") return process_is_gone(process->id);

  ProcessTimes times{tick, *std::move(process)};
  const std::string tasks = folder + "task/";
  for (const std::string& tid : source.list(folder + "task")) {
    // A thread may end between the listing and the read.
    const FileContent stat = source.read(tasks + tid + "/stat");
    if (auto thread = stat ? parse_task_stat(stat.bytes, tick) : std::nullopt)
      times.threads.push_back(*std::move(thread));
  }
  if (times.threads.empty()) times.gaps.push_back({"threads", "/" + folder + "task cannot be read"});
  return times;
}

}  // namespace zonetrace::cpu
