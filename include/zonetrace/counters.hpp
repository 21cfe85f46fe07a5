#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "zonetrace/result.hpp"

/// Counters of the CPU and the GPU, read from the kernel. What was not counted has a reason, never 0.
namespace zonetrace::counters {

enum class Unit : std::uint8_t { count, cycles, nanoseconds, bytes, hertz, percent, ratio };

/// "count", "cycles", "ns", "bytes", "Hz", "%" or "ratio".
std::string_view to_string(Unit unit);

struct Counter {
  /// Portable, as "cpu.cycles" and "gpu.busy" are, or a vendor's: "arm.BR_PRED", "mali.GPU_ACTIVE".
  std::string name;
  Unit unit = Unit::count;
  std::string meaning;
  bool portable = false;
  /// The name of the Provider that counts it here, and how that works it out. Empty if none does.
  std::string provider;
  std::string formula;
  /// Why this device does not give it, and what would help, if anything.
  std::string reason;
  std::string remedy;

  bool available() const { return reason.empty(); }
};

/// One way of getting counters: "perf", "os", "adreno", "mali" and so on.
struct Provider {
  std::string name;
  /// What it found, such as "Mali-G78, 20 cores".
  std::string device;
  /// Set if it gives nothing here.
  std::string reason;
  std::string remedy;
};

struct Catalog {
  std::vector<Provider> providers;
  /// Every portable counter, available or not, then the vendors' own of the hardware that is present.
  std::vector<Counter> counters;

  /// Takes any letter case. Null if there is no such counter.
  const Counter* find(std::string_view name) const;
};

/// What this device offers. Each kind of counter is opened and closed again to find out.
Catalog list();

/// Whose work the CPU's counters count. A GPU's count all of its work, whoever asked for it.
enum class Scope : std::uint8_t {
  thread,   ///< The thread that opens the set.
  process,  ///< All threads of a process, and the threads and processes that they start.
  command,  ///< The same, of a child of this process that has yet to call exec; counting begins there.
};

struct Options {
  Scope scope = Scope::thread;
  /// For the scope process, where 0 is this one, and for the scope command, which needs it.
  std::int64_t pid = 0;
  /// Leave out what the kernel does for the program, even where it may be counted.
  bool user_only = false;
};

/// Its text lasts as long as the set.
struct Reading {
  std::string_view name;
  Unit unit = Unit::count;
  /// Empty if it was not counted; `reason` says why. Counts are whole, and exact up to 2^53.
  std::optional<double> value;
  /// The part of the time for which it was really counted. Below 1, `value` is an estimate for all of it.
  double share = 0;
  std::string_view reason;
  std::string_view remedy;
};

/// Counters that are read together. It belongs to one thread at a time.
class CounterSet {
 public:
  /// Starts counting. "cpu.cycles@efficiency" counts on one class of cores. A counter that the device
  /// lacks is no failure: its readings say why. A name that means nothing is, and so is a missing process.
  static Result<CounterSet> open(std::span<const std::string> names, const Options& options = {});
  static Result<CounterSet> open(std::initializer_list<std::string> names, const Options& options = {}) {
    return open(std::span(names.begin(), names.size()), options);
  }
  CounterSet(CounterSet&&) noexcept;
  CounterSet& operator=(CounterSet&&) noexcept;
  ~CounterSet();

  /// What was counted since the last sample, or since open(), in the order of the names. It does not
  /// allocate, and the next sample overwrites the result.
  std::span<const Reading> sample();
  /// Reads the hardware without ending the interval. Older Mali drivers overflow after a few seconds, and
  /// Adreno's load covers only one, so call this each second if GPU samples are further apart.
  void collect();
  /// All samples so far, added up. Before the first, it tells which counters could be opened: those
  /// for which is_open() is false have their reasons.
  std::span<const Reading> totals();
  /// False if the counter at this place among the names will never have a value.
  bool is_open(std::size_t index) const;
  /// What limits all the values, such as that the kernel's work is left out.
  const std::vector<std::string>& notes() const;

  /// For zonetrace's own use.
  struct State;
  explicit CounterSet(std::unique_ptr<State> state);

 private:
  std::unique_ptr<State> state_;
};

}  // namespace zonetrace::counters
