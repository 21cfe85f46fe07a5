#include "trace/sql/database.hpp"

#include <fmt/format.h>

#include <chrono>
#include <climits>
#include <exception>

#include "trace/analysis/analyses.hpp"
#include "trace/analysis/selector.hpp"
#include "trace/import/load.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/name_pattern.hpp"
#include "trace/model/words.hpp"
#include "trace/sql/cells.hpp"
#include "trace/sql/functions.hpp"
#include "trace/sql/result_columns.hpp"

namespace zonetrace::trace {
namespace {

/// Runs one statement, and hands its rows on in pieces.
class RowCollector {
 public:
  RowCollector(sqlite3_stmt* statement, const Payloads& payloads, const Streaming& streaming)
      : statement_(statement),
        columns_(result_columns(statement)),
        payloads_(payloads),
        streaming_(streaming),
        rows_(columns_) {
    constexpr int steps_between_calls = 20'000;
    const auto stops = [](void* self) { return static_cast<RowCollector*>(self)->keep_going() ? 0 : 1; };
    sqlite3_progress_handler(sqlite3_db_handle(statement_), steps_between_calls, stops, this);
  }

  RowCollector(const RowCollector&) = delete;
  RowCollector& operator=(const RowCollector&) = delete;
  ~RowCollector() { sqlite3_progress_handler(sqlite3_db_handle(statement_), 0, nullptr, nullptr); }

  /// Gives SQLite's status. Throws what `streaming` threw.
  int run() {
    constexpr std::size_t most_rows = 8192;
    constexpr std::size_t most_bytes = 4 << 20;
    // A statement that changes something runs to its end, whatever the limit.
    const bool may_stop = !columns_.empty() && sqlite3_stmt_readonly(statement_) != 0;
    for (std::uint64_t count = 0; !may_stop || count < streaming_.limit; ++count) {
      const int status = sqlite3_step(statement_);
      if (thrown_) std::rethrow_exception(thrown_);
      if (status != SQLITE_ROW) return status;
      if (count < streaming_.limit) add_row();
      if (streaming_.take && (held_rows_ == most_rows || held_bytes_ >= most_bytes))
        streaming_.take(take_rest());
    }
    return SQLITE_DONE;
  }

  /// Throws Failure if a payload could not be read.
  Table take_rest() {
    if (const auto read = payloads_.status(); !read) throw Failure(read.error().message);
    held_rows_ = held_bytes_ = 0;
    return std::exchange(rows_, TableBuilder(columns_)).finish();
  }

 private:
  void add_row() {
    if (held_rows_++ == 0) held_since_ = std::chrono::steady_clock::now();
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      const Cell cell = cell_of(sqlite3_column_value(statement_, static_cast<int>(column)));
      if (const auto* text = std::get_if<std::string_view>(&cell)) held_bytes_ += text->size();
      rows_.add_cell(cell);
    }
  }

  /// Called while SQLite looks for the next row, which may take for ever. False stops it.
  bool keep_going() noexcept try {
    constexpr std::chrono::seconds longest_wait(1);
    if (streaming_.take && held_rows_ > 0 && std::chrono::steady_clock::now() - held_since_ > longest_wait)
      streaming_.take(take_rest());
    return !streaming_.cancelled || !streaming_.cancelled();
  } catch (...) {
    thrown_ = std::current_exception();
    return false;
  }

  sqlite3_stmt* statement_;
  std::vector<Column> columns_;
  const Payloads& payloads_;
  const Streaming& streaming_;
  TableBuilder rows_;
  std::size_t held_rows_ = 0;
  std::size_t held_bytes_ = 0;
  std::chrono::steady_clock::time_point held_since_;
  /// It waits here while SQLite is on the stack.
  std::exception_ptr thrown_;
};

std::size_t index_of_parameter(const std::vector<std::string>& names, const char* as_written) {
  if (as_written == nullptr || *as_written == '?')
    throw Failure("SQL: a ? takes its value from a list; write :name for a named one",
                  ErrorKind::bad_argument);
  const auto found = std::find(names.begin(), names.end(), as_written + 1);
  if (found == names.end())
    throw Failure(fmt::format("SQL: no value was given for {}", as_written), ErrorKind::bad_argument);
  return static_cast<std::size_t>(found - names.begin());
}

bool holds_a_statement(std::string_view sql) {
  while (!(sql = trim_front(sql)).empty()) {
    if (skip_prefix(sql, ";")) continue;
    const std::string_view end = skip_prefix(sql, "--") ? "\n" : skip_prefix(sql, "/*") ? "*/" : "";
    if (end.empty()) return true;
    sql.remove_prefix(std::min(sql.find(end), sql.size()));
    skip_prefix(sql, end);
  }
  return false;
}

}  // namespace

