#pragma once

#include <sqlite3.h>

#include <deque>
#include <memory>
#include <mutex>

#include "trace/sql/virtual_table.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::trace {

/// The values of a query's parameters: in their order, or each under its name, without the `:`.
struct Parameters {
  std::vector<Value> values;
  std::optional<std::vector<std::string>> names;
};

/// An in-memory SQLite database whose tables are the trace's. Throws Failure.
class Database {
 public:
  Database(std::shared_ptr<const Model> model, const Filter& filter);

  Table query(std::string_view sql, const std::vector<Value>& parameters) {
    return query(sql, Parameters{parameters});
  }
  Table query(std::string_view sql, const Parameters& parameters);
  /// Gives the error that query() would throw on any trace, as far as that shows without reading rows or
  /// touching files.
  static Result<void> rehearse(std::string_view sql, const Parameters& parameters, const Filter& filter);
  void interrupt() { sqlite3_interrupt(connection_.get()); }

 private:
  void check(int status, std::string_view sql = {}) const;
  void bind(sqlite3_stmt* statement, const Parameters& parameters, std::size_t& used) const;
  /// Gives each statement to `use`, prepared and bound, until that returns false.
  void for_each_statement(std::string_view sql, const Parameters& parameters,
                          const std::function<bool(sqlite3_stmt*)>& use);
  Table run(sqlite3_stmt* statement) const;
  void add_filter_notes(Table& result);

  std::shared_ptr<const Model> model_;
  std::deque<SqlTable> tables_;
  bool filtered_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_{nullptr, sqlite3_close};
  std::mutex mutex_;
};

}  // namespace zonetrace::trace
