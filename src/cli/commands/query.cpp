#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/input/trace_input.hpp"
#include "cli/output/batch_printer.hpp"
#include "cli/prompt/sql_prompt.hpp"
#include "runtime/text/words.hpp"
#include "trace/import/load.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/trace_access.hpp"

namespace zonetrace::cli {
namespace {

/// Leaves only traces in `words`, and `sql` empty only for a prompt.
void settle_sql(std::vector<std::string>& words, std::optional<std::string>& sql,
                const std::optional<std::string>& sql_file, const Output& output) {
  if (sql && sql_file) throw misuse("give --sql or --sql-file, not both");
  if (!sql && !sql_file && words.size() > 1) {
    if (words.size() > 2) throw misuse("put the SQL in quotes; to ask several traces, give it with --sql");
    sql = words.back();
    words.pop_back();
  }
  const bool sql_from_stdin = !sql && sql_file.value_or("-") == "-";
  if (sql_from_stdin && std::ranges::count(words, "-") != 0)
    throw misuse("standard input holds the trace, so give the SQL as an argument");
  if (!sql_file) return;
  output.spare(*sql_file);
  sql = checked(trace::read_text_file(*sql_file));
}

/// Any quoted text may name a database that the SQL attaches.
void spare_attached_files(std::string_view sql, const Output& output) {
  for (const char quote : {'\'', '"'}) {
    for (std::string_view rest = sql; !rest.empty();) {
      text::take_until(rest, quote);
      output.spare(std::string(text::take_until(rest, quote)));
    }
  }
}

/// One table, with the trace's name in front. A bad file costs only its own rows.
Result<Exit> query_many(const std::vector<std::string>& paths, const std::string& sql,
                        const BatchOptions& options, const Output& output) {
  for (const std::string& path : paths) output.spare(path);
  std::size_t failed = 0;
  auto written = output.write([&](const TextSink& sink) {
    BatchPrinter printer(output, sink, paths.size());
    const auto asked = batching::stream_each(paths, sql, options, output.limit.value_or(UINT64_MAX),
                                             std::bind_front(&BatchPrinter::add, &printer));
    failed = printer.failed();
    return asked ? printer.finish() : asked;
  });
  if (!written || failed == 0) return written;
  return Error{fmt::format("{} of {} files gave no rows, for the reasons above", failed, paths.size())};
}

Result<Exit> run_query(Arguments& arguments) {
  std::vector<std::string> words;
  std::optional<std::string> sql, sql_file;
  TraceInput input;
  Output output;
  arguments.add_required(
      "FILE", &words, "A trace and then its SQL; with --sql or --sql-file, any number of traces and folders");
  arguments.add("--sql", &sql, "The query", "TEXT");
  arguments.add("--sql-file", &sql_file, "A file of SQL statements; the last one's rows are printed", "FILE");
  input.declare(arguments);
  output.declare(arguments);
  arguments.parse(output);

  settle_sql(words, sql, sql_file, output);
  if (sql && sql->find_first_not_of(" \t\r\n") == std::string::npos) return misuse("the SQL is empty");
  if (sql && output.path) spare_attached_files(*sql, output);
  const Filter filter = input.filter();
  std::error_code ignored;
  if (words.size() > 1 || (words[0] != "-" && std::filesystem::is_directory(words[0], ignored))) {
    if (!sql) return misuse("the prompt takes one trace; to ask a folder, give --sql");
    return query_many(checked(find_traces(words)), *sql, {.filter = filter, .load = input.load_options({})},
                      output);
  }
  const Trace loaded = input.load(words[0], output);
  print_warnings(loaded, words[0]);
  return trace::without_throwing<Exit>([&] {
    trace::Database database(trace::model_of(loaded), filter);
    run_sql(database, sql, output);
    return Exit::done;
  });
}

const Registration query_command(
    {"query",
     20,
     run_query,
     "SQL on the trace's tables; with no SQL, a prompt",
     {R"(query trace.html "select name, cpu_dur from process order by 2 desc limit 5")",
      R"x(query trace.html "select base_name, percentile(dur, 95) from slice group by 1")x",
      "query before.txt after.txt --sql-file report.sql --format csv",
      R"(query nightly/ --sql "select package, dur from startup")", "query trace.html"}});

}  // namespace
}  // namespace zonetrace::cli
