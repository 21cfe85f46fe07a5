#include "trace/sql/virtual_table.hpp"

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

std::string_view declared_type(const Column& column, const ColumnTraits& traits) {
  using Type = ColumnTraits::Type;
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
      // Only then does min(ts) stop at its first row.
      if (table->traits(static_cast<int>(i)).ascending) schema += " NOT NULL";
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

int start_scan(sqlite3_vtab_cursor* cursor, int number, const char* steps, int count,
               sqlite3_value** values) {
  try {
    return sqlite_status_of([&] {
      scan_of(cursor).start({number, steps}, {values, static_cast<std::size_t>(count)});
    });
  } catch (const Failure& refusal) {
    cursor->pVtab->zErrMsg = sqlite3_mprintf("%s", refusal.what());
    return SQLITE_ERROR;
  }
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
    return sqlite_status_of([&] { *out = new Cursor{{}, Scan(*static_cast<VirtualTable*>(table)->table)}; });
  };
  module.xClose = [](sqlite3_vtab_cursor* cursor) {
    delete static_cast<Cursor*>(cursor);
    return SQLITE_OK;
  };
  module.xFilter = start_scan;
  module.xNext = [](sqlite3_vtab_cursor* cursor) {
    scan_of(cursor).advance();
    return SQLITE_OK;
  };
  module.xEof = [](sqlite3_vtab_cursor* cursor) { return scan_of(cursor).is_done() ? 1 : 0; };
  module.xColumn = [](sqlite3_vtab_cursor* cursor, sqlite3_context* result, int column) {
    return sqlite_status_of([&] { scan_of(cursor).read(static_cast<std::size_t>(column), result); });
  };
  module.xRowid = [](sqlite3_vtab_cursor* cursor, sqlite3_int64* id) {
    *id = scan_of(cursor).rowid();
    return SQLITE_OK;
  };
  return module;
}

}  // namespace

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
