#include "trace/sql/virtual_table.hpp"

#include <fmt/format.h>

#include "trace/model/failure.hpp"
#include "trace/sql/scan.hpp"

namespace zonetrace::trace {
namespace {

struct VirtualTable : sqlite3_vtab {
  SqlTable* table;
};

struct Cursor : sqlite3_vtab_cursor {
  Scan scan;
};

Scan& scan_of(sqlite3_vtab_cursor* cursor) { return static_cast<Cursor*>(cursor)->scan; }

struct DeclaredType {
  std::string_view words;
  ColumnType type;
  Unit unit = Unit::none;
};

/// SQLite follows a column's declared type through aliases, views and subqueries, and so its unit too.
constexpr DeclaredType declared_types[] = {{"TIMESTAMP INTEGER", ColumnType::integer, Unit::timestamp},
                                           {"DURATION INTEGER", ColumnType::integer, Unit::duration},
                                           {"BYTES INTEGER", ColumnType::integer, Unit::bytes},
                                           {"INTEGER", ColumnType::integer},
                                           {"REAL", ColumnType::real},
                                           {"NUMERIC", ColumnType::number},
                                           {"TEXT", ColumnType::text}};

int connect_table(sqlite3* connection, void* source, int, const char* const*, sqlite3_vtab** out,
                  char**) try {
  auto* table = static_cast<SqlTable*>(source);
  std::vector<std::string> columns;
  for (const Column& column : table->columns()) {
    // Only with NOT NULL does min(ts) stop at its first row.
    const char* constraint = table->ascends(static_cast<int>(columns.size())) ? " NOT NULL" : "";
    columns.push_back(
        fmt::format("{} {}{}", column.name, declared_type(column.type, column.unit), constraint));
  }
  const int status =
      sqlite3_declare_vtab(connection, fmt::format("CREATE TABLE x({})", fmt::join(columns, ",")).c_str());
  if (status == SQLITE_OK) *out = new VirtualTable{{}, table};
  return status;
} catch (const std::bad_alloc&) {
  return SQLITE_NOMEM;
}

/// Runs a callback's body: no exception may unwind through SQLite. An analysis may refuse.
template <class Body>
int status_for(sqlite3_vtab* table, Body body) try {
  body();
  return SQLITE_OK;
} catch (const std::bad_alloc&) {
  return SQLITE_NOMEM;
} catch (const Failure& refusal) {
  table->zErrMsg = sqlite3_mprintf("%s", refusal.what());
  return SQLITE_ERROR;
}

/// A module that cannot create tables is itself one, which is connected when a query first names it.
sqlite3_module make_module(bool creates_tables) {
  sqlite3_module module{};
  // Being the same function would make every module a table by its own name too.
  if (creates_tables) module.xCreate = [](auto... arguments) { return connect_table(arguments...); };
  module.xConnect = connect_table;
  module.xDisconnect = module.xDestroy = [](sqlite3_vtab* table) {
    delete static_cast<VirtualTable*>(table);
    return SQLITE_OK;
  };
  module.xBestIndex = [](sqlite3_vtab* table, sqlite3_index_info* info) {
    return status_for(table, [&] { make_plan(*static_cast<VirtualTable*>(table)->table, info); });
  };
  module.xOpen = [](sqlite3_vtab* table, sqlite3_vtab_cursor** out) {
    return status_for(table, [&] { *out = new Cursor{{}, Scan(*static_cast<VirtualTable*>(table)->table)}; });
  };
  module.xClose = [](sqlite3_vtab_cursor* cursor) {
    delete static_cast<Cursor*>(cursor);
    return SQLITE_OK;
  };
  module.xFilter = [](sqlite3_vtab_cursor* cursor, int number, const char* steps, int count,
                      sqlite3_value** values) {
    const std::span constraints(values, static_cast<std::size_t>(count));
    return status_for(cursor->pVtab, [&] { scan_of(cursor).start({number, steps}, constraints); });
  };
  module.xNext = [](sqlite3_vtab_cursor* cursor) {
    scan_of(cursor).advance();
    return SQLITE_OK;
  };
  module.xEof = [](sqlite3_vtab_cursor* cursor) { return scan_of(cursor).is_done() ? 1 : 0; };
  module.xColumn = [](sqlite3_vtab_cursor* cursor, sqlite3_context* result, int column) {
    return status_for(cursor->pVtab, [&] { scan_of(cursor).read(static_cast<std::size_t>(column), result); });
  };
  module.xRowid = [](sqlite3_vtab_cursor* cursor, sqlite3_int64* id) {
    *id = scan_of(cursor).rowid();
    return SQLITE_OK;
  };
  return module;
}

}  // namespace

int create_virtual_table(sqlite3* connection, SqlTable& table) {
  static const sqlite3_module created = make_module(true);
  static const sqlite3_module on_demand = make_module(false);
  // A user's own table of the same name then comes first, so a new table breaks no script.
  if (table.schema().holds_records() || find_analysis(table.name()) != nullptr)
    return sqlite3_create_module(connection, table.name().c_str(), &on_demand, &table);

  const std::string module_name = "zonetrace_" + table.name();
  const int status = sqlite3_create_module(connection, module_name.c_str(), &created, &table);
  if (status != SQLITE_OK) return status;
  const std::string create = "CREATE VIRTUAL TABLE " + table.name() + " USING " + module_name;
  return sqlite3_exec(connection, create.c_str(), nullptr, nullptr, nullptr);
}

std::string_view declared_type(ColumnType type, Unit unit) {
  const auto* found = std::ranges::find_if(declared_types, [&](const DeclaredType& declared) {
    return declared.type == type && (declared.unit == unit || declared.unit == Unit::none);
  });
  return found == std::end(declared_types) ? "" : found->words;
}

Column result_column(sqlite3_stmt* statement, int index) {
  const char* name = sqlite3_column_name(statement, index);
  if (name == nullptr) throw std::bad_alloc();
  const char* words = sqlite3_column_decltype(statement, index);
  const auto* found = std::ranges::find(declared_types, words != nullptr ? words : "", &DeclaredType::words);
  return found == std::end(declared_types) ? Column{name} : Column{name, found->unit, found->type};
}

}  // namespace zonetrace::trace
