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

bool keeps_unit(std::string_view function) {
  constexpr std::string_view names[] = {"min",    "max",        "sum", "total",  "avg",
                                        "median", "percentile", "abs", "ifnull", "coalesce"};
  return std::ranges::any_of(names, [function](std::string_view name) {
    return name.size() == function.size() && starts_with_any_case(function, name);
  });
}

/// With only its first argument in place of each call of such a function.
std::string without_aggregates(std::string_view sql) {
  std::string plain;
  // For each open bracket, whether it is that of such a call.
  std::vector<bool> calls;
  // The depth of the call whose later arguments are being left out.
  std::size_t skipping = 0;
  while (!sql.empty()) {
    std::string_view token = take_token(sql);
    const bool is_call = keeps_unit(token) && trim_front(sql).starts_with('(');
    if (is_call) token = take_token(sql = trim_front(sql));
    if (token == "(") calls.push_back(is_call);
    if (token == "," && skipping == 0 && !calls.empty() && calls.back()) skipping = calls.size();
    if (token == ")" && !calls.empty()) calls.pop_back();
    if (calls.size() < skipping) skipping = 0;
    if (skipping == 0) plain += token;
  }
  return plain;
}

}  // namespace

// SQLite says which column a result shows, but not which one an expression was made of. So it is asked about
// the same query without those functions, which is compiled and never run.
std::vector<Column> result_columns(sqlite3_stmt* statement) {
  std::vector<Column> columns;
  for (int i = 0; i < sqlite3_column_count(statement); ++i) columns.push_back(result_column(statement, i));
  const std::string plain = columns.empty() ? "" : without_aggregates(sqlite3_sql(statement));
  if (columns.empty() || plain == sqlite3_sql(statement)) return columns;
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
