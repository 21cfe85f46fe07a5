#include "cli/probe/stat/counter_log.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <locale>
#include <map>
#include <sstream>
#include <utility>

#include "cli/probe/stat/choice.hpp"
#include "cli/probe/views/cpu_views.hpp"
#include "cli/shell/outcome.hpp"
#include "runtime/counters/names.hpp"
#include "runtime/cpu/steady_now.hpp"
#include "runtime/cpu/words.hpp"
#include "runtime/text/escape.hpp"

namespace zonetrace::cli::probe {
namespace {

constexpr std::string_view system_busy = "system.busy";
constexpr std::string_view system_clock = "system.clock";
constexpr std::string_view system_temperature = "system.temperature";
constexpr std::string_view monitored[] = {system_busy, system_clock, system_temperature};

std::string reason_among(const std::vector<cpu::Gap>& gaps, std::string_view fact) {
  for (const cpu::Gap& gap : gaps) {
    if (cpu::contains(gap.fact, fact)) return gap.reason;
  }
  return "the system does not give it";
}

}  // namespace

std::vector<std::string> choose_logged_counters(const std::vector<std::string>& lists) {
  std::vector<std::string> names;
  const auto add = [&](std::string_view name) {
    if (std::find(names.begin(), names.end(), name) == names.end()) names.emplace_back(name);
  };
  for (const std::string& list : lists) {
    for (const std::string& typed : counters::split_names(list)) {
      const std::string lower = cpu::lower_case(typed);
      if (lower == "default") {
        for (const char* name : {"cpu.busy", "cpu.ipc", "gpu.busy", "gpu.clock"}) add(name);
        for (const std::string_view name : {system_busy, system_temperature}) add(name);
      } else if (lower == "system.*") {
        for (const std::string_view name : monitored) add(name);
      } else if (std::find(std::begin(monitored), std::end(monitored), lower) != std::end(monitored)) {
        add(lower);
      } else if (lower.starts_with("system.")) {
        throw misuse("'" + typed + "' is not system.busy, system.clock or system.temperature");
      } else {
        for (const std::string& name : choose_counters({typed}, true)) add(name);
      }
    }
  }
  if (names.empty()) throw misuse("--counters takes names, such as cpu.ipc,gpu.busy, or default");
  return names;
}

CounterLog::CounterLog(const std::vector<std::string>& names, std::optional<counters::Options> process,
                       Clock clock)
    : clock_(clock) {
  std::vector<std::string> counted;
  for (const std::string& name : names) {
    Logged& counter = counters_.emplace_back(Logged{name});
    if (name == system_busy) {
      if (auto opened = cpu::UsageSampler::open()) {
        usage_ = *std::move(opened);
      } else {
        counter.reason = opened.error().message;
      }
    } else if (name == system_clock || name == system_temperature) {
      sensors_.emplace();
    } else if (!process && is_of_cpu(name)) {
      counter.reason = "that takes one process to count: a command, or on a phone an --app that already runs";
    } else {
      counted.push_back(name);
    }
  }
  if (!counted.empty())
    set_ = checked(counters::CounterSet::open(counted, process.value_or(counters::Options())));
  set_since_ = usage_since_ = now();
}

std::int64_t CounterLog::now() const {
#ifdef CLOCK_BOOTTIME
  if (timespec time{}; clock_ == Clock::boot && clock_gettime(CLOCK_BOOTTIME, &time) == 0)
    return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
#endif
  if (clock_ == Clock::boot) throw Error{"this system has no boot clock"};
  return steady_now();
}

CounterLog::Logged* CounterLog::find(std::string_view name) {
  const auto found = std::find_if(counters_.begin(), counters_.end(),
                                  [&](const Logged& counter) { return counter.name == name; });
  return found == counters_.end() ? nullptr : &*found;
}

void CounterLog::add(Logged& counter, std::int64_t ts, std::optional<int> cpu, double value,
                     std::string_view unit) {
  if (!std::isfinite(value)) return;
  counter.has_values = true;
  std::ostringstream line;
  line.imbue(std::locale::classic());
  line << "# zonetrace sample: " << ts << ' ' << (cpu ? std::to_string(*cpu) : "-") << ' ' << value << ' '
       << unit << ' ' << counter.name << '\n';
  lines_ += line.str();
}

// In a trace a value holds until the next, so that of an interval is stamped with its start. Intervals differ
// in length, so a count becomes a rate.
void CounterLog::sample_set(std::int64_t ts) {
  if (!set_ || ts <= set_since_) return;
  const std::int64_t since = std::exchange(set_since_, ts);
  for (const counters::Reading& reading : set_->sample()) {
    using counters::Unit;
    Logged& counter = *find(reading.name);
    const std::string unit(to_string(reading.unit));
    if (!reading.value) {
      counter.reason = with_remedy(reading.reason, reading.remedy);
    } else if (reading.unit == Unit::hertz || reading.unit == Unit::percent || reading.unit == Unit::ratio) {
      add(counter, since, {}, *reading.value, unit);
    } else {
      add(counter, since, {}, *reading.value * 1e9 / static_cast<double>(ts - since),
          (reading.unit == Unit::count ? "1" : unit) + "/s");
    }
  }
}

void CounterLog::sample_usage(std::int64_t ts) {
  if (!usage_) return;
  Logged& counter = *find(system_busy);
  if (const Result<void> sampled = usage_->sample(); !sampled) {
    counter.reason = sampled.error().message;
    return;
  }
  const cpu::UsageSample& latest = usage_->latest();
  if (!latest.total) return;
  const std::int64_t since = std::exchange(usage_since_, ts);
  add(counter, since, {}, latest.total->busy, "%");
  for (const cpu::CpuUsage& one : latest.cpus) {
    if (one.usage) add(counter, since, one.cpu, one.usage->busy, "%");
  }
}

void CounterLog::sample_sensors(std::int64_t ts) {
  if (!sensors_) return;
  const cpu::SensorSample sensors = sensors_->sample();
  if (Logged* counter = find(system_clock)) {
    counter->reason = reason_among(sensors.gaps, "khz");
    for (const cpu::CpuClock& clock : sensors.clocks) {
      if (clock.khz) add(*counter, ts, clock.cpu, static_cast<double>(*clock.khz), "kHz");
    }
  }
  if (Logged* counter = find(system_temperature)) {
    counter->reason = reason_among(sensors.gaps, "temperature");
    if (!sensors.temperatures.empty()) add(*counter, ts, {}, sensors.temperatures.front().celsius, "°C");
  }
}

void CounterLog::keep_up() {
  if (set_) set_->collect();
}

std::string CounterLog::sample() {
  const std::int64_t ts = now();
  sample_set(ts);
  sample_usage(ts);
  sample_sensors(ts);
  return std::exchange(lines_, {});
}

std::string CounterLog::finish() const {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const Logged& counter : counters_) {
    if (!counter.has_values) by_reason[counter.reason].push_back(counter.name);
  }
  std::string lines;
  for (const auto& [reason, names] : by_reason) {
    lines += "# zonetrace note: missing_counters " + std::to_string(names.size()) + " no value for";
    for (const std::string& name : names) lines += " " + name + (&name == &names.back() ? ": " : ",");
    lines += text::printable(reason) + "\n";
  }
  return lines + "# zonetrace sampling: ends\n";
}

}  // namespace zonetrace::cli::probe
