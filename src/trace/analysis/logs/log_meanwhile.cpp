#include "trace/analysis/logs/log_meanwhile.hpp"

#include "trace/analysis/results.hpp"
#include "trace/analysis/rows_by_key.hpp"

namespace zonetrace::trace {

Table log_meanwhile_table(const Model& m, const Subjects& subjects) {
  using enum ColumnType;
  TableBuilder table({{"slice_id", {}, integer},
                      {"ts", Unit::timestamp, integer},
                      {"pid", {}, integer},
                      {"tid", {}, integer},
                      {"priority", {}, text},
                      {"tag", {}, text},
                      {"message", {}, text}});
  const LogColumns& log = m.log;
  const RowsByKey of_process(log.size(), m.processes.size(),
                             [&](RowId row) { return m.process_of(log.origin_of(row).utid); });
  std::string scratch;
  for (const Subject& subject : subjects.list) {
    const Upid upid = subject.utid != none || subject.slice == none
                          ? m.process_of(subject.utid)
                          : m.process_of(m.slice_track(subject.slice));
    if (upid == none) continue;
    const Rows rows = of_process[upid];
    auto row =
        std::ranges::partition_point(rows, [&](RowId line) { return log.ts[line] < subject.span.from; });
    for (; row != rows.end() && log.ts[*row] <= subject.span.to; ++row) {
      const LogOrigin& origin = log.origin_of(*row);
      table.add_row({id_or_null(subject.slice), log.ts[*row], pid_of(m, upid), tid_of(m, origin.utid),
                     m.strings[origin.priority], m.strings[origin.tag], log.message_of(*row, scratch)});
    }
  }
  return std::move(table).finish();
}

}  // namespace zonetrace::trace
