#include "trace/sql/result_columns.hpp"

#include <algorithm>
#include <cctype>
#include <memory>

#include "trace/model/words.hpp"
#include "trace/sql/virtual_table.hpp"

namespace zonetrace::trace {
namespace {

/// A word, a string, a quoted name, a comment, or else one character.
std::string_view take_token(std::string_view& sql) {
  constexpr std::pair<std::string_view, std::string_view> brackets[] = {
      {"'", "'"}, {"\"", "\""}, {"`", "`"}, {"[", "]"}, {"--", "\n"}, {"/*", "*/"}};
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; };
  std::size_t size = std::max<std::size_t>(std::ranges::find_if_not(sql, in_word) - sql.begin(), 1);
  for (const auto& [open, close] : brackets) {
    if (sql.starts_with(open)) size = std::min(sql.find(close, open.size()), sql.size()) + close.size();
  }
  const std::string_view token = sql.substr(0, size);
  sql.remove_prefix(token.size());
  return token;
}

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [token](std::string_view word) { return equals_any_case(token, word); });
}

/// Takes the next token if it is one of these.
bool skip_one_of(std::string_view& sql, std::initializer_list<std::string_view> words) {
  std::string_view rest = trim_front(sql);
  if (!is_one_of(take_token(rest), words)) return false;
  sql = rest;
  return true;
}

/// Takes all up to the bracket that closes the open one, and that too.
void skip_to_closing_bracket(std::string_view& sql) {
  for (int depth = 1; depth > 0 && !sql.empty();) {
    const std::string_view token = take_token(sql);
    if (token == "(" || token == ")") depth += token == "(" ? 1 : -1;
  }
}

/// With only the first argument in place of each call of a function that keeps its unit. Empty for a compound
/// query, whose parts may have different units.
std::string without_aggregates(std::string_view sql) {
  std::string plain;
  // For each open bracket, whether it is that of such a call.
  std::vector<bool> calls;
  while (!sql.empty()) {
    const std::string_view token = take_token(sql);
    if (is_one_of(token, {"union", "intersect", "except"})) return "";
    if (is_one_of(token, {"min", "max", "sum", "total", "avg", "median", "percentile", "abs", "ifnull",
                          "coalesce"}) &&
        skip_one_of(sql, {"("})) {
      skip_one_of(sql, {"distinct"});
      calls.push_back(true);
      plain += '(';
    } else if (!calls.empty() && calls.back() && (token == "," || token == ")")) {
      if (token == ",") skip_to_closing_bracket(sql);
      while (skip_one_of(sql, {"filter", "over"})) {
        if (take_token(sql = trim_front(sql)) == "(") skip_to_closing_bracket(sql);
      }
      calls.pop_back();
      plain += ')';
    } else {
      if (token == "(") calls.push_back(false);
      if (token == ")" && !calls.empty()) calls.pop_back();
      plain += token;
    }
  }
  return plain;
}

}  // namespace

// SQLite says which column a result shows, but not which one an expression was made of. So it is asked about
// the same query without those functions, which is compiled and never run.
std::vector<Column> result_columns(sqlite3_stmt* statement) {
  std::vector<Column> columns(static_cast<std::size_t>(sqlite3_column_count(statement)));
  for (int i = 0; Column & column : columns) column = result_column(statement, i++);
  const std::string plain = columns.empty() ? "" : without_aggregates(sqlite3_sql(statement));
  if (plain.empty() || plain == sqlite3_sql(statement)) return columns;
  sqlite3_stmt* prepared = nullptr;
  sqlite3_prepare_v2(sqlite3_db_handle(statement), plain.c_str(), -1, &prepared, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> twin(prepared, sqlite3_finalize);
  for (int i = 0; twin && i < sqlite3_column_count(statement); ++i) {
    const Column source = result_column(prepared, i);
    Column& column = columns[static_cast<std::size_t>(i)];
    column.unit = source.unit;
    // Of numbers, the cells tell whether the function left them whole.
    if (source.type == ColumnType::text) column.type = source.type;
  }
  return columns;
}

}  // namespace zonetrace::trace
