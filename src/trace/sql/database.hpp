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

inline Parameters by_name(const NamedValues& values) {
  Parameters parameters{{}, std::vector<std::string>()};
  for (const auto& [name, value] : values) {
    parameters.names->push_back(name);
    parameters.values.push_back(value);
  }
  return parameters;
}

/// How to get a query's rows while it runs.
struct Streaming {
  /// The query stops after this many rows.
  std::uint64_t limit = UINT64_MAX;
  /// Takes the next rows once there are many, or once they have waited for a moment. It may throw.
  std::function<void(const Table&)> take;
  /// Asked now and then. True ends the query with an error.
  std::function<bool()> cancelled;
};

/// An in-memory SQLite database whose tables are the trace's. Throws Failure.
class Database {
 public:
  Database(std::shared_ptr<const Model> model, const Filter& filter);

  Table query(std::string_view sql, const std::vector<Value>& parameters) {
    return query(sql, Parameters{parameters});
  }
  /// Gives the notes, and the rows that `streaming` has not taken.
  Table query(std::string_view sql, const Parameters& parameters, const Streaming& streaming = {});
  /// Fails if closing the connection now would undo what was written to an attached file.
  void require_committed();
  /// For a connection that is closed next.
  Table last_query(std::string_view sql, const Parameters& parameters, const Streaming& streaming = {});
  /// Gives the error that query() would throw on any trace, as far as that shows without reading rows or
  /// touching files.
  static Result<void> rehearse(std::string_view sql, const Parameters& parameters, const Filter& filter);
  void interrupt() { sqlite3_interrupt(connection_.get()); }

 private:
  void check(int status, std::string_view sql = {}) const;
  void bind(sqlite3_stmt* statement, const Parameters& parameters, std::size_t& used) const;
  /// Gives each statement to `use`, prepared and bound, until that returns false.
  void for_each_statement(std::string_view sql, const Parameters& parameters,
                          const std::function<bool(sqlite3_stmt*, bool is_last)>& use);
  int authorise(int action, const char* subject, const char* module, const char* schema);
  void add_filter_notes(Table& result);

  std::shared_ptr<const Model> model_;
  std::deque<SqlTable> tables_;
  bool filtered_;
  /// SQLite is compiling the user's statement, and none of its own.
  bool preparing_ = false;
  /// Why authorise() refused the current statement.
  const char* refusal_ = nullptr;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_{nullptr, sqlite3_close};
  std::mutex mutex_;
};

}  // namespace zonetrace::trace
