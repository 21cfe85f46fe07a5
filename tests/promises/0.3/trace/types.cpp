// The types of columns.
#include <zonetrace/trace.hpp>

#include "program.hpp"

namespace types {

using zonetrace::ColumnType;

const Checks of_results([] {
  const auto trace = zonetrace::Trace::from_bytes("a-1 [000] 1.0: tracing_mark_write: C|1|queued|3\n");
  const auto rows =
      trace->query("select name, dur, value, null from slice join counter using (name) where 0");
  CHECK(rows->columns()[0].type == ColumnType::text && rows->columns()[1].type == ColumnType::integer);
  CHECK(rows->columns()[2].type == ColumnType::number && rows->columns()[3].type == ColumnType::any);
});

const Checks of_own_tables([] {
  zonetrace::TableBuilder rows({{"share", zonetrace::Unit::percent, ColumnType::real}, {"count"}});
  rows.add_row({std::nullopt, 3});
  const zonetrace::Table table = std::move(rows).finish();
  CHECK(table.columns()[0].type == ColumnType::real && table.columns()[1].type == ColumnType::integer);
});

}  // namespace types
