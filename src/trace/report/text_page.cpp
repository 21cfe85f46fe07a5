#include "trace/report/text_page.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/text/escape.hpp"

namespace zonetrace::report {

void TextPage::paragraph(std::string_view sentence, std::size_t margin, std::string_view label) {
  constexpr std::size_t narrowest = 20;
  const std::string shown = text::printable(sentence);
  const std::size_t room = options_.width > margin + narrowest ? options_.width - margin : shown.size();
  std::string_view rest = shown;
  do {
    std::size_t size = rest.size() <= room ? rest.size() : rest.rfind(' ', room);
    if (size == std::string_view::npos) size = std::min(rest.find(' '), rest.size());
    const bool bold = options_.colour && !label.empty();
    text_ += fmt::format("{}{:<{}}{}{}\n", bold ? "\x1b[1m" : "", label, margin, bold ? "\x1b[0m" : "",
                         rest.substr(0, size));
    rest.remove_prefix(std::min(size + 1, rest.size()));
    label = {};
  } while (!rest.empty());
}

void TextPage::line(std::string_view text, std::size_t margin) {
  text::append_printable(text_.append(margin, ' '), text);
  text_ += '\n';
}

void TextPage::table(const Table& table) {
  const auto shown = to_string(table, options_);
  if (shown) {
    text_ += *shown;
  } else {
    status_ = shown.error();
  }
}

std::string shell_quoted(std::string_view word) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("_-./+").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string_view("'\\''") : std::string_view(&c, 1);
  return quoted + "'";
}

RowsByValue::RowsByValue(Table table, std::string_view column) : table_(std::move(table)) {
  for (std::uint32_t row = 0; row < table_.row_count(); ++row)
    rows_[table_.at(row, column).cell()].push_back(row);
}

Table RowsByValue::operator[](const Value& value) const {
  const auto found = rows_.find(value.cell());
  return found == rows_.end() ? table_.head(0) : table_.with_rows(found->second);
}

}  // namespace zonetrace::report
