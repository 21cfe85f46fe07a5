#pragma once

#include <optional>
#include <string>

#include "trace/analysis/profile_filter.hpp"
#include "trace/model/model.hpp"
#include "zonetrace/compare.hpp"

namespace zonetrace::trace {

struct SampleChoice {
  /// What the caller will weigh by. Samples and bytes choose their own rows.
  std::optional<ZoneWeight> weight;
  /// Takes the samples of this event, with `*` as a wildcard.
  std::optional<std::string> event;
};

/// A trace as a profile. Slices and samples cover the same time, so it takes one of the two: the slices of
/// threads if any pass the filter, else stack samples, else other slices. It takes the heap profile
/// if bytes are asked for, or if there is neither. Throws Failure.
LoadedProfile fold_trace(const Model& model, const ProfileFilter& filter, const SampleChoice& samples = {});

// The three ways of fold_trace().

/// Adds up a trace's slices by their chains of base names. Only time within the filter's range counts.
LoadedProfile fold_slices(const Model& model, const ProfileFilter& filter);
/// Adds up the stack samples of one event by their chains of functions. With no `event`, that is the one that
/// best stands for CPU time.
LoadedProfile fold_samples(const Model& model, const Filter& filter, const std::optional<std::string>& event);
/// Adds up the table `allocation` by its chains of functions.
LoadedProfile fold_allocations(const Model& model, const Filter& filter);
/// Has no zones yet.
profiles::Thread profile_thread(const Model& model, Utid utid);

}  // namespace zonetrace::trace
