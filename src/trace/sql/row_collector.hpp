#pragma once

#include <sqlite3.h>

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

/// Runs one statement, and hands its rows on in pieces. Gives SQLite's status, and the rows that `streaming`
/// has not taken. Throws what that threw, or Failure if a payload could not be read.
std::pair<int, Table> collect_rows(sqlite3_stmt* statement, const Payloads& payloads,
                                   const Streaming& streaming);

}  // namespace zonetrace::trace
