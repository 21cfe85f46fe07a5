#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace zonetrace::tuning {

class CounterPool;

/// What a budget's limit is given in. Time can stand in for a counter only if the limit suits both.
enum class LimitUnit { none, time, cost };

/// Measures the cost of a run on the calling thread.
class Meter {
 public:
  /// Falls back to time where that counter cannot be had.
  Meter(const std::string& cost, LimitUnit limit_unit);
  ~Meter();

  const std::string& cost() const { return cost_; }
  /// Why it does not measure what it was told to; empty if it does.
  const std::string& note() const { return note_; }
  /// False for a rate, which is not to be divided by the work.
  bool grows_with_work() const { return grows_with_work_; }

  /// 0 if it can measure nothing.
  std::uint64_t start();
  /// Empty if the run was not counted.
  std::optional<double> stop(std::uint64_t started);

 private:
  std::string cost_ = "time";
  std::string note_;
  std::unique_ptr<CounterPool> counters_;
  bool inverse_ = false;
  bool grows_with_work_ = true;
  bool blind_ = false;
};

}  // namespace zonetrace::tuning
