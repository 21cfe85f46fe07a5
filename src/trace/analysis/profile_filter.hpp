#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/profile/data.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::trace {

enum class ProfileSource { saved, folded, trace };

/// A profile from any kind of file, and what a person should be told of it.
struct LoadedProfile {
  ProfileSource source = ProfileSource::saved;
  profiles::Data data;
  std::vector<std::string> notes;
  /// Reasons why answers may be wrong.
  std::vector<std::string> warnings;
  /// Null unless it was read from a trace.
  std::shared_ptr<const Model> model;
  /// With it: folds a cut of that trace in the same way.
  std::function<LoadedProfile(const Model&)> fold_cut;
};

struct ProfileFilter {
  /// `names` keeps the zones that match, as the outermost ones, and all that is within them.
  Filter rows;
  /// The kinds of a trace's slices. With none: those of threads, or all if threads have none.
  std::vector<std::string> kinds;
  /// Puts each thread's zones under a root with its name.
  bool by_thread = false;
};

/// For a saved profile or folded stacks. Throws Failure for a filter that only a trace can answer.
void apply_filter(LoadedProfile& profile, const ProfileFilter& filter);
/// Its filter by names alone, with no notes.
void keep_zones(profiles::Data& data, const std::vector<std::string>& names);
void put_under_thread_names(profiles::Data& data);

}  // namespace zonetrace::trace
