#pragma once

#include <functional>

#include "trace/analysis/why/subjects.hpp"
#include "zonetrace/trace.hpp"

// What `why` explains, given what the user asked for.
namespace zonetrace::trace {

/// Throws Failure.
Subjects subjects_of(const Model& model, const WhyRequest& request);
/// For a page: no more than `most` slices, and with a note if there are. Past the usual length of a page, it
/// also takes more of the slowest where the user named none.
Subjects subjects_of(const Model& model, const WhyRequest& request, std::size_t most);
/// Every slice that passes the filter.
Subjects all_subjects(const Model& model, const Filter& filter);
/// Gives a function from a slice to its part of all_subjects(). For `none` that is only the notes.
std::function<Subjects(RowId)> subject_by_subject(const Model& model, const Filter& filter);

}  // namespace zonetrace::trace
