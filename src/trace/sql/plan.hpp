#pragma once

#include <sqlite3.h>

#include <string_view>

#include "trace/sql/sql_table.hpp"

namespace zonetrace::trace {

/// What a scan does with a column.
enum class Use : char {
  nothing = 0,
  by_hash = '#',
  by_hash_unless_null = '~',
  /// For each text of an IN list.
  by_hash_of_each = '*',
  /// These three search an ascending column.
  exactly = '=',
  at_least = '>',
  at_most = '<',
  /// Works out the rows of that slice alone.
  one_slice = '@',
  sort_up = '+',
  sort_down = '-',
};

inline bool uses_hash(Use use) {
  return use == Use::by_hash || use == Use::by_hash_unless_null || use == Use::by_hash_of_each;
}
inline bool searches(Use use) { return use == Use::exactly || use == Use::at_least || use == Use::at_most; }

/// How to scan a table, in the form that SQLite keeps and `explain query plan` shows: a number, and two
/// characters for each step. First come the constraints, in the order of their values, and then the sorts, in
/// the order to do them.
struct Plan {
  static constexpr char first_column = 'A';
  static constexpr int latest_first = 1;

  int number;
  std::string_view steps;

  std::size_t size() const { return steps.size() / 2; }
  int column(std::size_t step) const { return steps[2 * step] - first_column; }
  Use use(std::size_t step) const { return static_cast<Use>(steps[2 * step + 1]); }
};

/// Answers SQLite's xBestIndex.
void make_plan(SqlTable& table, sqlite3_index_info* info);

}  // namespace zonetrace::trace
