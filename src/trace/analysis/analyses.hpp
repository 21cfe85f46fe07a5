#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "trace/analysis/why/subjects.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::trace {

/// A table that is worked out when it is asked for. Listing one makes it known to Trace::table() and to SQL.
struct Analysis {
  using Explain = std::function<Table(const Subjects&)>;

  std::string_view name;
  Table (*whole)(const std::shared_ptr<const Model>& model, const Filter& filter) = nullptr;
  /// In place of `whole`, for a table that has rows for each slice and starts with `slice_id`.
  Explain (*for_subjects)(const std::shared_ptr<const Model>& model) = nullptr;
  /// With `for_subjects`: SQL needs the types before there are rows to tell them by.
  std::span<const std::string_view> text_columns;

  Table run(const std::shared_ptr<const Model>& model, const Filter& filter) const;
  /// With `for_subjects`: gives a function from a slice, or `none`, to its part of what run() gives.
  std::function<Table(RowId)> slice_by_slice(const std::shared_ptr<const Model>& model,
                                             const Filter& filter) const;
};

std::span<const Analysis> analyses();

}  // namespace zonetrace::trace
