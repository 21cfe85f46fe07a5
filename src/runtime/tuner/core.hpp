#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/tuner/brief_lock.hpp"
#include "runtime/tuner/contexts.hpp"
#include "runtime/tuner/meter.hpp"
#include "zonetrace/cpu.hpp"

namespace zonetrace::tuning {

/// Why an option fails that the calling code lacks. It says nothing of the device, and so is not loaded.
inline constexpr std::string_view no_function = "run() has no function for it";

/// One tuner: its contexts, its overrides and the lock around them.
class Core {
 public:
  /// Bad arguments give a tuner with one point, and a status that says why.
  Core(std::string_view name, Space space, const TunerOptions& settings, double limit = 1,
       LimitUnit limit_unit = LimitUnit::none);
  static Core& of(const Tuner& tuner) { return tuner.core(); }

  const Result<void>& status() const { return status_; }
  std::string label(const Pick& pick) const;

  Pick pick(const Context& context);
  Pick best(const Context& context) const;
  /// `measured` says that the cost is time or the counter, and not the caller's own number.
  void report(const Pick& pick, double cost, bool measured);
  Pick start(const Context& context);
  void finish(const Pick& pick);
  /// A caller is ready for this many options or constants.
  void expect(std::size_t count) {
    if (count != expected_.load(std::memory_order_relaxed)) adapt_to(count);
  }

  void fail(Point point, std::string_view reason);
  Result<void> fail(std::string_view option, std::string_view reason);
  void freeze(bool frozen);
  Result<void> force(std::string_view option);
  void reset();
  void set_limit(double limit);
  void set_thermal_headroom(double headroom);

  State state() const;
  std::vector<std::string> notes() const;
  /// Takes up the state in `json`, or notes why not. `source` is what messages call it.
  Result<void> load(const Result<std::string>& json, const std::string& source);

  /// Tests replace it, as few machines that run them have classes.
  std::optional<cpu::CoreClass> (*current_class)() = cpu::current_class;

 private:
  struct Setup;
  Core(std::string_view name, Setup setup, LimitUnit limit_unit);

  /// As a Situation has it.
  std::uint64_t core_class_now() const;
  void fill_values(Pick& pick) const;
  void adapt_to(std::size_t count);
  // These need the lock.
  Point settled_point(const Situation& situation) const;
  void restart(const std::vector<ContextState>& states);
  void aim();

  const std::string name_;
  Result<void> status_;
  Meter meter_;
  std::atomic<std::size_t> expected_;
  /// Copied for each pick. GCC clears a new one with `rep stos`, which takes a tenth of a decision.
  const Pick blank_;

  mutable BriefLock mutex_;
  /// Its space and settings never change, and are read without the lock.
  Rules rules_;
  Contexts contexts_;
  std::uint32_t issuer_ = 0;
  bool frozen_ = false;
  std::optional<Point> forced_;
  /// What the environment set, the program cannot undo.
  bool frozen_outside_ = false;
  bool forced_outside_ = false;
  double headroom_ = 0;
  bool measured_ = false;
  bool per_unit_ = false;
  std::uint64_t unusable_costs_ = 0;
  std::string environment_note_;
  std::string load_note_;
  std::string mismatch_note_;
};

}  // namespace zonetrace::tuning
