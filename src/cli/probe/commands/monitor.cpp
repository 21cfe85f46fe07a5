#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "cli/probe/views/cpu_views.hpp"
#include "cli/probe/views/gpu_watch.hpp"
#include "cli/probe/views/monitor_views.hpp"
#include "cli/probe/views/row_stream.hpp"
#include "cli/shell/command.hpp"
#include "cli/shell/output.hpp"
#include "cli/shell/terminal.hpp"
#include "runtime/counters/gpu/sources.hpp"
#include "runtime/counters/live.hpp"
#include "runtime/text/quantities.hpp"

namespace zonetrace::cli::probe {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// The samplers, read together on a steady beat.
class Watch {
 public:
  Result<void> start(std::optional<std::uint64_t> pid, std::chrono::nanoseconds interval) {
    if (pid) {
      auto process =
          cpu::ProcessSampler::open(static_cast<std::int64_t>(std::min<std::uint64_t>(*pid, INT64_MAX)));
      if (!process) return process.error();
      process_ = *std::move(process);
    }
    if (auto usage = cpu::UsageSampler::open()) {
      usage_ = *std::move(usage);
    } else {
      usage_gap_ = {"usage", usage.error().message};
    }
    interval_ = interval;
    started_ = due_ = Clock::now();
    return {};
  }

  void add_gpu() {
    counters::LiveSources live(nullptr);
    if (live.machine) counters::add_gpu_sources(*live.machine, live.sources);
    gpu_ = GpuWatch::open(live.sources, steady_now);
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
    if (usage_) {
      const Result<void> sampled = usage_->sample();
      if (sampled) reading.usage = usage_->latest();
      if (!sampled) usage_gap_ = {"usage", sampled.error().message};
    }
    if (!reading.usage) reading.gaps.push_back(usage_gap_);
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
  std::optional<cpu::UsageSampler> usage_;
  std::optional<cpu::ProcessSampler> process_;
  std::optional<GpuWatch> gpu_;
  cpu::Gap usage_gap_;
  std::string ending_;
  Clock::duration interval_{};
  Clock::time_point started_;
  Clock::time_point due_;
};

class MonitorCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.push_back(
        {"--interval", &interval_, "Time between readings, such as 250ms (default: 1s)", "TIME"});
    arguments.push_back({"--count", &count_, "Print this many readings as rows, then stop", "N"});
    arguments.push_back({"--pid", &pid_, "Show this process and its threads", "PID"});
    output_.declare(arguments);
    arguments.push_back({"--columns", &output_.columns, "Only these columns, such as ts,cpu,busy", "LIST"});
  }

  Result<Exit> run() override {
    const auto interval = text::parse_duration(interval_);
    if (!interval || *interval < std::chrono::nanoseconds(1ms).count() ||
        *interval > std::chrono::nanoseconds(24h).count()) {
      return Error{"--interval takes a time from 1ms to a day, such as 250ms or 2s, not '" + interval_ + "'",
                   ErrorKind::bad_argument};
    }
    if (count_ == 0U)
      return Error{"--count must be at least 1; without it, monitor runs until Ctrl-C",
                   ErrorKind::bad_argument};
    if (const auto columns = rows_of({}); !columns) return columns.error();
    if (*interval < std::chrono::nanoseconds(100ms).count()) {
      print_message("warning",
                    "the system counts time in ticks of 10 to 16 ms, so readings will be coarse or missing");
    }

    catch_stop_requests();
    Watch watch;
    // The rows of a process have no place for it, and to read it can wake it.
    if (!pid_ || is_live()) watch.add_gpu();
    if (const auto started = watch.start(pid_, std::chrono::nanoseconds(*interval)); !started)
      return started.error();
    Result<Exit> outcome = output_.write(
        [&](const TextSink& sink) { return is_live() ? show_live(watch, sink) : write_rows(watch, sink); });
    if (!watch.ending().empty()) print_message("note", watch.ending());
    return outcome;
  }

 private:
  bool is_live() const {
    const char* term = std::getenv("TERM");
    const bool wants_rows =
        output_.format != "table" || output_.path || output_.wide || output_.columns || count_;
    return !wants_rows && is_terminal(stdout) && (term == nullptr || std::string_view(term) != "dumb");
  }

  Result<Table> rows_of(const Reading& reading) const {
    const Table all = pid_ ? thread_table(cpu::info(), reading) : usage_table(cpu::info(), reading);
    if (!output_.columns.value_or("").empty()) return output_.chosen_part(all);
    return output_.format != "table" || output_.wide ? all : for_people(all);
  }

  Result<void> write_rows(Watch& watch, const TextSink& sink) const {
    RowStream stream(output_.write_options(), sink);
    for (std::uint64_t done = 0; done != count_ && watch.wait(); ++done) {
      const std::optional<Reading> reading = watch.read();
      if (!reading) break;
      if (done == 0) {
        for (const cpu::Gap& gap : reading->process ? reading->process->gaps : reading->gaps) {
          print_message("note", gap.fact + ": " + gap.reason);
        }
      }
      if (auto written = stream.add(*rows_of(*reading)); !written) return written;
    }
    return stream.finish();
  }

  /// Draws on the alternate screen, and leaves the last frame on the ordinary one.
  static Result<void> show_live(Watch& watch, const TextSink& sink) {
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

  std::string interval_ = "1s";
  std::optional<std::uint64_t> count_;
  std::optional<std::uint64_t> pid_;
  Output output_;
};

const Registration<MonitorCommand> monitor_registration(
    {"monitor",
     61,
     "What the CPU and GPU are doing: usage, clocks and heat, live or as rows",
     {"monitor", "monitor --pid 8123", "monitor --interval 250ms --count 40 --format csv -o usage.csv"}});

}  // namespace
}  // namespace zonetrace::cli::probe
