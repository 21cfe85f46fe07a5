#pragma once

#include <optional>

#include "trace/analysis/profile_filter.hpp"
#include "trace/analysis/weighed_tree.hpp"
#include "trace/analysis/why/explainer.hpp"
#include "trace/export/view/page.hpp"
#include "zonetrace/view.hpp"

// What goes into a page. All of it throws Failure.
namespace zonetrace::trace::page {

/// All that it takes to read the trace back.
void add_model(Page& page, const Model& model);

/// The summary, findings, frames and starts, and each slice's explanation.
Page answers_of(const Model& model, const std::vector<std::string>& notes);

/// `why` and its chain for every slice, and after them for `stretches`. `favoured` slices are explained
/// whatever they cost.
void add_explanations(Page& page, Explainer& explainer, const std::vector<Subject>& favoured,
                      const std::vector<Subject>& stretches);

/// The rows of `hotspots`, unless there are none. Says whether there were.
bool add_hot_spots(Page& page, const LoadedProfile& profile, std::optional<Metric> metric);

void add_changes(Page& page, const Comparison& comparison);

}  // namespace zonetrace::trace::page
