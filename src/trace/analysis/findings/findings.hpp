#pragma once

#include <string>
#include <vector>

#include "trace/analysis/selector.hpp"
#include "trace/analysis/why/diagnosis/diagnosis.hpp"
#include "trace/analysis/why/explainer.hpp"
#include "trace/tables/schema.hpp"

namespace zonetrace::trace {

class Inquiry;

/// When a problem was worst, and the thread, the CPU or the frame that had it.
struct Place {
  Interval span;
  Utid utid = none;
  std::uint32_t cpu = none;
  RowId frame = none;
  /// Where no one thread is the victim.
  std::optional<std::int32_t> pid;
};

/// The most important comes first.
enum class Impact : std::uint8_t {
  /// The user lost an app, or it hung.
  fatal,
  felt_in_foreground,
  felt,
  /// It held up a program, and the trace does not show that the user noticed.
  delay,
  /// It only used up the device.
  waste,
};

struct Finding {
  /// Filled in from its rule.
  std::string_view kind;
  std::int64_t cost = 0;
  std::string detail;
  /// It says FILE for the trace.
  std::string command;
  Place worst;
  Diagnosis diagnosis = Diagnosis::unknown;
  /// If a rule leaves it empty, it becomes the diagnosis's.
  std::string advice;
  Impact impact = Impact::delay;
  /// The time that the user is known to have lost, where that is not its cost. It then ranks by this.
  std::optional<std::int64_t> felt_dur;
};
using Findings = std::vector<Finding>;

/// What is wrong in a trace: by impact, and then costliest first. An inquiry can be asked only once.
Findings ranked_findings(Inquiry& inquiry);
Findings ranked_findings(Explainer& explainer, const Filter& filter);

/// Gives a clause a capital, unless it begins with a name.
std::string as_sentence(std::string clause);

TableSchema finding_schema();
Table findings_table(const Model& model, const Findings& findings);
Table findings_table(Explainer& explainer, const Filter& filter);
/// With Coverage::unabridged.
Table unabridged_findings_table(Explainer& explainer);

}  // namespace zonetrace::trace
