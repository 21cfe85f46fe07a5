#include <algorithm>
#include <chrono>
#include <thread>

#include "cli/probe/stat/counter_log.hpp"
#include "cli/probe/views/cpu_views.hpp"
#include "cli/probe/views/gpu_watch.hpp"
#include "cli/probe/views/monitor_views.hpp"
#include "cli/probe/views/row_stream.hpp"
#include "cli/shell/command.hpp"
#include "cli/shell/terminal.hpp"
#include "process/child.hpp"
#include "runtime/counters/gpu/sources.hpp"
#include "runtime/counters/live.hpp"

namespace zonetrace::cli::probe {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// The samplers, read together on a steady beat.
class Watch {
 public:
  Watch(std::optional<std::uint64_t> pid, bool with_gpu, Clock::duration interval) : interval_(interval) {
    if (with_gpu) {
      counters::LiveSources live(nullptr);
      if (live.machine) counters::add_gpu_sources(*live.machine, live.sources);
      gpu_ = GpuWatch::open(live.sources, steady_now);
    }
    if (pid)
      process_ = checked(
          cpu::ProcessSampler::open(static_cast<std::int64_t>(std::min<std::uint64_t>(*pid, INT64_MAX))));
    usage_ = cpu::UsageSampler::open();
    started_ = due_ = Clock::now();
  }

  /// False if the user stopped it first.
  bool wait() {
    // After a suspension, it does not hurry to catch up.
    due_ = (Clock::now() < due_ + interval_ ? due_ : Clock::now()) + interval_;
    while (!stop_requested() && Clock::now() < due_) {
      if (gpu_) gpu_->keep_up();
      std::this_thread::sleep_until(std::min(due_, Clock::now() + 100ms));
    }
    return !stop_requested();
  }

  /// Empty once the process that it watches has ended.
  std::optional<Reading> read() {
    Reading reading{.ts = std::chrono::round<std::chrono::microseconds>(Clock::now() - started_).count() *
                          1000};
    if (const Result<void> sampled = usage_ ? usage_->sample() : usage_.error()) {
      reading.usage = usage_->latest();
    } else {
      reading.gaps.push_back({"usage", sampled.error().message});
    }
    if (process_) {
      auto sample = process_->sample();
      if (!sample) {
        ending_ = sample.error().message;
        return std::nullopt;
      }
      reading.process = *std::move(sample);
    }
    reading.sensors = sensors_.sample();
    reading.gaps.insert(reading.gaps.end(), reading.sensors.gaps.begin(), reading.sensors.gaps.end());
    if (gpu_) gpu_->read(reading);
    return reading;
  }

  const std::string& ending() const { return ending_; }

