#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "trace/analysis/why/why.hpp"
#include "trace/tables/schema.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::trace {

/// What the rows of an analysis assert, as lists of columns. tests/laws/ holds every analysis to
/// it: after a gap, a cut or a conversion, a row says nothing that the whole trace does not. NULL and
/// `unknown` say nothing.
struct Claims {
  /// What a row is about.
  std::string_view subject;
  /// They are the whole trace's.
  std::string_view verdicts;
  /// Added up for a subject, they are at most the whole trace's.
  std::string_view amounts;
  /// They narrow the subject, and may be unknown even in an undamaged part.
  std::string_view particulars;
  /// A row asserts nothing where the first is NULL, or the second is 1.
  std::string_view if_known;
  std::string_view unless;
  /// A row depends only on the time of its slice, or of its `ts` and `dur`. If that is undamaged, so is the
  /// row.
  bool is_local = false;
  /// For a table that shows only its most important rows: all of them.
  Table (*unabridged)(const std::shared_ptr<const Model>& model) = nullptr;
};

/// A table that is worked out when it is asked for. Listing one makes it known to Trace::table() and to SQL.
struct Analysis {
  using Explain = std::function<Table(const Subjects&)>;

  TableSchema schema;
  Claims claims;
  Table (*whole)(const std::shared_ptr<const Model>& model, const Filter& filter) = nullptr;
  /// In place of `whole`, for a table that has rows for each slice and starts with `slice_id`.
  Explain (*for_subjects)(const std::shared_ptr<const Model>& model) = nullptr;

  std::string_view name() const { return schema.name(); }
  /// With `for_subjects`: gives a function from a slice, or `none`, to its part of the table.
  std::function<Table(RowId)> slice_by_slice(const std::shared_ptr<const Model>& model,
                                             const Filter& filter) const;
};

// Sums over the scheduler's rows that pass a filter.
TableSchema sched_latency_schema();
Table sched_latency_table(const Model& model, const Filter& filter);
TableSchema cpu_time_schema();
Table cpu_time_table(const Model& model, const Filter& filter);
TableSchema frequency_time_schema();
Table frequency_time_table(const Model& model, const Filter& filter);

std::span<const Analysis> analyses();
/// Null if there is none.
const Analysis* find_analysis(std::string_view name);

/// Every table that users can name: the model's, then the analyses.
std::vector<const TableSchema*> shown_tables();
/// The rows of one of those that pass.
Table table_of(const std::shared_ptr<const Model>& model, const TableSchema& schema, const Filter& filter);

}  // namespace zonetrace::trace
