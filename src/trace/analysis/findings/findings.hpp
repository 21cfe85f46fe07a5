#pragma once

#include "trace/analysis/findings/finding.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::trace {

/// What looks wrong in a trace, costliest first. A command says FILE for the trace.
Findings ranked_findings(Explainer& explainer, const Filter& filter, std::size_t most_of_a_kind = 3);

/// The same as a table.
Table findings_table(Explainer& explainer, const Filter& filter, std::size_t most_of_a_kind = 3);

}  // namespace zonetrace::trace
