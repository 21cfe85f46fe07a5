#include <algorithm>

#include "runtime/cpu/activity/process_tracker.hpp"
#include "runtime/cpu/activity/usage_tracker.hpp"
#include "runtime/cpu/platform.hpp"
#include "runtime/cpu/steady_now.hpp"
#include "zonetrace/cpu.hpp"

namespace zonetrace::cpu {

struct UsageSampler::State {
  std::unique_ptr<TimesReader> reader;
  UsageTracker tracker;
  SystemTimes times;
};

UsageSampler::UsageSampler(std::unique_ptr<State> state) : state_(std::move(state)) {}
UsageSampler::UsageSampler(UsageSampler&&) noexcept = default;
UsageSampler& UsageSampler::operator=(UsageSampler&&) noexcept = default;
UsageSampler::~UsageSampler() = default;

Result<UsageSampler> UsageSampler::open() {
  auto reader = platform::open_times();
  if (!reader) return reader.error();
  const UsageTracker tracker((*reader)->tick());
  UsageSampler sampler(std::make_unique<State>(State{*std::move(reader), tracker}));
  if (const auto first = sampler.sample(); !first) return first.error();
  return sampler;
}

Result<void> UsageSampler::sample() {
  Result<void> read = state_->reader->read(state_->times);
  if (read) state_->tracker.update(std::chrono::nanoseconds(steady_now()), state_->times);
  return read;
}

const UsageSample& UsageSampler::latest() const { return state_->tracker.latest(); }

struct SensorSampler::State {
  SensorReader read = platform::open_sensors();
};

SensorSampler::SensorSampler() : state_(std::make_unique<State>()) {}
SensorSampler::SensorSampler(SensorSampler&&) noexcept = default;
SensorSampler& SensorSampler::operator=(SensorSampler&&) noexcept = default;
SensorSampler::~SensorSampler() = default;

SensorSample SensorSampler::sample() {
  SensorSample sample = state_->read();
  std::stable_sort(sample.temperatures.begin(), sample.temperatures.end(),
                   [](const Temperature& a, const Temperature& b) { return a.celsius > b.celsius; });
  return sample;
}

struct ProcessSampler::State {
  ProcessReader read;
  ProcessTracker tracker;
};

ProcessSampler::ProcessSampler(std::unique_ptr<State> state) : state_(std::move(state)) {}
ProcessSampler::ProcessSampler(ProcessSampler&&) noexcept = default;
ProcessSampler& ProcessSampler::operator=(ProcessSampler&&) noexcept = default;
ProcessSampler::~ProcessSampler() = default;

Result<ProcessSampler> ProcessSampler::open(std::optional<std::int64_t> pid) {
  if (pid && (*pid < 1 || *pid > UINT32_MAX)) {
    return Error{std::to_string(*pid) + " is not the id of a process", ErrorKind::bad_argument};
  }
  ProcessReader read = platform::open_process(pid);
  auto first = read();
  if (!first) return first.error();
  ProcessTracker tracker(std::chrono::nanoseconds(steady_now()), *std::move(first));
  return ProcessSampler(std::make_unique<State>(State{std::move(read), std::move(tracker)}));
}

Result<ProcessSample> ProcessSampler::sample() {
  auto times = state_->read();
  if (!times) return times.error();
  return state_->tracker.update(std::chrono::nanoseconds(steady_now()), *std::move(times));
}

}  // namespace zonetrace::cpu
