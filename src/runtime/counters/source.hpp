#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/counters/kernel.hpp"
#include "runtime/cpu/source/source.hpp"
#include "zonetrace/counters.hpp"
#include "zonetrace/cpu.hpp"

// A Source turns a name into a formula over its own inputs, and opens a Session that reads those.
// Sums over time, scaling and the formulas' arithmetic are done once, in the set.
namespace zonetrace::counters {

/// Why something cannot be counted. Empty if it can.
struct Lack {
  std::string reason;
  std::string remedy;
  /// The source's hardware is not there at all, so any other source's reason says more.
  bool absent = false;

  explicit operator bool() const { return !reason.empty(); }
};

/// What one input counted in an interval. Sessions add to it.
struct Tally {
  double value = 0;
  /// For how long it was counted, and how long it should have been, in a unit of the session's choice.
  double counted = 0;
  double wanted = 0;
  /// Why `counted` is short of `wanted`. It lasts as long as the session.
  const char* gap = nullptr;
  /// Set by a read that failed, and cleared by the next one, which makes up for it.
  const char* behind = nullptr;

  void add(double more, double time) {
    value += more;
    counted += time;
    wanted += time;
    behind = nullptr;
  }
  void miss(double time, const char* why) {
    wanted += time;
    gap = why;
    behind = nullptr;
  }
};

class Session {
 public:
  virtual ~Session() = default;
  /// Adds the increase since the last read to one tally for each input. Does not allocate.
  virtual void read(std::span<Tally> tallies) = 0;
};

struct Opened {
  /// One for each input. Unless all are empty, the session is dropped unread, and may be null.
  std::vector<Lack> lacks;
  std::unique_ptr<Session> session;
  std::vector<std::string> notes;

  static Opened refused(std::size_t inputs, const Lack& lack) { return {std::vector<Lack>(inputs, lack)}; }
};

/// What a source says of a name. With no member set, the name is none of its business.
struct Recipe {
  std::string formula;
  Lack lack;
  /// What the user should know of the formula.
  std::string note;
};

struct VendorCounter {
  std::string name;
  std::string meaning;
  /// Neighbours of one kind are available together, so only the first is tried.
  std::string kind;
};

/// Lives only while a set is opened or the catalog is made.
class Source {
 public:
  virtual ~Source() = default;

  virtual std::string_view name() const = 0;
  /// The hardware that it found, for people. Empty if there is none.
  virtual std::string device() = 0;
  /// `counter` is spelt as canonical_name() does, and has no class.
  virtual Recipe recipe(std::string_view counter) = 0;
  /// A word of its formulas that is a fact of the device, and no input.
  virtual std::optional<double> constant(std::string_view /*word*/) { return std::nullopt; }
  virtual std::vector<VendorCounter> vendor_counters() { return {}; }

  struct Input {
    std::string name;
    std::optional<cpu::CoreClass> core_class;
    bool operator==(const Input&) const = default;
  };
  virtual Opened open(std::span<const Input> inputs, const Options& options) = 0;
};

/// The first that can count a name does.
using Sources = std::vector<std::unique_ptr<Source>>;

/// Nanoseconds on a steady clock.
using Clock = std::int64_t (*)();

/// What the sources know of a device. Only `kernel` and `now` are used once a set is open.
struct Machine {
  Kernel& kernel;
  cpu::Source& files;
  Clock now;
  bool is_arm = false;
  /// Asked only for counts by class.
  const cpu::Info& (*cpu_info)() = nullptr;
};

Result<CounterSet> open_set(const Sources& sources, Clock now, std::span<const std::string> names,
                            const Options& options);
Catalog make_catalog(const Sources& sources, Clock now);

/// "Permission denied".
std::string error_text(int error);

}  // namespace zonetrace::counters
