#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "trace/model/model.hpp"
#include "zonetrace/table.hpp"

namespace zonetrace::trace {

class Selector;

/// What SQL needs to know of a column to plan a query.
struct ColumnTraits {
  enum class Type { integer, number, text };

  Type type = Type::integer;
  /// Never NULL and never smaller than in the row before.
  bool ascending = false;
  /// A guess at how many different values it has.
  double distinct = 10;
};

/// One of the trace's tables as a view of the model: making it copies nothing.
struct TableView {
  Table table;
  std::vector<ColumnTraits> traits;
};

struct TableKind {
  std::string_view name;
  TableView (*view)(const std::shared_ptr<const Model>&);
  /// The rows that pass; null if no filter applies to this table.
  std::vector<RowId> (*select)(Selector&);
  /// Why a trace may have no such rows.
  std::string_view when_empty;
};

std::span<const TableKind> table_kinds();

}  // namespace zonetrace::trace
