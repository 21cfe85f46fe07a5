#pragma once

#include <string>
#include <vector>

#include "runtime/profile/measures.hpp"
#include "runtime/text/quantities.hpp"
#include "trace/analysis/selector.hpp"
#include "trace/analysis/why/explainer.hpp"

namespace zonetrace::trace {

inline constexpr std::int64_t one_millisecond = 1'000'000;
/// A quarter of a frame at 60 Hz: less is not worth a person's time.
inline constexpr std::int64_t least_cost = 4 * one_millisecond;

/// When a trouble was worst, and the thread, the CPU or the frame that had it.
struct Place {
  Interval span;
  Utid utid = none;
  std::uint32_t cpu = none;
  RowId frame = none;
  /// Of a frame.
  std::optional<std::int32_t> pid;
};

struct Finding {
  std::string_view kind;
  std::int64_t cost;
  std::string detail;
  std::string command;
  Place worst;
};
using Findings = std::vector<Finding>;

/// Occasions of one trouble.
struct Trouble {
  std::int64_t cost = 0;
  std::int64_t count = 0;
  std::int64_t worst_cost = -1;
  Interval worst;

  void add(Interval when, std::int64_t its_cost) {
    profiles::add_to(cost, its_cost);
    ++count;
    if (its_cost > worst_cost) std::tie(worst_cost, worst) = std::pair(its_cost, when);
  }
  std::string range() const {
    return "--from " + text::format_timestamp(worst.from) + " --to " + text::format_timestamp(worst.to);
  }
};

Findings long_waits(Selector& selector);
Findings main_threads_in_io(Selector& selector);
Findings priority_inversions(Explainer& explainer, const Selector& selector);
Findings capped_frequencies(Selector& selector);
Findings interrupt_storms(const Selector& selector);

}  // namespace zonetrace::trace
