#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/tuner/contexts.hpp"
#include "runtime/tuner/meter.hpp"
#include "runtime/tuner/spin_lock.hpp"
#include "zonetrace/cpu.hpp"

namespace zonetrace::tuning {

/// Why an option fails that the calling code lacks. It says nothing of the device, and so is not loaded.
inline constexpr std::string_view no_function = "run() has no function for it";

/// What ZONETRACE_TUNER_FREEZE, ZONETRACE_TUNER_FORCE and ZONETRACE_TUNER_SEED ask of one tuner. The
/// program cannot undo it.
struct Environment {
  Environment(std::string_view name, const Space& space);

  bool frozen = false;
  std::optional<Point> forced;
  std::optional<std::uint64_t> seed;
  /// What could not be obeyed. It has been printed too, as whoever set the variable is waiting for it.
  std::string problem;
};

/// The inside of a Tuner.
struct TunerImpl {
  /// Bad arguments give a tuner with one point, and a status that says why.
  TunerImpl(std::string_view tuner_name, Rules given, LimitUnit limit_unit);
  static TunerImpl& of(const Tuner& tuner) { return *tuner.impl_; }

  /// `is_measured` says that the cost is time or the counter, and not the caller's own number.
  void report(const Pick& pick, double cost, bool is_measured);
  /// Each leaves out a value that makes no sense.
  void set_limit(double limit);
  void set_thermal_headroom(double headroom);
  /// Needs the lock.
  void restart(const std::vector<ContextState>& states);

  const std::string name;
  /// Its space and settings never change, and are read without the lock.
  Rules rules;
  const Result<void> status;
  const Environment environment;
  Meter meter;
  /// How many options or constants the caller of run() was last ready for.
  std::atomic<std::size_t> expected;
  /// Copied for each pick. GCC clears a new one with `rep stos`, which takes a tenth of a decision.
  const Pick blank;
  /// Tests replace it, as few machines that run them have classes.
  std::optional<cpu::CoreClass> (*current_class)() = cpu::current_class;

  SpinLock mutex;
  Contexts contexts{rules};
  std::uint32_t issuer = 0;
  bool frozen = environment.frozen;
  std::optional<Point> forced = environment.forced;
  bool measured = false;
  bool per_unit = false;
  std::uint64_t unusable_costs = 0;
  std::string load_note, mismatch_note;
};

}  // namespace zonetrace::tuning
