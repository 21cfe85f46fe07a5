#pragma once

#include "trace/analysis/why/explainer.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::trace {

/// kind, cost, detail, command: what looks wrong in a trace, costliest first. A command says FILE for the
/// trace.
Table findings_table(Explainer& explainer, const Filter& filter);

}  // namespace zonetrace::trace
