#include "cli/prompt/sql_prompt.hpp"

#include <atomic>
#include <csignal>

#include "cli/output/query_printer.hpp"
#include "cli/prompt/line_editor.hpp"
#include "cli/shell/terminal.hpp"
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

/// Gathers lines into statements, and runs each.
class StatementReader {
 public:
  StatementReader(trace::Database& database, Output output)
      : database_(database), output_(std::move(output)) {}

  bool in_statement() const { return !pending_.empty(); }
  bool has_quit() const { return quit_; }
  void drop_statement() { pending_.clear(); }
  /// What the last line completed, if anything.
  std::string take_entry() { return std::exchange(entry_, {}); }

  Result<Exit> add_line(std::string_view line) {
    line = trace::trim_back(line);
    if (!in_statement()) {
      line = trace::trim_front(line);
      if (line.empty() || line.starts_with("--")) return Exit::done;
      if (line.starts_with('.')) return run_dot_command(entry_ = line);
    }
    pending_.append(line).append("\n");
    return trace::contains(line, ";") && Sql::is_complete(pending_) ? finish_statement() : Exit::done;
  }

  Result<Exit> finish_statement() {
    if (!in_statement()) return Exit::done;
    entry_ = trace::trim_back(pending_);
    pending_.clear();
    return print(entry_);
  }

 private:
  Result<Exit> print(std::string_view sql) { return print_query(database_, sql, output_, false); }

  Result<Exit> run_dot_command(std::string_view line) {
    trace::skip_suffix(line, ";");
    const std::string_view command = trace::take_word(line);
    const std::string argument(line);
    if (command == ".tables" || (command == ".schema" && argument.empty())) {
      Output whole = output_;
      whole.wide = true;
      return print_query(database_, list_tables(), whole, false);
    }
    if (command == ".schema") {
      return trace::without_throwing<Exit>([&] {
        return output_.print(
            database_.query("select name, type, help(?1, name) as help from pragma_table_info(?1)",
                            std::vector<Value>{argument}));
      });
    }
    if (command == ".read") {
      const auto text = trace::read_text_file(argument);
      return text ? print(*text) : text.error();
    }
    if (command == ".format" &&
        (argument == "table" || argument == "csv" || argument == "json" || argument == "jsonl")) {
      output_.format = argument;
    } else if (command == ".quit" || command == ".exit" || command == ".q") {
      quit_ = true;
    } else if (command == ".help") {
      std::fputs(prompt_help, stderr);
    } else {
      return Error{"'" + entry_ + "' is not understood; .help lists what is"};
    }
    return Exit::done;
  }

  trace::Database& database_;
  Output output_;
  std::string pending_;
  std::string entry_;
  bool quit_ = false;
};

std::atomic<trace::Database*> interruptible = nullptr;

Result<Exit> run_on_terminal(trace::Database& database, StatementReader& reader) {
  interruptible = &database;
  struct sigaction on_interrupt = {};
  struct sigaction before = {};
  on_interrupt.sa_handler = [](int) { interruptible.load()->interrupt(); };
  sigaction(SIGINT, &on_interrupt, &before);

  std::fputs("Type SQL, or .tables, .help or .quit\n", stderr);
  LineEditor editor;
  for (std::string line; !reader.has_quit();) {
    const auto outcome = editor.read(reader.in_statement() ? "...> " : "sql> ", line);
    if (outcome == LineEditor::Outcome::end) break;
    if (outcome == LineEditor::Outcome::interrupted) {
      reader.drop_statement();
      continue;
    }
    const auto ran = trace::trim(line).empty() ? reader.finish_statement() : reader.add_line(line);
    if (!ran) print_message("error", ran.error().message);
    if (const std::string entry = reader.take_entry(); !entry.empty()) editor.remember(entry);
  }
  sigaction(SIGINT, &before, nullptr);
  return Exit::done;
}

Result<Exit> run_script(StatementReader& reader) {
  const auto script = trace::read_text_file("-");
  if (!script) return script.error();
  for (std::string_view rest = *script; !rest.empty() && !reader.has_quit();) {
    if (auto ran = reader.add_line(trace::take_until(rest, '\n')); !ran) return ran;
  }
  return reader.finish_statement();
}

}  // namespace

Result<Exit> run_sql_prompt(trace::Database& database, const Output& output) {
  if (output.path)
    return Error{"-o takes the rows of one query; give the SQL as an argument", ErrorKind::bad_argument};
  StatementReader reader(database, output);
  Result<Exit> outcome = is_terminal(stdin) ? run_on_terminal(database, reader) : run_script(reader);
  if (outcome) database.require_committed();
  return outcome;
}

}  // namespace zonetrace::cli
