#include "runtime/cpu/activity/linux.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {
namespace {

struct TaskStat {
  TaskTimes times;
  /// Only its exit status is left.
  bool finished = false;
};

std::optional<TaskStat> parse_task_stat(std::string_view text, std::chrono::nanoseconds tick) {
  const std::size_t open = text.find('(');
  const std::size_t close = text.rfind(')');
  if (close == std::string_view::npos || open > close) return std::nullopt;

  enum Field { state = 3, utime = 14, stime = 15, num_threads = 20, starttime = 22, processor = 39 };
  const auto fields = stat_fields(text);

  const std::int64_t most_ticks = INT64_MAX / 2 / tick.count();
  const auto id = parse_integer(trim(text.substr(0, open)), 0, INT64_MAX);
  const auto user = parse_integer(fields[utime], 0, most_ticks);
  const auto kernel = parse_integer(fields[stime], 0, most_ticks);
  const auto started = parse_unsigned(fields[starttime]);
  if (!id || !user || !kernel || !started) return std::nullopt;
  return TaskStat{{*id, *started, std::string(text.substr(open + 1, close - open - 1)), *user * tick,
                   *kernel * tick, parse_cpu_number(fields[processor])},
                  fields[state] == "Z" && fields[num_threads] == "1"};
}

class ProcfsReader final : public ProcessReader {
 public:
  ProcfsReader(std::unique_ptr<Source> source, std::optional<std::int64_t> pid, std::chrono::nanoseconds tick)
      : source_(std::move(source)),
        pid_(pid),
        folder_("proc/" + (pid ? std::to_string(*pid) : "self") + "/"),
        tick_(tick) {}

  std::chrono::nanoseconds tick() const override { return tick_; }

  Result<ProcessTimes> read() override {
    const FileContent content = source_->read(folder_ + "stat");
    if (pid_ && (content.missing() || content.error == ESRCH)) return process_is_gone(*pid_);
    if (!content) return Error{describe_failure(folder_ + "stat", content.error)};
    auto process = parse_task_stat(content.bytes, tick_);
    if (!process) return Error{"/" + folder_ + "stat makes no sense"};
    if (process->finished) return process_is_gone(process->times.id);

    ProcessTimes times{.process = std::move(process->times)};
    for (const std::string& tid : source_->list(folder_ + "task")) {
      // A thread may end between the listing and the read.
      const FileContent stat = source_->read(folder_ + "task/" + tid + "/stat");
      if (auto thread = stat ? parse_task_stat(stat.bytes, tick_) : std::nullopt) {
        times.threads.push_back(std::move(thread->times));
      }
    }
    if (times.threads.empty()) times.gaps.push_back({"threads", "/" + folder_ + "task cannot be read"});
    return times;
  }

 private:
  std::unique_ptr<Source> source_;
  std::optional<std::int64_t> pid_;
  std::string folder_;
  std::chrono::nanoseconds tick_;
};

}  // namespace

std::array<std::string_view, 40> stat_fields(std::string_view text) {
  // The name may itself hold spaces, brackets and line ends.
  text.remove_prefix(text.rfind(')') + 1);
  std::array<std::string_view, 40> fields;
  for (std::size_t i = 3; i < fields.size(); ++i) fields[i] = take_word(text);
  return fields;
}

std::unique_ptr<ProcessReader> make_procfs_reader(std::unique_ptr<Source> source,
                                                  std::optional<std::int64_t> pid,
                                                  std::chrono::nanoseconds tick) {
  return std::make_unique<ProcfsReader>(std::move(source), pid, tick);
}

}  // namespace zonetrace::cpu
