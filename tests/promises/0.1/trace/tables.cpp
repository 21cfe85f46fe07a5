#include <zonetrace/table.hpp>

#include "program.hpp"

using zonetrace::Cell;
using zonetrace::Format;
using zonetrace::Table;
using zonetrace::Unit;
using zonetrace::Value;

static void use_values() {
  const Value text = std::string("a"), integer = 3, real = 0.5;
  CHECK(Value().is_null() && Value(std::nullopt).is_null() && Value(nullptr).is_null());
  CHECK(Value(std::optional<int>()).is_null() && Value(std::optional(3)) == integer);
  CHECK(integer.is_integer() && integer.integer() == 3 && integer.real() == 3 && real.is_real() &&
        real.real() == 0.5);
  CHECK(text.is_text() && text.text() == "a" && Value("a").text() == "a" &&
        Value(std::string_view("a")) == text);
  CHECK(std::get<std::string_view>(text.cell()) == "a" && Value::from(Cell(0.5)) == real);
}

static Table build_table() {
  zonetrace::TableBuilder rows({zonetrace::Column{.name = "name", .unit = Unit::none},
                                {"ts", Unit::timestamp},
                                {"dur", Unit::duration},
                                {"share", Unit::percent}});
  rows.add_row({"a", 1, 10, 0.5});
  rows.add_row({"b", 2});
  for (const Cell cell : {Cell("c"), Cell(std::int64_t{3}), Cell(std::int64_t{30}), Cell()})
    rows.add_cell(cell);
  return std::move(rows).finish();
}

static void read_table(const Table& table) {
  CHECK(table.row_count() == 3 && !table.empty() && Table().empty() && table.status());
  CHECK(table.columns()[2].name == "dur" && table.columns()[2].unit == Unit::duration);
  CHECK(table.find_column("ts") == 1U && !table.find_column("nothing"));
  CHECK(table.at(0, 1) == 1 && table.at(2, "dur") == 30 && table.at(1, "dur").is_null());
  CHECK(table.at(3, "dur").is_null() && table.at(0, 4).is_null() && table.at(0, "nothing").is_null());
  std::string scratch;
  CHECK(std::get<std::string_view>(table.cell(1, 0, scratch)) == "b");

  const Table part = table.with_rows({2, 0, 1}).head(2).with_columns({"dur", "name"}).value();
  CHECK(!table.with_columns(std::vector<std::string>{"nothing"}));
  CHECK(zonetrace::to_string(part, {Format::csv}).value() == "dur,name\n30,c\n10,a\n");
  CHECK(zonetrace::to_string(part.head(1), {Format::jsonl}).value() == "{\"dur\":30,\"name\":\"c\"}\n");
  CHECK(zonetrace::to_string(part, {Format::json})->starts_with("[") &&
        has(*zonetrace::to_string(part), "30"));
  std::string page;
  const zonetrace::WriteOptions options{.format = Format::table, .width = 80, .colour = false};
  CHECK(zonetrace::write_table(part, options, into(page)) && has(page, "30"));
}

static void make_a_view() {
  Table squares(4);
  const Table::Reader square = [](std::size_t row, std::string& /*scratch*/) {
    return Cell(std::int64_t(row * row));
  };
  squares.add_column({"square"}, square);
  squares.add_note("made up");
  CHECK(squares.at(3, "square") == 9 && squares.notes().at(0) == "made up");
  squares.set_status([] { return zonetrace::Error{"gone"}; });
  CHECK(!squares.status() && !zonetrace::to_string(squares));
}

void use_tables() {
  use_values();
  read_table(build_table());
  make_a_view();
}
