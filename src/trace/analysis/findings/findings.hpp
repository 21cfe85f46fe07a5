#pragma once

#include <string>
#include <vector>

#include "trace/analysis/selector.hpp"
#include "trace/analysis/why/explainer.hpp"
#include "trace/tables/schema.hpp"

namespace zonetrace::trace {

inline constexpr std::int64_t one_millisecond = 1'000'000;
/// A quarter of a frame at 60 Hz: less is not worth a person's time.
inline constexpr std::int64_t least_cost = 4 * one_millisecond;

/// When a problem was worst, and the thread, the CPU or the frame that had it.
struct Place {
  Interval span;
  Utid utid = none;
  std::uint32_t cpu = none;
  RowId frame = none;
  /// Of a frame.
  std::optional<std::int32_t> pid;
};

struct Finding {
  /// Filled in from its rule.
  std::string_view kind;
  std::int64_t cost;
  std::string detail;
  std::string command;
  Place worst;
};
using Findings = std::vector<Finding>;

struct FindingRule {
  std::string_view kind;
  /// In any order, and however little they cost.
  Findings (*find)(Explainer& explainer, Selector& selector);
};
std::span<const FindingRule> finding_rules();

/// What looks wrong in a trace, costliest first. A command says FILE for the trace.
Findings ranked_findings(Explainer& explainer, const Filter& filter, std::size_t most_of_a_kind = 3);

TableSchema finding_schema();
/// The same as a table.
Table findings_table(Explainer& explainer, const Filter& filter, std::size_t most_of_a_kind = 3);

}  // namespace zonetrace::trace
