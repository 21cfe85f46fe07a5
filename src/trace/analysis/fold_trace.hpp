#pragma once

#include <optional>
#include <string>

#include "trace/analysis/profile_filter.hpp"
#include "trace/model/model.hpp"

namespace zonetrace::trace {

struct SampleChoice {
  /// Takes the stack samples of a trace that has slices too.
  bool wanted = false;
  /// Takes the samples of this event, with `*` as a wildcard.
  std::optional<std::string> event;
};

/// A trace as a profile. Slices and samples cover the same time, so it takes one of the two: the slices of
/// threads if any pass the filter, else stack samples, else other slices. Throws Failure.
LoadedProfile fold_trace(const Model& model, const ProfileFilter& filter, const SampleChoice& samples = {});

}  // namespace zonetrace::trace
