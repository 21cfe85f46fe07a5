#pragma once

#include <sqlite3.h>

#include <chrono>
#include <exception>

#include "trace/model/payloads.hpp"
#include "zonetrace/table.hpp"

namespace zonetrace::trace {

/// How to get a query's rows while it runs.
struct Streaming {
  /// The query stops after this many rows.
  std::uint64_t limit = UINT64_MAX;
  /// Takes the next rows once there are many, or once they have waited for a moment. It may throw.
  std::function<void(const Table&)> take;
  /// Asked now and then. True ends the query with an error.
  std::function<bool()> cancelled;
};

/// Runs one statement, and hands its rows on in pieces.
class RowCollector {
 public:
  RowCollector(sqlite3_stmt* statement, std::vector<Column> columns, const Payloads& payloads,
               const Streaming& streaming);
  RowCollector(const RowCollector&) = delete;
  RowCollector& operator=(const RowCollector&) = delete;
  ~RowCollector();

  /// Gives SQLite's status, or throws what `streaming` threw.
  int run();
  /// The rows that were not handed on yet. Throws Failure if a payload in them could not be read.
  Table take_rest();

 private:
  void add_row();
  /// Called while SQLite looks for the next row, which may take for ever. False stops it.
  bool keep_going() noexcept;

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

}  // namespace zonetrace::trace
