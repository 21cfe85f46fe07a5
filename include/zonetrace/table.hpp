#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "zonetrace/result.hpp"

namespace zonetrace {

/// A cell that borrows its text; std::monostate is NULL.
using Cell = std::variant<std::monostate, std::int64_t, double, std::string_view>;

/// A cell that owns its text: NULL, an integer, a real or text.
class Value {
 public:
  Value() = default;
  Value(std::nullopt_t) {}
  template <std::integral T>
  Value(T integer) : state_(static_cast<std::int64_t>(integer)) {}
  Value(double real) : state_(real) {}
  Value(std::string text) : state_(std::move(text)) {}
  Value(std::string_view text) : state_(std::string(text)) {}
  /// A null pointer is NULL.
  Value(const char* text) {
    if (text != nullptr) state_ = std::string(text);
  }
  template <class T>
  Value(const std::optional<T>& maybe) : Value(maybe ? Value(*maybe) : Value()) {}

  static Value from(const Cell& cell);
  Cell cell() const;

  bool is_null() const { return state_.index() == 0; }
  bool is_integer() const { return state_.index() == 1; }
  bool is_real() const { return state_.index() == 2; }
  bool is_text() const { return state_.index() == 3; }

  /// These three throw std::bad_variant_access for any other kind, NULL included.
  std::int64_t integer() const { return std::get<std::int64_t>(state_); }
  /// Takes an integer too.
  double real() const { return is_integer() ? static_cast<double>(integer()) : std::get<double>(state_); }
  const std::string& text() const& { return std::get<std::string>(state_); }
  std::string text() && { return std::get<std::string>(std::move(state_)); }

  bool operator==(const Value&) const = default;

 private:
  std::variant<std::monostate, std::int64_t, double, std::string> state_;
};

/// How the `table` format shows a number. Every other format prints it bare.
enum class Unit {
  none,
  timestamp,  ///< Nanoseconds, shown as seconds.
  duration,   ///< Nanoseconds, shown in the unit that fits.
  percent,    ///< 0 to 100.
  bytes,      ///< Shown in the unit that fits, such as MiB.
};

/// What the cells of a column hold, apart from NULL.
enum class ColumnType {
  any,  ///< Both text and numbers, or not known.
  integer,
  real,
  number,  ///< Both integers and reals.
  text,
};

struct Column {
  std::string name;
  Unit unit = Unit::none;
  ColumnType type = ColumnType::any;
};

/// Rows under named columns: the result of every question. Copies are cheap and share their cells,
/// and a table keeps alive whatever it reads them from.
class Table {
 public:
  /// Gives one cell of a column, and may be called from several threads at once.
  /// Text that is stored nowhere else goes into `scratch`.
  using Reader = std::function<Cell(std::size_t row, std::string& scratch)>;

  Table() = default;
  explicit Table(std::size_t row_count) : row_count_(row_count) {}

  std::size_t row_count() const { return row_count_; }
  bool empty() const { return row_count_ == 0; }
  const std::vector<Column>& columns() const { return columns_; }
  std::optional<std::size_t> find_column(std::string_view name) const;

  /// NULL if there is no such row or column.
  Value at(std::size_t row, std::size_t column) const;
  Value at(std::size_t row, std::string_view column) const;
  /// As at(), without a copy, and only for a row and column that exist. The text lasts until `scratch`
  /// changes.
  Cell cell(std::size_t row, std::size_t column, std::string& scratch) const {
    return readers_[column](rows_ ? (*rows_)[row] : row, scratch);
  }

  /// These rows, which must exist, in this order.
  Table with_rows(std::vector<std::uint32_t> rows) const;
  /// These columns, in this order.
  Result<Table> with_columns(std::span<const std::string> names) const;
  Result<Table> with_columns(std::initializer_list<std::string> names) const {
    return with_columns(std::span(names.begin(), names.size()));
  }
  /// At most `count` rows.
  Table head(std::size_t count) const;

  /// What a person should be told beside the rows, such as why there are none.
  const std::vector<std::string>& notes() const { return notes_; }
  /// Fails if cells that are read on demand could not be read, and so came out as NULL.
  Result<void> status() const { return status_ ? status_() : Result<void>(); }

  /// `reader` gets the row numbers that the table was made with, whatever was selected since.
  void add_column(Column column, Reader reader);
  void add_note(std::string note) { notes_.push_back(std::move(note)); }
  void set_status(std::function<Result<void>()> status) { status_ = std::move(status); }

 private:
  std::size_t row_count_ = 0;
  std::vector<Column> columns_;
  std::vector<Reader> readers_;
  std::shared_ptr<const std::vector<std::uint32_t>> rows_;
  std::vector<std::string> notes_;
  std::function<Result<void>()> status_;
};

/// Makes a Table that owns its cells. A column that is given no type takes that of its cells, and one whose
/// cells do not fit its type gets a wider one.
class TableBuilder {
 public:
  explicit TableBuilder(std::vector<Column> columns);

  /// Takes one value for each column. Missing ones are NULL, and any more are left out.
  void add_row(const std::vector<Value>& values);
  /// Fills rows from left to right.
  void add_cell(const Cell& cell);
  Table finish() &&;

 private:
  struct Cells;
  std::vector<Column> columns_;
  std::shared_ptr<Cells> cells_;
};

enum class Format { table, csv, json, jsonl };

struct WriteOptions {
  Format format = Format::table;
  /// The rest is for Format::table. With a width, long text is cut to fit; 0 cuts nothing.
  std::size_t width = 0;
  bool colour = false;
};

/// Takes the output piece by piece.
using TextSink = std::function<Result<void>(std::string_view)>;

Result<void> write_table(const Table& table, const WriteOptions& options, const TextSink& sink);
Result<std::string> to_string(const Table& table, const WriteOptions& options = {});

}  // namespace zonetrace
