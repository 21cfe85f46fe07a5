#pragma once

#include <utility>

#include "cli/probe/views/cpu_views.hpp"
#include "cli/probe/views/monitor_views.hpp"
#include "runtime/counters/gpu/sources.hpp"

namespace zonetrace::cli::probe {

/// The GPU's part of the monitor's readings.
class GpuWatch {
 public:
  /// Empty if the sources show no sign of a GPU.
  static std::optional<GpuWatch> open(const counters::Sources& sources, counters::Clock now) {
    const std::optional<std::string> title = counters::find_gpu(sources);
    if (!title) return std::nullopt;
    const std::string names[] = {"gpu.busy", "gpu.clock", "gpu.read_bytes", "gpu.write_bytes"};
    return GpuWatch(title->substr(0, title->find(" (")), *counters::open_set(sources, now, names, {}), now);
  }

  /// To be called often between readings that are far apart.
  void keep_up() {
    if (now_() - collected_at_ < 1'100'000'000) return;
    set_.collect();
    collected_at_ = now_();
  }

  /// Sets `reading.gpu`, and adds a gap for each reason that something is missing.
  void read(Reading& reading) {
    reading.gpu = GpuReading{name_};
    // The live view's first frame is drawn at once, before there is anything to count.
    if (now_() - read_at_ < 500'000) return;
    const std::span<const counters::Reading> got = set_.sample();
    collected_at_ = now_();
    const double seconds = static_cast<double>(collected_at_ - std::exchange(read_at_, collected_at_)) / 1e9;
    const auto rate = [&](std::optional<double> bytes) {
      return bytes ? std::optional(*bytes / seconds) : bytes;
    };
    reading.gpu = GpuReading{name_, got[0].value, got[1].value, rate(got[2].value), rate(got[3].value)};
    for (const counters::Reading& one : got) {
      if (!one.value) add_gap(reading.gaps, {std::string(one.name), with_remedy(one.reason, one.remedy)});
    }
  }

 private:
  GpuWatch(std::string name, counters::CounterSet set, counters::Clock now)
      : name_(std::move(name)), set_(std::move(set)), now_(now) {}

  std::string name_;
  counters::CounterSet set_;
  counters::Clock now_;
  std::int64_t read_at_ = now_(), collected_at_ = read_at_;
};

}  // namespace zonetrace::cli::probe
