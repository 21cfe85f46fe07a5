#include <fmt/format.h>
#include <sqlite3.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <new>

#include "trace/export/writers.hpp"
#include "trace/model/failure.hpp"
#include "trace/sql/virtual_table.hpp"
#include "trace/tables/tables.hpp"

namespace zonetrace::trace::exporting {
namespace {

/// "ztrc", and the version of the tables, for `pragma application_id` and `user_version`.
constexpr std::int32_t application_id = 0x7a747263;
constexpr int database_version = 1;

/// SQLite writes only to files, and a sink may be a pipe. The file loses its name at once, so that
/// nothing is left if the program is killed.
class ScratchDatabase {
 public:
  ScratchDatabase() {
    std::error_code error;
    std::string path = std::filesystem::temp_directory_path(error) / "zonetrace-XXXXXX";
    if (!error) file_.reset(fdopen(mkstemp(path.data()), "rb"));
    if (!file_) throw Failure("cannot make a file in the temporary folder; set TMPDIR to one that has room");
    sqlite3* connection = nullptr;
    const int status =
        sqlite3_open_v2(path.c_str(), &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
    connection_.reset(connection);
    unlink(path.c_str());
    check(status);
    run("pragma journal_mode = off; pragma synchronous = off; begin");
  }

  void run(const std::string& sql) {
    check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
  }

  void insert(std::string_view name, const Table& table) {
    const std::size_t width = table.columns().size();
    const std::string sql =
        fmt::format("insert into \"{}\" values ({})", name, fmt::join(std::string(width, '?'), ","));
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &prepared, nullptr));
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared, sqlite3_finalize);
    std::vector<std::string> scratch(width);
    for (std::size_t row = 0; row < table.row_count(); ++row) {
      for (std::size_t column = 0; column < width; ++column)
        check(bind(prepared, static_cast<int>(column) + 1, table.cell(row, column, scratch[column])));
      check(sqlite3_step(prepared));
      sqlite3_reset(prepared);
    }
  }

  void copy_to(BufferedWriter& out) {
    run("commit");
    std::vector<char> piece(256 << 10);
    while (const std::size_t size = std::fread(piece.data(), 1, piece.size(), file_.get())) {
      out.bytes().append(piece.data(), size);
      out.pass_on();
      if (size < piece.size()) break;
    }
    if (std::ferror(file_.get()) != 0)
      throw Failure(fmt::format("cannot read the database back: {}", std::strerror(errno)));
  }

 private:
  static int bind(sqlite3_stmt* statement, int place, const Cell& cell) {
    if (const auto* integer = std::get_if<std::int64_t>(&cell))
      return sqlite3_bind_int64(statement, place, *integer);
    if (const auto* real = std::get_if<double>(&cell)) return sqlite3_bind_double(statement, place, *real);
    const auto* text = std::get_if<std::string_view>(&cell);
    if (text == nullptr) return sqlite3_bind_null(statement, place);
    return sqlite3_bind_text64(statement, place, text->empty() ? "" : text->data(), text->size(),
                               SQLITE_STATIC, SQLITE_UTF8);
  }

  void check(int status) const {
    if (status == SQLITE_OK || status == SQLITE_DONE) return;
    if (status == SQLITE_NOMEM) throw std::bad_alloc();
    throw Failure(fmt::format("cannot build the database in the temporary folder (TMPDIR): {}",
                              sqlite3_errmsg(connection_.get())));
  }

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_{nullptr, sqlite3_close};
};

/// A table's own id is its row number, so a join on it needs no index.
std::string column_list(const TableSchema& table) {
  std::vector<std::string> columns;
  for (const ColumnSchema& column : table.columns()) {
    const bool is_key = column.meaning.role == trace::Role::key ||
                        (column.meaning.role == trace::Role::cpu && column.meaning.ascends);
    if (column.is_shown())
      columns.push_back(fmt::format("\"{}\" {}{}", column.name, declared_type(column.meaning.type),
                                    is_key ? " PRIMARY KEY" : ""));
  }
  return fmt::format("{}", fmt::join(columns, ", "));
}

}  // namespace

void write_sqlite(const std::shared_ptr<const Model>& model, BufferedWriter& out) {
  ScratchDatabase database;
  database.run(
      fmt::format("pragma application_id = {}; pragma user_version = {}", application_id, database_version));
  for (const TableSchema& schema : model_tables()) {
    if (!schema.is_shown()) continue;
    const Table table = schema.view(model);
    database.run(fmt::format("create table \"{}\" ({})", schema.name(), column_list(schema)));
    database.insert(schema.name(), table);
    if (table.empty()) continue;
    if (const auto status = table.status(); !status) throw Failure(status.error().message);
  }
  database.copy_to(out);
}

}  // namespace zonetrace::trace::exporting
