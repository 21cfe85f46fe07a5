#include "trace/sql/plan.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace zonetrace::trace {
namespace {

/// Fewer are usually the inner side of a join, whose order is of no use.
constexpr double fewest_rows_sorted = 8;

void add_step(std::string& steps, int column, Use use) {
  steps += {static_cast<char>(Plan::first_column + column), static_cast<char>(use)};
}

Use use_of(const SqlTable& table, sqlite3_index_info* info, int index) {
  const auto& constraint = info->aConstraint[index];
  if (constraint.usable == 0) return Use::nothing;
  const auto ascending = [&] { return table.ascends(constraint.iColumn); };
  switch (constraint.op) {
    case SQLITE_INDEX_CONSTRAINT_EQ:
    case SQLITE_INDEX_CONSTRAINT_IS:
      if (ascending()) return Use::exactly;
      if (constraint.iColumn == SqlTable::rowid_column) return Use::nothing;
      if (table.is_by_slice() && constraint.iColumn == SqlTable::slice_column) return Use::one_slice;
      // If SQLite goes through the list itself, it forgets the list's collation.
      if (table.holds_text(constraint.iColumn) && sqlite3_vtab_in(info, index, -1) != 0)
        return Use::by_hash_of_each;
      return constraint.op == SQLITE_INDEX_CONSTRAINT_EQ ? Use::by_hash : Use::by_hash_unless_null;
    case SQLITE_INDEX_CONSTRAINT_GT:
    case SQLITE_INDEX_CONSTRAINT_GE:
      return ascending() ? Use::at_least : Use::nothing;
    case SQLITE_INDEX_CONSTRAINT_LT:
    case SQLITE_INDEX_CONSTRAINT_LE:
      return ascending() ? Use::at_most : Use::nothing;
    default:
      return Use::nothing;
  }
}

/// Gives a guess at how many of the rows are left.
double plan_constraints(SqlTable& table, double rows, sqlite3_index_info* info, std::string& steps) {
  const auto take = [&](int index, Use use) {
    add_step(steps, info->aConstraint[index].iColumn, use);
    info->aConstraintUsage[index].argvIndex = static_cast<int>(steps.size() / 2);
  };
  const auto distinct = [&](int index) { return table.distinct_values(info->aConstraint[index].iColumn); };
  bool has_row_number = false;
  for (int i = 0; i < info->nConstraint; ++i) {
    const Use use = use_of(table, info, i);
    if (use == Use::one_slice) {
      take(i, use);
      return SqlTable::rows_of_a_slice;
    }
    has_row_number = has_row_number || (use == Use::exactly && distinct(i) >= rows - 1);
  }

  int bounds = 0;
  bool has_list = false;
  for (int i = 0; i < info->nConstraint; ++i) {
    const Use use = use_of(table, info, i);
    if (use == Use::nothing || (uses_hash(use) && has_row_number)) continue;
    if (use == Use::by_hash_of_each) {
      if (std::exchange(has_list, true)) continue;
      sqlite3_vtab_in(info, i, 1);
    }
    take(i, use);
    if (uses_hash(use) || use == Use::exactly) {
      rows /= std::max(distinct(i), 2.0);
    } else {
      bounds |= use == Use::at_least ? 1 : 2;
    }
  }
  // Both bounds of a time are usually a slice's, and so very close.
  return std::max(rows / (bounds == 3 ? 1000 : bounds != 0 ? 2 : 1), 1.0);
}

/// Takes on GROUP BY or ORDER BY where that is quicker than SQLite's sorter.
void plan_order(SqlTable& table, double rows, sqlite3_index_info* info, std::string& steps) {
  std::span terms(info->aOrderBy, static_cast<std::size_t>(info->nOrderBy));
  if (terms.empty()) return;
  // The rows start in this order. That also lets "the last sample before" stop at its first row.
  const bool by_time = table.ascends(terms.back().iColumn);
  const bool latest_first = by_time && terms.back().desc != 0;
  if (by_time) terms = terms.first(terms.size() - 1);

  // The sort gains only where values repeat. DISTINCT needs none at all.
  const double few = std::max(table.expected_rows() / 50, 1000.0);
  const auto repeats = [&](const auto& term) {
    return term.iColumn != SqlTable::rowid_column && !table.ascends(term.iColumn) &&
           table.distinct_values(term.iColumn) <= few &&
           table.columns()[static_cast<std::size_t>(term.iColumn)].unit == Unit::none;
  };
  if (!terms.empty() && (rows < fewest_rows_sorted || sqlite3_vtab_distinct(info) >= 2 ||
                         !std::all_of(terms.begin(), terms.end(), repeats)))
    return;
  for (std::size_t i = terms.size(); i-- > 0;)
    add_step(steps, terms[i].iColumn, terms[i].desc != 0 ? Use::sort_down : Use::sort_up);
  info->orderByConsumed = 1;
  info->idxNum = latest_first ? Plan::latest_first : 0;
}

}  // namespace

void make_plan(SqlTable& table, sqlite3_index_info* info) {
  const double all_rows = table.expected_rows() + 1;
  std::string steps;
  const double rows = plan_constraints(table, all_rows, info, steps);
  info->estimatedRows = static_cast<sqlite3_int64>(rows);
  info->estimatedCost = rows + (steps.empty() ? 0 : std::log2(all_rows) / 4);
  plan_order(table, rows, info, steps);
  info->idxStr = sqlite3_mprintf("%s", steps.c_str());
  info->needToFreeIdxStr = 1;
  if (info->idxStr == nullptr) throw std::bad_alloc();
}

}  // namespace zonetrace::trace