 private:
  cpu::SensorSampler sensors_;
  Result<cpu::UsageSampler> usage_ = Error();
  std::optional<cpu::ProcessSampler> process_;
  std::optional<GpuWatch> gpu_;
  std::string ending_;
  Clock::duration interval_;
  Clock::time_point started_;
  Clock::time_point due_;
};

Table rows_of(const Reading& reading, bool of_process, const Output& output) {
  const Table all = of_process ? thread_table(cpu::info(), reading) : usage_table(cpu::info(), reading);
  if (!output.columns.value_or("").empty()) return output.chosen_part(all);
  return output.format != "table" || output.wide ? all : for_people(all);
}

Result<void> write_rows(Watch& watch, std::optional<std::uint64_t> count, const Output& output,
                        const TextSink& sink) {
  RowStream stream(output.write_options(), sink);
  for (std::uint64_t done = 0; done != count && watch.wait(); ++done) {
    const std::optional<Reading> reading = watch.read();
    if (!reading) break;
    if (done == 0) {
      for (const cpu::Gap& gap : reading->process ? reading->process->gaps : reading->gaps) {
        print_message("note", gap.fact + ": " + gap.reason);
      }
    }
    if (auto written = stream.add(rows_of(*reading, reading->process.has_value(), output)); !written)
      return written;
  }
  return stream.finish();
}

/// Draws on the alternate screen, and leaves the last frame on the ordinary one.
Result<void> show_live(Watch& watch, const TextSink& sink) {
  std::vector<std::string> frame;
  Result<void> written = sink("\x1b[?1049h");
  for (auto reading = watch.read(); written && reading;
       reading = watch.wait() ? watch.read() : std::nullopt) {
    Screen screen{.colour = wants_colour(stdout)};
    // The last column and line stay free: writing there makes some terminals wrap or scroll.
    const auto [columns, lines] = terminal_size(stdout);
    screen.width = (columns != 0 ? columns : screen.width) - 1;
    screen.height = (lines != 0 ? lines : screen.height) - 1;
    frame = monitor_frame(cpu::info(), *reading, screen);
    std::string text = "\x1b[H";
    for (const std::string& line : frame) text.append(line).append("\x1b[K\n");
    written = sink(text + "\x1b[J");
  }
  std::string text = "\x1b[?1049l";
  for (const std::string& line : frame) text.append(line).append("\n");
  return written ? sink(text) : written;
}

Result<void> write_samples(CounterLog& log, Clock::duration interval, std::optional<std::uint64_t> count,
                           const TextSink& sink) {
  for (std::uint64_t done = 0; done != count && !stop_requested(); ++done) {
    const Clock::time_point due = Clock::now() + interval;
    for (int naps = 1; !stop_requested() && Clock::now() < due; ++naps) {
      std::this_thread::sleep_until(std::min(due, Clock::now() + 100ms));
      if (naps % 10 == 0) log.keep_up();
    }
    if (auto written = sink(log.sample()); !written) return written;
  }
  return sink(log.finish());
}

Result<Exit> run_monitor(Arguments& arguments) {
  std::string typed_interval = "1s";
  std::optional<std::uint64_t> count, pid;
  std::vector<std::string> logged;
  std::string clock = "mono";
  Output output;
  arguments.add("--interval", &typed_interval, "Time between readings, such as 250ms (default: 1s)", "TIME");
  arguments.add("--count", &count, "Print this many readings as rows, then stop", "N");
  arguments.add("--pid", &pid, "Show this process and its threads", "PID");
  arguments.add("--counters", &logged, "Print these as the lines of a trace, as 'record --counters' does",
                "NAME,...");
  arguments.add("--clock", &clock, "With --counters: the trace's clock (default: mono)", "CLOCK",
                {"mono", "boot"});
  output.declare_form(arguments);
  arguments.add("--columns", &output.columns, "Only these columns, such as ts,cpu,busy", "LIST");
  arguments.parse(output);

  const auto interval = parse_interval("--interval", typed_interval);
  if (count == 0U) return misuse("--count must be at least 1; without it, monitor runs until Ctrl-C");
  if (!logged.empty()) {
    std::optional<counters::Options> followed;
    if (pid) {
      process::allow_many_open_files();
      followed = {counters::Scope::process,
                  static_cast<std::int64_t>(std::min<std::uint64_t>(*pid, INT64_MAX))};
    }
    catch_stop_requests();
    CounterLog log(choose_logged_counters(logged), followed,
                   clock == "boot" ? CounterLog::Clock::boot : CounterLog::Clock::mono);
    return output.write([&](const TextSink& sink) { return write_samples(log, interval, count, sink); });
  }
  rows_of({}, pid.has_value(), output);  // refuses unknown columns before the wait
  if (interval < 100ms) {
    print_message("warning",
                  "the system counts time in ticks of 10 to 16 ms, so readings will be coarse or missing");
  }

  const bool is_live = output.wants_fixed_page() && !output.path && !count && takes_escapes(stdout);
  catch_stop_requests();
  // The rows of a process have no place for the GPU, and to read it can wake it.
  Watch watch(pid, !pid || is_live, interval);
  Result<Exit> outcome = output.write([&](const TextSink& sink) {
    return is_live ? show_live(watch, sink) : write_rows(watch, count, output, sink);
  });
  if (!watch.ending().empty()) print_message("note", watch.ending());
  return outcome;
}

const Registration monitor_registration(
    {"monitor",
     61,
     run_monitor,
     "What the CPU and GPU are doing: usage, clocks and heat, live or as rows",
     {"monitor", "monitor --pid 8123", "monitor --interval 250ms --count 40 --format csv -o usage.csv"}});

}  // namespace
}  // namespace zonetrace::cli::probe