Database::Database(std::shared_ptr<const Model> model, const Filter& filter)
    : model_(std::move(model)), filtered_(!Selector(*model_, filter).passes_everything()) {
  sqlite3* connection = nullptr;
  const int status = sqlite3_open_v2(
      ":memory:", &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  check(status);
  check(create_functions(connection, *model_));
  for (const TableSchema* table : shown_tables())
    check(create_virtual_table(connection, tables_.emplace_back(*table, model_, filter)));
  const auto ask = [](void* self, int action, const char* subject, const char* module, const char* schema,
                      const char*) {
    return static_cast<Database*>(self)->authorise(action, subject, module, schema);
  };
  check(sqlite3_set_authorizer(connection, ask, this));
}

// The trace's tables are virtual, so a file would get their names and none of their rows.
int Database::authorise(int action, const char* subject, const char* module, const char* schema) {
  // VACUUM INTO shows itself by attaching its file as it runs; a plain VACUUM attaches "" (SQLite's
  // vacuum.c).
  const bool vacuums_into = action == SQLITE_ATTACH && !preparing_ && subject != nullptr && *subject != '\0';
  const char* file =
      action == SQLITE_CREATE_VTABLE ? sqlite3_db_filename(connection_.get(), schema) : nullptr;
  const bool stores_a_stub = file != nullptr && *file != '\0' && starts_with_any_case(module, "zonetrace_");
  if (!vacuums_into && !stores_a_stub) return SQLITE_OK;
  refusal_ =
      "that would save none of the trace's rows; 'zonetrace convert TRACE -o FILE.db' saves all tables, and "
      "\"attach 'FILE.db' as saved; create table saved.NAME as select ...\" saves a result";
  return SQLITE_DENY;
}

void Database::check(int status, std::string_view sql) const {
  if (status == SQLITE_OK || status == SQLITE_DONE) return;
  if (status == SQLITE_NOMEM) throw std::bad_alloc();
  if (refusal_ != nullptr) throw Failure(std::string("SQL: ") + refusal_);
  std::string message = sqlite3_errmsg(connection_.get());
  std::string_view missing = message;
  std::vector<std::string_view> names;
  if (skip_prefix(missing, "no such table: ")) {
    for (const SqlTable& table : tables_) names.emplace_back(table.schema().name());
    message += fmt::format("; the tables are {}", fmt::join(names, ", "));
  } else if (skip_prefix(missing, "no such column: ")) {
    for (const SqlTable& table : tables_) {
      if (find_any_case(sql, table.name()) == npos) continue;
      for (const Column& column : table.columns()) names.emplace_back(column.name);
    }
    const std::string_view column = missing.substr(missing.rfind('.') + 1);
    message += std::ranges::count(names, column) > 0 ? "; another table of the query has one of that name"
                                                     : suggest_names(column, std::move(names));
  }
  throw Failure("SQL: " + message);
}

void Database::bind(sqlite3_stmt* statement, const Parameters& parameters, std::size_t& used) const {
  for (int i = 1; i <= sqlite3_bind_parameter_count(statement); ++i) {
    const std::size_t index =
        parameters.names ? index_of_parameter(*parameters.names, sqlite3_bind_parameter_name(statement, i))
                         : used++;
    if (index >= parameters.values.size())
      throw Failure("SQL: the query has more parameters than were given", ErrorKind::bad_argument);
    const Value& value = parameters.values[index];
    if (value.is_integer()) check(sqlite3_bind_int64(statement, i, value.integer()));
    if (value.is_real()) check(sqlite3_bind_double(statement, i, value.real()));
    if (value.is_text()) {
      check(sqlite3_bind_text64(statement, i, value.text().c_str(), value.text().size(), SQLITE_STATIC,
                                SQLITE_UTF8));
    }
  }
}

void Database::add_filter_notes(Table& result) {
  std::vector<std::string_view> read;
  for (SqlTable& table : tables_) {
    const auto notes = table.take_notes();
    if (!notes) continue;
    read.emplace_back(table.schema().name());
    for (const std::string& note : *notes) {
      if (std::count(result.notes().begin(), result.notes().end(), note) == 0) result.add_note(note);
    }
  }
  if (read.size() > 1) {
    result.add_note(fmt::format("the filters narrow each of {}; to narrow only one side of a join, use WHERE",
                                fmt::join(read, ", ")));
  }
}

void Database::for_each_statement(std::string_view sql, const Parameters& parameters,
                                  const std::function<bool(sqlite3_stmt*, bool is_last)>& use) {
  if (sql.size() > INT_MAX || sql.find('\0') != npos)
    throw Failure("SQL: this is not text", ErrorKind::bad_argument);
  std::size_t used = 0;
  while (!sql.empty()) {
    sqlite3_stmt* prepared = nullptr;
    const char* rest = nullptr;
    refusal_ = nullptr;
    preparing_ = true;
    const int status =
        sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()), &prepared, &rest);
    preparing_ = false;
    check(status, sql);
    sql.remove_prefix(static_cast<std::size_t>(rest - sql.data()));
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared, sqlite3_finalize);
    if (!statement) continue;
    bind(prepared, parameters, used);
    if (!use(prepared, !holds_a_statement(sql))) return;
  }
  if (!parameters.names && used < parameters.values.size())
    throw Failure("SQL: more parameters were given than the query has", ErrorKind::bad_argument);
}

