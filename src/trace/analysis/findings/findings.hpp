#pragma once

#include "trace/analysis/findings/finding.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::trace {

/// What looks wrong in a trace, costliest first. A command says FILE for the trace.
Findings ranked_findings(Explainer& explainer, const Filter& filter);

/// The same as kind, cost, detail, command.
Table findings_table(Explainer& explainer, const Filter& filter);

}  // namespace zonetrace::trace
