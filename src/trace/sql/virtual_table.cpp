#include "trace/sql/virtual_table.hpp"

#include <algorithm>
#include <cmath>

#include "trace/sql/cells.hpp"

// Constraints only narrow the rows that are offered: SQLite still checks each one, with its own rules for
// types.
namespace zonetrace::trace {
namespace {

using Type = ColumnTraits::Type;

// A plan is two characters for each constraint: its column, and one of these.
constexpr char first_column = 'A';
constexpr char by_hash = '#';
constexpr char by_hash_unless_null = '~';
constexpr char exactly = '=';
constexpr char at_least = '>';
constexpr char at_most = '<';

constexpr int rowid_column = -1;
/// SQLite's number for a plan.
constexpr int latest_first = 1;

bool uses_hash(char use) { return use == by_hash || use == by_hash_unless_null; }

struct VirtualTable : sqlite3_vtab {
  SqlTable* table;
};

struct Cursor : sqlite3_vtab_cursor {
  SqlTable* table;
  const Table* rows;
  /// The rows of an index's bucket; null for the table's own rows.
  const std::uint32_t* listed;
  std::size_t at;
  std::size_t end;
  /// Rows are then taken from `end` down to `at`.
  bool backwards;
  std::string scratch;
  std::vector<std::size_t> key_columns;
  std::vector<Cell> key;

  std::size_t row(std::size_t position) const { return listed != nullptr ? listed[position] : position; }

  std::size_t current_row() const { return row(backwards ? end - 1 : at); }

  std::int64_t ascending_value(std::size_t position, int column) {
    if (column == rowid_column) return static_cast<std::int64_t>(row(position));
    return std::get<std::int64_t>(rows->cell(row(position), static_cast<std::size_t>(column), scratch));
  }

