#include <algorithm>

#include "cli/sql_prompt.hpp"
#include "cli/trace_input.hpp"
#include "trace/import/text_file.hpp"

namespace zonetrace::cli {
namespace {

class QueryCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.push_back({"FILE", &words_,
                         "A trace and then its SQL; with --sql or --sql-file, any number of traces", "",
                         true});
    arguments.push_back({"--sql", &sql_, "The query", "TEXT"});
    arguments.push_back(
        {"--sql-file", &sql_file_, "A file of SQL statements; the last one's rows are printed", "FILE"});
    input_.declare(arguments);
    output_.declare(arguments);
    output_.declare_row_flags(arguments);
  }

  Result<Exit> run() override {
    if (auto settled = settle_sql(); !settled) return settled.error();
    if (sql_ && sql_->find_first_not_of(" \t\r\n") == std::string::npos) {
      return Error{"the SQL is empty", ErrorKind::bad_argument};
    }
    const auto filter = input_.filter();
    if (!filter) return filter.error();
    if (words_.size() > 1) return query_each(*filter);
    auto connection = connect(words_[0], *filter);
    if (!connection) return connection.error();
    if (!sql_) return run_sql_prompt(*connection, output_);
    const auto rows = connection->query(*sql_);
    return rows ? output_.print(*rows) : rows.error();
  }

 private:
  /// Leaves only traces in `words_`, and `sql_` empty only for a prompt.
  Result<void> settle_sql() {
    const auto misuse = [](const char* message) { return Error{message, ErrorKind::bad_argument}; };
    if (sql_ && sql_file_) return misuse("give --sql or --sql-file, not both");
    if (!sql_ && !sql_file_ && words_.size() > 2) {
      return misuse("put the SQL in quotes; to ask several traces, give it with --sql");
    }
    if (!sql_ && !sql_file_ && words_.size() == 2) {
      sql_ = words_.back();
      words_.pop_back();
    }
    const bool sql_from_stdin = !sql_ && sql_file_.value_or("-") == "-";
    if (sql_from_stdin && std::count(words_.begin(), words_.end(), "-") != 0) {
      return misuse("standard input holds the trace, so give the SQL as an argument");
    }
    if (!sql_file_) return {};
    if (auto spared = output_.spare(*sql_file_); !spared) return spared;
    auto text = trace::read_text_file(*sql_file_);
    if (!text) return text.error();
    sql_ = std::move(*text);
    return {};
  }

  Result<Sql> connect(const std::string& path, const Filter& filter) const {
    const auto trace = input_.load(path, output_);
    if (!trace) return trace.error();
    print_warnings(*trace, path);
    return trace->sql(filter);
  }

  /// One table, with the trace's name in front. A bad file costs only its own rows.
  Result<Exit> query_each(const Filter& filter) const {
    std::optional<TableBuilder> all;
    Exit exit = Exit::done;
    for (const std::string& path : words_) {
      auto connection = connect(path, filter);
      if (!connection && connection.error().kind == ErrorKind::bad_argument) return connection.error();
      const auto rows = connection ? connection->query(*sql_) : connection.error();
      if (!rows) {
        print_message("error", connection ? path + ": " + rows.error().message : rows.error().message);
        exit = Exit::failed;
        continue;
      }
      for (const std::string& note : rows->notes())
        print_message("note", std::string(path).append(": ").append(note));
      std::vector<Column> columns = rows->columns();
      columns.insert(columns.begin(), {"trace"});
      if (!all) all.emplace(columns);
      std::string scratch;
      for (std::size_t row = 0; row < rows->row_count(); ++row) {
        all->add_cell(std::string_view(path));
        for (std::size_t i = 0; i < rows->columns().size(); ++i) all->add_cell(rows->cell(row, i, scratch));
      }
    }
    if (!all) return exit;
    const auto printed = output_.print(std::move(*all).finish());
    return printed ? exit : printed;
  }

  std::vector<std::string> words_;
  std::optional<std::string> sql_;
  std::optional<std::string> sql_file_;
  TraceInput input_;
  Output output_;
};

const Registration<QueryCommand> query_command(
    {"query",
     20,
     "SQL on the trace's tables; with no SQL, a prompt",
     {R"(query trace.html "select name, cpu_dur from process order by 2 desc limit 5")",
      R"x(query trace.html "select base_name, percentile(dur, 95) from slice group by 1")x",
      "query before.txt after.txt --sql-file report.sql --format csv", "query trace.html"}});

}  // namespace
}  // namespace zonetrace::cli
