#pragma once

#include <optional>
#include <vector>

#include "trace/analysis/selector.hpp"
#include "trace/analysis/why/explainer.hpp"

// What `why` explains when the user names no slice.
namespace zonetrace::trace {

inline constexpr std::size_t slowest_of_a_kind = 3;

struct DefaultSubjects {
  /// `none` stands for the stretch.
  std::vector<RowId> slices;
  /// For an ANR, or the worst frame that has no slice to explain. Rows are told apart by their slice, so
  /// there is only one.
  std::optional<Subject> stretch;
  /// What the stretch is, if it is that of an ANR.
  std::string note;
};

/// An ANR, the slowest app starts, then the frames that dropped most or took longest; or else the slowest
/// slices. With `at_least`, more of each.
DefaultSubjects default_subjects(Selector& selector, std::size_t at_least);

/// A thread's slice with no end counts with its time so far. An async one is often just never ended, and
/// comes last.
std::vector<RowId> slowest_first(const Model& m, const std::vector<RowId>& slices,
                                 std::size_t most = SIZE_MAX);

}  // namespace zonetrace::trace
