#pragma once

#include <array>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "zonetrace/detail/tuner_calls.hpp"
#include "zonetrace/result.hpp"

/// A program that finds its own fastest algorithm, constants and quality on the device it runs on.
/// Every member may be called from any thread.
namespace zonetrace {

struct TunerOptions {
  /// The same seed and the same costs give the same picks.
  std::uint64_t seed = 0;
  /// The most that trying other options may add to the run time, after a first look at each.
  double exploration = 0.05;
  /// How many runs after a change of option are taken to be slowed by cold caches.
  unsigned warm_up = 1;
  /// What run() and finish() measure: "time", or a name from counters.hpp. "1/cpu.ipc" seeks the highest.
  std::string cost = "time";
  /// Learns apart on each class of core.
  bool by_core_class = false;
  /// Any more share one context.
  std::size_t max_contexts = 64;
  /// Saved state is loaded only under the same tag: a build number, say, or a GPU driver's version.
  std::string tag;
  /// For a Budget: the percent of its limit that it leaves unused to miss 1% fewer frames.
  double caution = 5;
};

/// What a decision is about. Each key, and each power of two of the size, is learnt apart.
struct Context {
  std::uint64_t size = 0;
  std::string_view key;
  /// A Choice or Fit divides the cost by this. 0 stands for `size`, or for 1 if there is none.
  double work = 0;
};

/// One decision. Keep a copy for as long as its cost takes to arrive.
struct Pick {
  /// The option of a Choice, or the place of a Budget's value in its range.
  std::size_t index = 0;
  /// The value of a Budget, or of a Fit's first constant.
  int value = 0;
  /// A Fit's constants, in the order of its ranges.
  std::array<int, detail::max_constants> values{};
  /// Picked to learn about it, and not because it is thought best.
  bool trial = false;
  /// For zonetrace's own use.
  detail::Ticket ticket;
};

/// The values that a constant may take. Neighbours should behave alike.
struct Range {
  /// `first`, `first + step` and so on, up or down to `last`.
  Range(std::string constant, int first, int last, int step = 1);
  Range(std::string constant, std::vector<int> in_order);
  /// `first`, twice that and so on, up to `last`.
  static Range doubling(std::string constant, int first, int last);
  /// Without this, a Fit starts in the middle and a Budget at the first value.
  Range starting_at(int value) const;

  std::string name;
  std::vector<int> values;
  std::optional<int> start;
};

/// What Choice, Fit and Budget share.
class Tuner {
 public:
  Tuner(Tuner&&) noexcept;
  Tuner& operator=(Tuner&&) noexcept;
  ~Tuner();

  /// Says what was wrong with the constructor's arguments. Such a tuner always picks the same.
  Result<void> status() const;

  Pick pick(const Context& context = {});
  /// At once or frames later, in any order, or never. Lower is better; NaN and infinity are left out.
  void report(const Pick& pick, double cost);
  void report(const Pick& pick, std::chrono::duration<double, std::nano> time);

  /// As pick() and report(), with the cost measured between the two, on one thread.
  Pick start(const Context& context = {});
  void finish(const Pick& pick);

  /// What it would pick if it were frozen: for a size that it has not met, the best of the nearest one.
  /// This is no decision, and its report is left out.
  Pick best(const Context& context = {}) const;
  /// "radix" or "tile=64 threads=4".
  std::string label(const Pick& pick) const;

  /// It is not picked again, in any context, while another is left. A Budget stays below it.
  void fail(const Pick& pick, std::string_view reason = {});
  /// The same by label.
  Result<void> fail(std::string_view option, std::string_view reason = {});

  /// While frozen, it picks the best that it knows and learns nothing.
  void freeze(bool frozen = true);
  /// Always picks this label, and learns nothing. An empty one ends that.
  Result<void> force(std::string_view option);
  /// Forgets all that was learnt or loaded, and the failures.
  void reset();

  /// What it chose, on what evidence, and what that gained.
  std::string explain() const;
  /// What it has had to work around: a missing counter, state that was set aside.
  std::vector<std::string> notes() const;

  /// Other tuners' and other devices' entries in the file are kept.
  Result<void> save(const std::filesystem::path& file) const;
  /// If the state is not for this tuner on this device, or is damaged, nothing changes but notes().
  Result<void> load(const std::filesystem::path& file);
  /// The same without a file.
  std::string json() const;
  Result<void> load_json(std::string_view text);

 protected:
  // For zonetrace's own use.
  explicit Tuner(std::unique_ptr<tuning::TunerImpl> impl);

  /// As start(), for a caller that is ready for `count` options or constants.
  Pick start_among(const Context& context, std::size_t count);

  template <class Work>
  decltype(auto) run_with_values(const Context& context, Work& work) {
    const Pick picked = start_among(context, detail::values_taken<Work>());
    return detail::call_then([&]() -> decltype(auto) { return detail::call_with(work, picked.values); },
                             [&] { finish(picked); });
  }

 private:
  friend struct tuning::TunerImpl;
  std::unique_ptr<tuning::TunerImpl> impl_;
};

/// Chooses among interchangeable implementations. The first is the one to use when nothing is known.
class Choice : public Tuner {
 public:
  Choice(std::string_view name, std::vector<std::string> options, const TunerOptions& settings = {});

  /// Takes a function for each option, runs and measures one, and returns what that returns.
  template <std::invocable... Options>
  decltype(auto) run(const Context& context, Options&&... options) {
    const Pick picked = start_among(context, sizeof...(options));
    return detail::call_then([&]() -> decltype(auto) { return detail::call_nth(picked.index, options...); },
                             [&] { finish(picked); });
  }
  template <std::invocable... Options>
  decltype(auto) run(Options&&... options) {
    return run(Context{}, options...);
  }
};

/// Fits up to 8 constants together.
class Fit : public Tuner {
 public:
  Fit(std::string_view name, std::vector<Range> ranges, const TunerOptions& settings = {});

  /// Runs and measures `work`, which takes an int for each range, and returns what that returns.
  template <class Work>
  decltype(auto) run(const Context& context, Work&& work) {
    return run_with_values(context, work);
  }
  template <class Work>
  decltype(auto) run(Work&& work) {
    return run_with_values({}, work);
  }
};

/// Holds the highest quality whose cost stays within a limit. The range goes from the cheapest value up.
class Budget : public Tuner {
 public:
  Budget(std::string_view name, Range quality, std::chrono::duration<double, std::nano> limit,
         const TunerOptions& settings = {});
  /// `limit` is in the unit of the costs.
  Budget(std::string_view name, Range quality, double limit, const TunerOptions& settings = {});

  /// Runs and measures `work`, which takes the value as an int, and returns what that returns.
  template <std::invocable<int> Work>
  decltype(auto) run(const Context& context, Work&& work) {
    return run_with_values(context, work);
  }
  template <std::invocable<int> Work>
  decltype(auto) run(Work&& work) {
    return run_with_values({}, work);
  }

  /// A limit that is not above 0 is left out.
  void set_limit(std::chrono::duration<double, std::nano> limit) { set_limit(limit.count()); }
  void set_limit(double limit);
  /// As Android gives it: 0 is cool, 1 is severe throttling, and NaN is left out.
  void set_thermal_headroom(double headroom);
};

}  // namespace zonetrace
