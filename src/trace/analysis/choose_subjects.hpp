#pragma once

#include <functional>

#include "trace/analysis/why/why.hpp"
#include "zonetrace/trace.hpp"

// What `why` explains, given what the user asked for.
namespace zonetrace::trace {

/// With `most`, for a page: no more slices than that, and with a note if there are. Past the usual length of
/// a page, it also takes more of the slowest where the user named none. Throws Failure.
Subjects subjects_of(const Model& model, const WhyRequest& request, std::optional<std::size_t> most = {});
/// Every slice that passes the filter.
Subjects all_subjects(const Model& model, const Filter& filter);
/// Gives a function from a slice to its part of all_subjects(). For `none` that is only the notes.
std::function<Subjects(RowId)> subject_by_subject(const Model& model, const Filter& filter);

}  // namespace zonetrace::trace
