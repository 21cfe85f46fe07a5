#include "cli/prompt/sql_prompt.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>

#include "cli/prompt/line_editor.hpp"
#include "cli/shell/terminal.hpp"
#include "table/table_stream.hpp"
#include "trace/import/load.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::cli {
namespace {

constexpr const char* prompt_help =
    "End SQL with a semicolon or an empty line. Ctrl-C stops a query.\n"
    ".tables          the tables and their columns\n"
    ".schema TABLE    the columns of one table, with their types and meanings\n"
    ".format F        table, csv, json or jsonl\n"
    ".read FILE       run the SQL in a file\n"
    ".quit            leave, as Ctrl-D does\n";

/// The trace's tables, then the user's own.
std::string list_tables() {
  std::string names;
  for (const std::string& name : Trace::table_names())
    names.append("select '").append(name).append("' as name union all ");
  return "select distinct t.name as \"table\", (select group_concat(name, ' ') from "
         "pragma_table_info(t.name)) as columns, help(t.name) as one_row_per from (" +
         names +
         "select name from sqlite_master where type != 'index' union all "
         "select name from sqlite_temp_master where type != 'index') t";
}

/// Prints the rows while the query runs, and stops it at --limit. `is_last`: the connection is closed next.
void print_query(trace::Database& database, std::string_view sql, const Output& output, bool is_last) {
  std::vector<std::string> notes;
  auto written = output.write([&](const TextSink& sink) {
    table::TableStream stream(output.write_options(), sink);
    const auto print = [&](const Table& rows) { checked(stream.add(output.chosen_part(rows))); };
    return trace::without_throwing<void>([&] {
      const Table rest = database.query(sql, {}, {.limit = output.limit.value_or(UINT64_MAX), .take = print});
      if (is_last) database.require_committed();
      print(rest);
      notes = rest.notes();
      return stream.finish();
    });
  });
  print_messages("note", notes);
  checked(written);
}

std::atomic<trace::Database*> interruptible = nullptr;

/// Gathers lines into statements, and runs each. Throws the Error of one that fails.
class Prompt {
 public:
  Prompt(trace::Database& database, Output output) : database_(database), output_(std::move(output)) {}

  void run_on_terminal() {
    interruptible = &database_;
    struct sigaction on_interrupt = {};
    struct sigaction before = {};
    on_interrupt.sa_handler = [](int) { interruptible.load()->interrupt(); };
    sigaction(SIGINT, &on_interrupt, &before);

    std::fputs("Type SQL, or .tables, .help or .quit\n", stderr);
    LineEditor editor;
    for (std::string line; !quit_;) {
      const auto outcome = editor.read(pending_.empty() ? "sql> " : "...> ", line);
      if (outcome == LineEditor::Outcome::end) break;
      if (outcome == LineEditor::Outcome::interrupted) {
        pending_.clear();
        continue;
      }
      try {
        trace::trim(line).empty() ? finish_statement() : add_line(line);
      } catch (const Error& error) {
        print_message("error", error.message);
      }
      if (!entry_.empty()) editor.remember(std::exchange(entry_, {}));
    }
    sigaction(SIGINT, &before, nullptr);
  }

  void run_script() {
    const std::string script = checked(trace::read_text_file("-"));
    for (std::string_view rest = script; !rest.empty() && !quit_;) add_line(trace::take_until(rest, '\n'));
    finish_statement();
  }

 private:
  void add_line(std::string_view line) {
    line = trace::trim_back(line);
    if (pending_.empty()) {
      line = trace::trim_front(line);
      if (line.empty() || line.starts_with("--")) return;
      if (line.starts_with('.')) return run_dot_command(entry_ = line);
    }
    pending_.append(line).append("\n");
    if (trace::contains(line, ";") && Sql::is_complete(pending_)) finish_statement();
  }

  void finish_statement() {
    if (pending_.empty()) return;
    entry_ = trace::trim_back(std::exchange(pending_, {}));
    print_query(database_, entry_, output_, false);
  }

  void run_dot_command(std::string_view line) {
    trace::skip_suffix(line, ";");
    const std::string_view command = trace::take_word(line);
    const std::string argument(line);
    if (command == ".tables" || (command == ".schema" && argument.empty())) {
      Output whole = output_;
      whole.wide = true;
      print_query(database_, list_tables(), whole, false);
    } else if (command == ".schema") {
      checked(trace::without_throwing<Exit>([&] {
        const Table columns =
            database_.query("select name, type, help(?1, name) as help from pragma_table_info(?1)",
                            std::vector<Value>{argument});
        if (columns.empty()) throw trace::Failure("there is no table '" + argument + "'; .tables lists them");
        return output_.print(columns);
      }));
    } else if (command == ".read") {
      print_query(database_, checked(trace::read_text_file(argument)), output_, false);
    } else if (command == ".format" && std::ranges::count(output_.formats, argument) != 0) {
      output_.format = argument;
    } else if (command == ".quit" || command == ".exit" || command == ".q") {
      quit_ = true;
    } else if (command == ".help") {
      std::fputs(prompt_help, stderr);
    } else {
      throw Error{"'" + entry_ + "' is not understood; .help lists what is"};
    }
  }

  trace::Database& database_;
  Output output_;
  std::string pending_;
  /// What the last line completed, if anything.
  std::string entry_;
  bool quit_ = false;
};

}  // namespace

void run_sql(trace::Database& database, const std::optional<std::string>& sql, const Output& output) {
  if (sql) return print_query(database, *sql, output, true);
  if (output.path) throw misuse("-o takes the rows of one query; give the SQL as an argument");
  Prompt prompt(database, output);
  is_terminal(stdin) ? prompt.run_on_terminal() : prompt.run_script();
  database.require_committed();
}

}  // namespace zonetrace::cli
