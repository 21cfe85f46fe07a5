#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/input/trace_input.hpp"
#include "cli/output/batch_printer.hpp"
#include "cli/output/query_printer.hpp"
#include "cli/prompt/sql_prompt.hpp"
#include "runtime/text/words.hpp"
#include "trace/import/load.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/trace_access.hpp"

namespace zonetrace::cli {
namespace {

class QueryCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.push_back(
        {"FILE", &words_,
         "A trace and then its SQL; with --sql or --sql-file, any number of traces and folders", "", true});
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
    if (auto spared = spare_attached_files(); !spared) return spared.error();
    const auto filter = input_.filter();
    if (!filter) return filter.error();
    std::error_code ignored;
    if (words_.size() > 1 || (words_[0] != "-" && std::filesystem::is_directory(words_[0], ignored))) {
      if (sql_) return query_many(*filter);
      return Error{"the prompt takes one trace; to ask a folder, give --sql", ErrorKind::bad_argument};
    }
    const auto loaded = input_.load(words_[0], output_);
    if (!loaded) return loaded.error();
    print_warnings(*loaded, words_[0]);
    return trace::without_throwing<Exit>([&] {
      trace::Database database(trace::model_of(*loaded), *filter);
      return sql_ ? print_query(database, *sql_, output_, true) : run_sql_prompt(database, output_);
    });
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

  /// Any quoted text may name a database that the SQL attaches.
  Result<void> spare_attached_files() const {
    if (!sql_ || !output_.path) return {};
    for (const char quote : {'\'', '"'}) {
      for (std::string_view rest = *sql_; !rest.empty();) {
        text::take_until(rest, quote);
        const std::string quoted(text::take_until(rest, quote));
        if (auto spared = output_.spare(quoted); !spared) return spared;
      }
    }
    return {};
  }

  /// One table, with the trace's name in front. A bad file costs only its own rows.
  Result<Exit> query_many(const Filter& filter) const {
    const auto paths = find_traces(words_);
    if (!paths) return paths.error();
    for (const std::string& path : *paths) {
      if (auto spared = output_.spare(path); !spared) return spared.error();
    }
    std::size_t failed = 0;
    auto written = output_.write([&](const TextSink& sink) {
      BatchPrinter printer(output_, sink, paths->size());
      const auto asked =
          batching::stream_each(*paths, *sql_, {.filter = filter, .load = input_.load_options({})},
                                output_.limit.value_or(UINT64_MAX),
                                [&](const batching::AnswerPiece& piece) { return printer.add(piece); });
      failed = printer.failed();
      return asked ? printer.finish() : asked;
    });
    if (!written || failed == 0) return written;
    return Error{fmt::format("{} of {} files gave no rows, for the reasons above", failed, paths->size())};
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
      "query before.txt after.txt --sql-file report.sql --format csv",
      R"(query nightly/ --sql "select package, dur from startup")", "query trace.html"}});

}  // namespace
}  // namespace zonetrace::cli
