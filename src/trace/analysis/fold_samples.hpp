#pragma once

#include <optional>
#include <string>

#include "trace/analysis/profile_filter.hpp"
#include "trace/model/model.hpp"

namespace zonetrace::trace {

/// Adds up the stack samples of one event by their chains of functions. With no `event`, that is the one that
/// best stands for CPU time. A part of fold_trace(). Throws Failure.
LoadedProfile fold_samples(const Model& model, const Filter& filter, const std::optional<std::string>& event);

}  // namespace zonetrace::trace