  /// The first position left whose value in this ascending column is `past` what is looked for.
  template <class Past>
  std::size_t first_where(int column, Past past) {
    std::size_t low = at;
    for (std::size_t high = end; low < high;) {
      const std::size_t middle = low + (high - low) / 2;
      if (past(ascending_value(middle, column))) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
};

std::string_view declared_type(const Column& column, const ColumnTraits& traits) {
  if (column.unit == Unit::timestamp) return "TIMESTAMP INTEGER";
  if (column.unit == Unit::duration) return "DURATION INTEGER";
  return traits.type == Type::text ? "TEXT" : traits.type == Type::number ? "NUMERIC" : "INTEGER";
}

int connect_table(sqlite3* connection, void* source, int, const char* const*, sqlite3_vtab** out, char**) {
  auto* table = static_cast<SqlTable*>(source);
  int declared = SQLITE_OK;
  const int status = sqlite_status_of([&] {
    table->find_columns();
    std::string schema = "CREATE TABLE x(";
    for (std::size_t i = 0; i < table->columns().size(); ++i) {
      schema.append(table->columns()[i].name)
          .append(" ")
          .append(declared_type(table->columns()[i], table->traits(static_cast<int>(i))));
      schema += i + 1 < table->columns().size() ? ',' : ')';
    }
    declared = sqlite3_declare_vtab(connection, schema.c_str());
    if (declared == SQLITE_OK) *out = new VirtualTable{{}, table};
  });
  return status != SQLITE_OK ? status : declared;
}

int disconnect_table(sqlite3_vtab* table) {
  delete static_cast<VirtualTable*>(table);
  return SQLITE_OK;
}

/// How a constraint can be used, or 0.
char use_of(const SqlTable& table, sqlite3_index_info* info, int index) {
  const auto& constraint = info->aConstraint[index];
  if (constraint.usable == 0) return 0;
  const auto ascending = [&] { return table.traits(constraint.iColumn).ascending; };
  switch (constraint.op) {
    case SQLITE_INDEX_CONSTRAINT_EQ:
    case SQLITE_INDEX_CONSTRAINT_IS:
      if (ascending()) return exactly;
      if (sqlite3_stricmp(sqlite3_vtab_collation(info, index), "BINARY") != 0) return 0;
      return constraint.op == SQLITE_INDEX_CONSTRAINT_EQ ? by_hash : by_hash_unless_null;
    case SQLITE_INDEX_CONSTRAINT_GT:
    case SQLITE_INDEX_CONSTRAINT_GE:
      return ascending() ? at_least : char{0};
    case SQLITE_INDEX_CONSTRAINT_LT:
    case SQLITE_INDEX_CONSTRAINT_LE:
      return ascending() ? at_most : char{0};
    default:
      return 0;
  }
}

void make_plan(SqlTable& table, sqlite3_index_info* info) {
  const double all_rows = static_cast<double>(table.rows().row_count()) + 1;
  bool has_row_number = false;
  for (int i = 0; i < info->nConstraint; ++i) {
    if (use_of(table, info, i) != exactly) continue;
    has_row_number = has_row_number || table.traits(info->aConstraint[i].iColumn).distinct >= all_rows - 1;
  }

  std::string plan;
  double rows = all_rows;
  int bounds = 0;
  for (int i = 0; i < info->nConstraint; ++i) {
    const char use = use_of(table, info, i);
    if (use == 0 || (uses_hash(use) && has_row_number)) continue;
    const int column = info->aConstraint[i].iColumn;
    plan += {static_cast<char>(first_column + column), use};
    info->aConstraintUsage[i].argvIndex = static_cast<int>(plan.size() / 2);
    if (uses_hash(use) || use == exactly) {
      rows /= std::max(table.traits(column).distinct, 2.0);
    } else {
      bounds |= use == at_least ? 1 : 2;
    }
  }
  // Both bounds of a time are usually a slice's, and so very close.
  rows = std::max(rows / (bounds == 3 ? 1000 : bounds != 0 ? 2 : 1), 1.0);
  info->estimatedRows = static_cast<sqlite3_int64>(rows);
  info->estimatedCost = rows + (plan.empty() ? 0 : std::log2(all_rows) / 4);
  info->idxStr = sqlite3_mprintf("%s", plan.c_str());
  info->needToFreeIdxStr = 1;
  if (info->idxStr == nullptr) throw std::bad_alloc();

  // This also lets "the last sample before" stop at its first row.
  if (info->nOrderBy == 1 && table.traits(info->aOrderBy[0].iColumn).ascending) {
    info->orderByConsumed = 1;
    info->idxNum = info->aOrderBy[0].desc != 0 ? latest_first : 0;
  }
}

/// The value as a cell of a column of this type would hold it; empty where only SQLite can compare the two.
std::optional<Cell> comparable(sqlite3_value* value, Type type) {
  const Cell cell = cell_of(value);
  if (std::holds_alternative<std::monostate>(cell)) return cell;
  if (std::holds_alternative<std::string_view>(cell) != (type == Type::text)) return std::nullopt;
  const auto* real = std::get_if<double>(&cell);
  const bool whole = real != nullptr && *real == std::trunc(*real) && std::abs(*real) < 0x1p63;
  return whole ? Cell(static_cast<std::int64_t>(*real)) : cell;
}

void narrow_to_bucket(Cursor& cursor, std::string_view plan, sqlite3_value** values) {
  cursor.key_columns.clear();
  cursor.key.clear();
  for (std::size_t i = 0; i < plan.size() / 2; ++i) {
    const int column = plan[2 * i] - first_column;
    const char use = plan[2 * i + 1];
    const auto value = comparable(values[i], cursor.table->traits(column).type);
    const bool null = value && std::holds_alternative<std::monostate>(*value);
    if (null && use != by_hash_unless_null) {
      cursor.end = 0;
      return;
    }
    if (!uses_hash(use) || !value || null) continue;
    cursor.key_columns.push_back(static_cast<std::size_t>(column));
    cursor.key.push_back(*value);
  }
  if (cursor.key.empty()) return;
  const auto bucket = cursor.table->index(cursor.key_columns).find(cursor.key);
  cursor.listed = bucket.data();
  cursor.end = bucket.size();
}

void narrow_to_range(Cursor& cursor, int column, char use, sqlite3_value* value) {
  const std::optional<Cell> bound = comparable(value, Type::integer);
  std::int64_t low = 0;
  std::int64_t high = 0;
  if (const auto* integer = bound ? std::get_if<std::int64_t>(&*bound) : nullptr) {
    low = high = *integer;
  } else if (const auto* real = bound ? std::get_if<double>(&*bound) : nullptr;
             real && std::abs(*real) < 0x1p63) {
    low = static_cast<std::int64_t>(std::floor(*real));
    high = low + 1;
  } else {
    return;
  }
  if (use != at_most) cursor.at = cursor.first_where(column, [low](std::int64_t v) { return v >= low; });
  if (use != at_least) cursor.end = cursor.first_where(column, [high](std::int64_t v) { return v > high; });
}

int start_scan(sqlite3_vtab_cursor* base, int order, const char* plan_text, int, sqlite3_value** values) {
  return sqlite_status_of([&] {
    Cursor& cursor = *static_cast<Cursor*>(base);
    const std::string_view plan = plan_text;
    cursor.rows = &cursor.table->rows();
    cursor.listed = nullptr;
    cursor.backwards = order == latest_first;
    cursor.at = 0;
    cursor.end = cursor.rows->row_count();
    narrow_to_bucket(cursor, plan, values);
    for (std::size_t i = 0; i < plan.size(); i += 2) {
      if (uses_hash(plan[i + 1])) continue;
      narrow_to_range(cursor, plan[i] - first_column, plan[i + 1], values[i / 2]);
    }
  });
}

int read_column(sqlite3_vtab_cursor* base, sqlite3_context* context, int column) {
  return sqlite_status_of([&] {
    Cursor& cursor = *static_cast<Cursor*>(base);
    cursor.scratch.clear();
    const Cell cell =
        cursor.rows->cell(cursor.current_row(), static_cast<std::size_t>(column), cursor.scratch);
    set_result(context, cell, cursor.scratch.empty());
  });
}

sqlite3_module make_module() {
  sqlite3_module module{};
  // Being the same function would make every module a table by its own name too.
  module.xCreate = [](sqlite3* connection, void* source, int count, const char* const* words,
                      sqlite3_vtab** out,
                      char** error) { return connect_table(connection, source, count, words, out, error); };
  module.xConnect = connect_table;
  module.xDisconnect = module.xDestroy = disconnect_table;
  module.xBestIndex = [](sqlite3_vtab* table, sqlite3_index_info* info) {
    return sqlite_status_of([&] { make_plan(*static_cast<VirtualTable*>(table)->table, info); });
  };
  module.xOpen = [](sqlite3_vtab* table, sqlite3_vtab_cursor** out) {
    return sqlite_status_of([&] { *out = new Cursor{{}, static_cast<VirtualTable*>(table)->table}; });
  };
  module.xClose = [](sqlite3_vtab_cursor* cursor) {
    delete static_cast<Cursor*>(cursor);
    return SQLITE_OK;
  };
  module.xFilter = start_scan;
  module.xNext = [](sqlite3_vtab_cursor* base) {
    Cursor& cursor = *static_cast<Cursor*>(base);
    cursor.backwards ? --cursor.end : ++cursor.at;
    return SQLITE_OK;
  };
  module.xEof = [](sqlite3_vtab_cursor* cursor) {
    return static_cast<Cursor*>(cursor)->at >= static_cast<Cursor*>(cursor)->end ? 1 : 0;
  };
  module.xColumn = read_column;
  module.xRowid = [](sqlite3_vtab_cursor* base, sqlite3_int64* id) {
    const auto* cursor = static_cast<Cursor*>(base);
    *id = static_cast<sqlite3_int64>(cursor->current_row());
    return SQLITE_OK;
  };
  return module;
}

}  // namespace

ColumnTraits SqlTable::traits(int column) const {
  if (column != rowid_column) return whole_.traits[static_cast<std::size_t>(column)];
  return {.ascending = true, .distinct = static_cast<double>(whole_.table.row_count())};
}

const Table& SqlTable::rows() {
  was_read_ = true;
  if (!rows_) rows_ = make_rows_();
  return *rows_;
}

const HashIndex& SqlTable::index(const std::vector<std::size_t>& columns) {
  return indexes_.try_emplace(columns, rows(), columns).first->second;
}

void SqlTable::find_columns() {
  if (has_columns()) return;
  whole_.table = rows();
  std::string scratch;
  for (std::size_t column = 0; column < columns().size(); ++column) {
    Cell first;
    for (std::size_t row = 0; row < whole_.table.row_count() && std::holds_alternative<std::monostate>(first);
         ++row) {
      first = whole_.table.cell(row, column, scratch);
    }
    const bool is_id = columns()[column].name.ends_with("id");
    whole_.traits.push_back(
        {.type = std::holds_alternative<std::string_view>(first) ? Type::text : Type::number,
         .distinct = is_id ? static_cast<double>(whole_.table.row_count()) / 4 : 10});
  }
}

int create_virtual_table(sqlite3* connection, SqlTable& table) {
  // A module that cannot create tables is itself one, which is connected when a query first names it.
  static const sqlite3_module created = make_module();
  static const sqlite3_module on_demand = [] {
    sqlite3_module module = make_module();
    module.xCreate = nullptr;
    return module;
  }();
  if (!table.has_columns())
    return sqlite3_create_module(connection, table.name().c_str(), &on_demand, &table);

  const std::string module_name = "zonetrace_" + table.name();
  const int status = sqlite3_create_module(connection, module_name.c_str(), &created, &table);
  if (status != SQLITE_OK) return status;
  const std::string create = "CREATE VIRTUAL TABLE " + table.name() + " USING " + module_name;
  return sqlite3_exec(connection, create.c_str(), nullptr, nullptr, nullptr);
}

Unit unit_of_declared_type(const char* type) {
  const std::string_view declared = type != nullptr ? type : "";
  return declared == "TIMESTAMP INTEGER"  ? Unit::timestamp
         : declared == "DURATION INTEGER" ? Unit::duration
                                          : Unit::none;
}

}  // namespace zonetrace::trace
