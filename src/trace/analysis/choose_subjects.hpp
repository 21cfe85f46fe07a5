#pragma once

#include "trace/analysis/why/subjects.hpp"
#include "zonetrace/trace.hpp"

// What `why` explains, given what the user asked for.
namespace zonetrace::trace {

/// Throws Failure.
Subjects subjects_of(const Model& model, const WhyRequest& request);
/// Every slice that passes the filter.
Subjects all_subjects(const Model& model, const Filter& filter);

}  // namespace zonetrace::trace
