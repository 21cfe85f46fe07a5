#include "zonetrace/table.hpp"

#include <algorithm>
#include <bit>
#include <deque>

namespace zonetrace {

Value Value::from(const Cell& cell) {
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) return *integer;
  if (const auto* real = std::get_if<double>(&cell)) return *real;
  if (const auto* text = std::get_if<std::string_view>(&cell)) return *text;
  return {};
}

Cell Value::cell() const {
  return std::visit([](const auto& held) { return Cell(held); }, state_);
}

std::optional<std::size_t> Table::find_column(std::string_view name) const {
  const auto found = std::ranges::find(columns_, name, &Column::name);
  return found == columns_.end() ? std::nullopt : std::optional<std::size_t>(found - columns_.begin());
}

Value Table::at(std::size_t row, std::size_t column) const {
  if (row >= row_count_ || column >= columns_.size()) return {};
  std::string scratch;
  return Value::from(cell(row, column, scratch));
}

Value Table::at(std::size_t row, std::string_view column) const {
  const auto index = find_column(column);
  return index ? at(row, *index) : Value();
}

Table Table::with_rows(std::vector<std::uint32_t> rows) const {
  if (rows_) {
    for (std::uint32_t& row : rows) row = (*rows_)[row];
  }
  Table result = *this;
  result.row_count_ = rows.size();
  result.rows_ = std::make_shared<const std::vector<std::uint32_t>>(std::move(rows));
  return result;
}

Result<Table> Table::with_columns(std::span<const std::string> names) const {
  Table result = *this;
  result.columns_.clear();
  result.readers_.clear();
  for (const std::string& name : names) {
    const auto index = find_column(name);
    if (!index) {
      std::string message = "there is no column '" + name + "'; the columns are:";
      for (const Column& column : columns_) message.append(" ").append(column.name);
      return Error{message, ErrorKind::bad_argument};
    }
    result.add_column(columns_[*index], readers_[*index]);
  }
  return result;
}

Table Table::head(std::size_t count) const {
  Table result = *this;
  result.row_count_ = std::min(count, row_count_);
  return result;
}

void Table::add_column(Column column, Reader reader) {
  columns_.push_back(std::move(column));
  readers_.push_back(std::move(reader));
}

/// Nine bytes a cell, row after row, because a query may return millions of rows.
struct TableBuilder::Cells {
  /// In the order of the alternatives of Cell.
  enum class Type : std::uint8_t { null, integer, real, text };

  using TypeSet = unsigned;

  static constexpr TypeSet set_of(Type type) { return type == Type::null ? 0 : 1U << static_cast<int>(type); }

  static ColumnType type_that_holds(ColumnType declared, TypeSet seen) {
    constexpr std::pair<ColumnType, TypeSet> narrowest_first[] = {
        {ColumnType::integer, set_of(Type::integer)},
        {ColumnType::real, set_of(Type::real)},
        {ColumnType::text, set_of(Type::text)},
        {ColumnType::number, set_of(Type::integer) | set_of(Type::real)}};
    for (const auto& [type, holds] : narrowest_first) seen |= type == declared ? holds : 0;
    for (const auto& [type, holds] : narrowest_first) {
      if (seen != 0 && (seen & ~holds) == 0) return type;
    }
    return ColumnType::any;
  }

  std::deque<Type> types;
  std::deque<std::uint64_t> bits;  // for text, its index in text_starts
  std::deque<std::size_t> text_starts{0};
  std::string text;

  Cell operator[](std::size_t index) const {
    const std::uint64_t value = bits[index];
    const Type type = types[index];
    if (type == Type::integer) return static_cast<std::int64_t>(value);
    if (type == Type::real) return std::bit_cast<double>(value);
    if (type == Type::null) return {};
    return std::string_view(text).substr(text_starts[value], text_starts[value + 1] - text_starts[value]);
  }
};

TableBuilder::TableBuilder(std::vector<Column> columns)
    : columns_(std::move(columns)), cells_(std::make_shared<Cells>()) {}

void TableBuilder::add_row(const std::vector<Value>& values) {
  for (std::size_t i = 0; i < columns_.size(); ++i) add_cell(i < values.size() ? values[i].cell() : Cell());
}

void TableBuilder::add_cell(const Cell& cell) {
  cells_->types.push_back(static_cast<Cells::Type>(cell.index()));
  std::uint64_t& bits = cells_->bits.emplace_back();
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) bits = static_cast<std::uint64_t>(*integer);
  if (const auto* real = std::get_if<double>(&cell)) bits = std::bit_cast<std::uint64_t>(*real);
  if (const auto* text = std::get_if<std::string_view>(&cell)) {
    bits = cells_->text_starts.size() - 1;
    cells_->text += *text;
    cells_->text_starts.push_back(cells_->text.size());
  }
}

Table TableBuilder::finish() && {
  const std::size_t width = columns_.size();
  Table table(width == 0 ? 0 : cells_->types.size() / width);
  std::vector<Cells::TypeSet> seen(width);
  for (auto type = cells_->types.begin(); type != cells_->types.end();) {
    for (std::size_t i = 0; i < width && type != cells_->types.end(); ++i) seen[i] |= Cells::set_of(*type++);
  }
  for (std::size_t i = 0; i < width; ++i) {
    columns_[i].type = Cells::type_that_holds(columns_[i].type, seen[i]);
    table.add_column(std::move(columns_[i]), [cells = cells_, width, i](std::size_t row, std::string&) {
      return (*cells)[row * width + i];
    });
  }
  return table;
}

}  // namespace zonetrace
