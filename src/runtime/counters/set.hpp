#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "runtime/counters/formula.hpp"
#include "runtime/counters/source.hpp"

namespace zonetrace::counters {

struct CounterSet::State {
  /// The input of a formula that is the time between two samples.
  static constexpr std::uint32_t elapsed_input = std::numeric_limits<std::uint32_t>::max();

  struct Entry {
    std::string name;
    Unit unit = Unit::count;
    /// It is a part of a whole, though counters that are read in turn may make it seem more.
    bool at_most_100 = false;
    /// Empty if it could not be opened. Its inputs count from `first_input`.
    std::optional<Formula> formula;
    std::size_t first_input = 0;
    std::string provider;
    std::string formula_text;
    Lack lack;
  };

  struct Running {
    std::unique_ptr<Session> session;
    std::size_t first_input = 0;
    std::size_t input_count = 0;
  };

  std::vector<Entry> entries;
  std::vector<Running> sessions;
  std::vector<std::string> notes;

  /// One of each for each input.
  std::vector<Tally> interval, total;
  /// One of each for each entry.
  std::vector<Reading> latest, summed;

  /// Null if no formula needs the time.
  Clock now = nullptr;
  std::int64_t opened_at = 0;
  std::int64_t sampled_at = 0;
  bool has_sample = false;
  /// There is one session, and each entry is the input at its own place. Its samples have a short way.
  bool is_plain = false;
  /// No input of the latest readings missed anything.
  bool readings_are_whole = false;

  void collect() {
    for (const Running& running : sessions)
      running.session->read({interval.data() + running.first_input, running.input_count});
  }
};

/// Gives each name to the first source that can count it, and starts those sources.
Result<std::unique_ptr<CounterSet::State>> open_state(const Sources& sources, Clock now,
                                                      std::span<const std::string> names,
                                                      const Options& options);

}  // namespace zonetrace::counters
