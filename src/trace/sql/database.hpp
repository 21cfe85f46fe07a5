#pragma once

#include <sqlite3.h>

#include <deque>
#include <memory>
#include <mutex>

#include "trace/sql/virtual_table.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::trace {

/// An in-memory SQLite database whose tables are the trace's. Throws Failure.
class Database {
 public:
  Database(std::shared_ptr<const Model> model, const Filter& filter);

  Table query(std::string_view sql, const std::vector<Value>& parameters);
  void interrupt() { sqlite3_interrupt(connection_.get()); }

 private:
  void check(int status, std::string_view sql = {}) const;
  void bind(sqlite3_stmt* statement, std::span<const Value>& parameters) const;
  Table run(sqlite3_stmt* statement) const;
  void add_filter_notes(Table& result);

  std::shared_ptr<const Model> model_;
  std::deque<SqlTable> tables_;
  bool filtered_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_{nullptr, sqlite3_close};
  std::mutex mutex_;
};

}  // namespace zonetrace::trace
