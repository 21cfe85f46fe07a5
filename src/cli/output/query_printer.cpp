#include "cli/output/query_printer.hpp"

#include "table/table_stream.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace::cli {

Result<Exit> print_query(trace::Database& database, std::string_view sql, const Output& output,
                         bool is_last) {
  std::vector<std::string> notes;
  auto written = output.write([&](const TextSink& sink) {
    table::TableStream stream(output.write_options(), sink);
    const auto print = [&](const Table& rows) {
      const Result<Table> shown = output.chosen_part(rows);
      const Result<void> added = shown ? stream.add(*shown) : shown.error();
      if (!added) throw trace::Failure(added.error().message, added.error().kind);
    };
    return trace::without_throwing<void>([&] {
      const Table rest = database.query(sql, {}, {.limit = output.limit.value_or(UINT64_MAX), .take = print});
      if (is_last) database.require_committed();
      print(rest);
      notes = rest.notes();
      return stream.finish();
    });
  });
  print_messages("note", notes);
  return written;
}

}  // namespace zonetrace::cli