Table Database::query(std::string_view sql, const Parameters& parameters, const Streaming& streaming) {
  const std::lock_guard lock(mutex_);
  Table result;
  std::size_t results = 0;
  for_each_statement(sql, parameters, [&](sqlite3_stmt* statement, bool is_last) {
    // The rows of an earlier statement wait, because those of a later one would take their place.
    const Streaming held{.limit = streaming.limit, .cancelled = streaming.cancelled};
    RowCollector rows(statement, *model_->payloads, is_last ? streaming : held);
    check(rows.run());
    if (Table table = rows.take_rest(); !table.columns().empty()) {
      result = std::move(table);
      ++results;
    }
    return true;
  });
  if (results > 1) result.add_note(fmt::format("{} statements gave rows; these are the last one's", results));
  if (filtered_) add_filter_notes(result);
  return result;
}

void Database::require_committed() {
  if (sqlite3_get_autocommit(connection_.get()) != 0) return;
  const Table attached = query("select name, file from pragma_database_list where file != ''", Parameters());
  for (std::size_t row = 0; row < attached.row_count(); ++row) {
    if (sqlite3_txn_state(connection_.get(), attached.at(row, 0).text().c_str()) == SQLITE_TXN_WRITE)
      throw Failure("SQL: nothing was saved to " + attached.at(row, 1).text() + "; end with commit");
  }
}

Table Database::last_query(std::string_view sql, const Parameters& parameters, const Streaming& streaming) {
  Table rows = query(sql, parameters, streaming);
  require_committed();
  return rows;
}

Result<void> Database::rehearse(std::string_view sql, const Parameters& parameters, const Filter& filter) {
  return without_throwing<void>([&] {
    Database blank(load_model(std::make_unique<PeekStream>(std::string("a-1 [000] 1.0: tick: x\n")), nullptr,
                              {.threads = 1}),
                   filter);
    sqlite3_limit(blank.connection_.get(), SQLITE_LIMIT_ATTACHED, 0);
    // Later statements may need the views and tables that earlier ones make. One that fails only as it runs
    // may do better on a real trace, so the rehearsal ends there.
    constexpr int most_steps = 1'000'000;
    sqlite3_progress_handler(
        blank.connection_.get(), most_steps, [](void*) { return 1; }, nullptr);
    blank.for_each_statement(sql, parameters, [](sqlite3_stmt* statement, bool) {
      return sqlite3_column_count(statement) != 0 || sqlite3_step(statement) == SQLITE_DONE;
    });
    if (blank.refusal_ != nullptr) blank.check(SQLITE_AUTH);
    return Result<void>();
  });
}

}  // namespace zonetrace::trace
