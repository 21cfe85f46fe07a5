#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "runtime/cpu/platform.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"
#include "trace/record/clock_watch.hpp"
#include "trace/record/counter_lines.hpp"
#include "trace/record/instance.hpp"
#include "trace/record/presets.hpp"
#include "trace/record/recording_annotations.hpp"
#include "trace/record/text_copier.hpp"
#include "trace/record/workload.hpp"

namespace zonetrace::record {
namespace {

void configure(const Instance& instance, const Request& request) {
  // A new instance inherits the options of the top-level one, which anybody may have changed
  // (kernel/trace/trace.c, trace_array_create).
  for (const std::string option :
       {"context-info", "irq-info", "markers", "overwrite", "record-cmd", "record-tgid"})
    instance.try_set("options/" + option, "1");
  for (const std::string option : {"bin", "fields", "hex", "latency-format", "printk-msg-only", "raw",
                                   "stacktrace", "sym-addr", "sym-offset", "userstacktrace"})
    instance.try_set("options/" + option, "0");
  instance.set("trace_clock", "mono");
  const std::int64_t cpus = std::max(std::thread::hardware_concurrency(), 1U);
  const std::int64_t kb = request.buffer_kb.value_or(std::clamp<std::int64_t>(131072 / cpus, 1024, 8192));
  if (!instance.try_set("buffer_size_kb", std::to_string(kb)))
    throw trace::Failure(
        fmt::format("the kernel has no room for {} KB on each CPU; try a smaller --buffer", kb));
}

/// The filter takes the kernel's own ids, which are not those seen in a container or under WSL.
/// So the command's process writes a marker before it starts, and the kernel's line for that names it.
std::string kernel_id_of(Child& command, Instance& instance) {
  std::string room(4096, '\0');
  for (bool alive = true; alive;) {
    alive = !ends_within(command, std::chrono::milliseconds(1));
    std::string_view line = instance.take_text(room);
    if (line.empty()) continue;
    line = line.substr(0, line.rfind('['));
    line = line.substr(0, line.rfind('('));
    const std::string_view id = trace::trim(line.substr(line.rfind('-') + 1));
    if (trace::all_digits(id)) return std::string(id);
    break;
  }
  throw trace::Failure("cannot follow the command: the kernel took no marker from it; try --system");
}

void enable_events(const Instance& instance, const Request& request) {
  const auto enable = [&](std::string_view events) {
    bool any = false;
    while (!events.empty())
      any |= instance.try_set(fmt::format("events/{}/enable", trace::take_word(events)), "1");
    return any;
  };
  instance.set("events/sched/sched_switch/enable", "1");
  enable(basic_preset.events);
  for (const Preset& preset : extra_presets) {
    if (request.has_preset(preset.name) && !enable(preset.events))
      request.tell("warning", fmt::format("this kernel has no event of the preset {}", preset.name));
  }
  for (std::string event : request.events) {
    std::ranges::replace(event, '/', ':');
    // set_event takes NAME, GROUP, GROUP:NAME and GROUP:*, and would read a space or "!" as more than a name.
    if (event.find_first_of("! \t\n") == trace::npos && event.find_first_not_of(":*") != trace::npos &&
        instance.try_set("set_event", event + "\n"))
      continue;
    throw trace::Failure(
        "this kernel has no event '" + event + "'; /sys/kernel/tracing/available_events lists them",
        ErrorKind::bad_argument);
  }
}

std::string describe_machine(const Request& request, bool follows_command) {
  utsname system{};
  uname(&system);
  return recording_annotations(request, follows_command ? "command" : "system",
                               {{"kernel", system.release}, {"clock", "mono"}},
                               *cpu::platform::live_source());
}

/// Samples the request's counters, if it has any, into the file.
class CounterPoller {
 public:
  CounterPoller(const Request& request, const Child* command, TextCopier& copier)
      : request_(request), copier_(copier) {
    if (request.open_counters)
      sampler_ = request.open_counters(command != nullptr ? std::optional(command->pid()) : std::nullopt);
  }

  void poll() {
    if (!sampler_) return;
    const Clock::time_point now = Clock::now();
    if (now >= due_) {
      copier_.insert(sampler_->sample());
      // After a suspension, it does not hurry to catch up.
      due_ = (now < due_ + request_.counter_interval ? due_ : now) + request_.counter_interval;
      read_at_ = now;
    } else if (now - read_at_ >= std::chrono::seconds(1)) {
      sampler_->keep_up();
      read_at_ = now;
    }
  }

  void finish() {
    if (!sampler_) return;
    copier_.insert(sampler_->sample());
    const std::string last = sampler_->finish();
    copier_.insert(last);
    warn_of_missing_counters(last, request_);
  }

 private:
  using Clock = std::chrono::steady_clock;

  const Request& request_;
  TextCopier& copier_;
  std::optional<CounterSampler> sampler_;
  Clock::time_point read_at_ = Clock::now();
  Clock::time_point due_ = read_at_ + request_.counter_interval;
};

}  // namespace

Outcome record_this_machine(const Request& request) {
  count_stop_signals();
  TraceFile file(request);
  Instance instance(request);
  configure(instance, request);
  instance.set("tracing_on", "1");

  const bool follows_command = !request.system && !request.command.empty();
  file.begin(TraceFile::Kind::text, "# tracer: nop\n", describe_machine(request, follows_command));
  TextCopier copier(instance, file);
  // The kernel lets trace_pipe be opened only once (kernel/trace/trace.c, tracing_open_pipe), so it must be
  // open before the watchdog is forked.
  copier.copy_some();
  const Watchdog watchdog([&] {
    (void)trace::without_throwing<void>([&] {
      copier.take_over();
      return Result<void>();
    });
    file.leave();
    instance.remove();
  });

  Workload workload(request, [&] {
    setenv("ZONETRACE_MARKERS", instance.path_of("trace_marker").c_str(), 1);
    if (follows_command && !instance.try_set("trace_marker", "started")) _exit(1);
  });
  // The filter comes before any event, so that nothing else is ever recorded.
  if (follows_command) {
    instance.set("set_event_pid", kernel_id_of(*workload.command(), instance));
    instance.set("options/event-fork", "1");
  }
  instance.set("tracing_on", "0");
  enable_events(instance, request);

  ClockWatch clocks("/");
  const auto mark_clocks = [&] {
    for (const std::string& marker : clocks.changes()) instance.try_set("trace_marker", marker);
  };
  CounterPoller counters(request, workload.command(), copier);
  instance.set("tracing_on", "1");
  mark_clocks();
  Outcome outcome = workload.run([&] {
    mark_clocks();
    counters.poll();
    return copier.copy_some();
  });
  if (!outcome.started) {
    file.discard();
    return outcome;
  }
  copier.copy_rest();
  counters.finish();
  if (!file.has_events()) throw trace::Failure("the kernel recorded no events; record for longer");
  file.mark_whole();
  outcome.lost_events = instance.lost_events();
  file.save(outcome);
  return outcome;
}

}  // namespace zonetrace::record
