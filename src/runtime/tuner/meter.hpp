#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runtime/cpu/words.hpp"
#include "runtime/profiler/clock.hpp"
#include "runtime/text/escape.hpp"
#include "zonetrace/counters.hpp"

namespace zonetrace::tuning {

struct Stopwatch {
  zones::Clock clock;
  double nanoseconds_per_tick = clock.scale_for(0).nanoseconds_per_tick;
  /// A run that a coarse clock reads as nothing took something.
  double least = static_cast<double>(clock.step()) / 2;
};

/// The first call takes a millisecond, to measure the clock's rate.
inline const Stopwatch& stopwatch() {
  static const Stopwatch shared;
  return shared;
}

/// Unlike a thread's id, it is never used again.
inline std::uint64_t thread_serial() {
  static std::atomic<std::uint64_t> threads = 0;
  thread_local const std::uint64_t serial = ++threads;
  return serial;
}

/// A CounterSet counts one thread over one interval, so each run that is under way needs its own.
class CounterPool {
 public:
  CounterPool(std::string name, counters::CounterSet first) : name_(std::move(name)) {
    slots_.push_back({thread_serial(), 0, false, std::move(first)});
  }

  std::uint64_t start() {
    const std::lock_guard lock(mutex_);
    Slot& slot = slot_for(thread_serial());
    slot.running = true;
    slot.run = ++runs_;
    if (slot.set) slot.set->sample();
    return slot.run;
  }

  std::optional<double> stop(std::uint64_t run) {
    const std::lock_guard lock(mutex_);
    for (Slot& slot : slots_) {
      if (slot.run != run || !std::exchange(slot.running, false)) continue;
      if (slot.set && slot.thread == thread_serial()) return slot.set->sample()[0].value;
    }
    return std::nullopt;
  }

 private:
  struct Slot {
    std::uint64_t thread;
    std::uint64_t run;
    bool running;
    std::optional<counters::CounterSet> set;
  };
  /// Runs that are never finished and threads that have ended must not hold descriptors without end.
  static constexpr int most_for_a_thread = 4;
  static constexpr std::size_t most_slots = 64;

  Slot& slot_for(std::uint64_t thread) {
    Slot* oldest = nullptr;
    int owned = 0;
    for (Slot& slot : slots_) {
      if (slot.thread != thread) continue;
      if (!slot.running) return slot;
      if (oldest == nullptr || slot.run < oldest->run) oldest = &slot;
      if (++owned == most_for_a_thread) return *oldest;
    }
    const auto by_age = [](const Slot& a, const Slot& b) { return a.run < b.run; };
    Slot& slot = slots_.size() < most_slots ? slots_.emplace_back()
                                            : *std::min_element(slots_.begin(), slots_.end(), by_age);
    slot.thread = thread;
    slot.set.reset();
    if (auto opened = counters::CounterSet::open({name_})) slot.set = std::move(*opened);
    return slot;
  }

  const std::string name_;
  std::mutex mutex_;
  std::vector<Slot> slots_;
  std::uint64_t runs_ = 0;
};

/// What a budget's limit is given in. Time can stand in for a counter only if the limit suits both.
enum class LimitUnit { none, time, cost };

/// Measures the cost of a run on the calling thread.
class Meter {
 public:
  /// Falls back to time where that counter cannot be had.
  Meter(const std::string& cost, LimitUnit limit_unit) {
    using counters::Unit;
    std::string_view name = cpu::trim(cost);
    if (name.empty() || cpu::same_letters(name, "time")) return;
    const bool inverse = name.starts_with("1/");
    if (inverse) name.remove_prefix(2);

    Result<counters::CounterSet> set = counters::CounterSet::open({std::string(name)});
    const counters::Reading reading = set ? set->totals()[0] : counters::Reading{};
    const bool is_time = reading.unit == Unit::nanoseconds && !inverse;
    std::string problem;
    if (!set) {
      problem = set.error().message;
    } else if (!set->is_open(0)) {
      problem = reading.reason;
    } else if (limit_unit == LimitUnit::time && !is_time) {
      problem = "the limit is a time";
    } else {
      cost_ = (inverse ? "1/" : "") + std::string(reading.name);
      inverse_ = inverse;
      grows_with_work_ = !inverse && reading.unit != Unit::ratio && reading.unit != Unit::percent &&
                         reading.unit != Unit::hertz;
      counters_ = std::make_unique<CounterPool>(std::string(name), std::move(*set));
      return;
    }
    blind_ = limit_unit == LimitUnit::cost && !is_time;
    note_ = text::printable(cost + " cannot be the cost (" + problem + "), so " +
                            (blind_ ? "nothing is measured, as the limit is no time" : "time is"));
  }

  const std::string& cost() const { return cost_; }
  /// Why it does not measure what it was told to; empty if it does.
  const std::string& note() const { return note_; }
  /// False for a rate, which is not to be divided by the work.
  bool grows_with_work() const { return grows_with_work_; }

  /// 0 if it can measure nothing.
  std::uint64_t start() {
    if (counters_) return counters_->start();
    return blind_ ? 0 : stopwatch().clock.now();
  }

  /// Empty if the run was not counted.
  std::optional<double> stop(std::uint64_t started) {
    if (counters_) {
      const std::optional<double> value = counters_->stop(started);
      return value && inverse_ ? 1 / *value : value;
    }
    const Stopwatch& watch = stopwatch();
    const zones::Ticks ticks = zones::ticks_between(started, watch.clock.now());
    return std::max(static_cast<double>(ticks) * watch.nanoseconds_per_tick, watch.least);
  }

 private:
  std::string cost_ = "time";
  std::string note_;
  std::unique_ptr<CounterPool> counters_;
  bool inverse_ = false;
  bool grows_with_work_ = true;
  bool blind_ = false;
};

}  // namespace zonetrace::tuning
