#include "arrow.hpp"
#include "calls.hpp"
#include "gather.hpp"
#include "zonetrace/combine.hpp"
#include "zonetrace/text.hpp"

namespace zonetrace::python {
namespace {

py::object object_of(const Cell& cell) {
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) return py::int_(*integer);
  if (const auto* real = std::get_if<double>(&cell)) return py::float_(*real);
  if (const auto* text = std::get_if<std::string_view>(&cell)) return str_of(*text);
  return py::none();
}

py::list cells_of(const Table& table, std::size_t column, std::size_t first, std::size_t end) {
  py::list cells;
  std::string scratch;
  for (std::size_t row = first; row < std::min(end, table.row_count()); ++row)
    cells.append(object_of(table.cell(row, column, scratch)));
  checked(table.status());
  return cells;
}

Table table_of(const std::vector<Column>& columns, const std::vector<py::list>& cells,
               const std::vector<std::string>& notes) {
  TableBuilder rows(columns);
  for (std::size_t row = 0; !cells.empty() && row < cells[0].size(); ++row) {
    for (const py::list& column : cells) rows.add_cell(value_of(column[row]).cell());
  }
  Table table = std::move(rows).finish();
  for (const std::string& note : notes) table.add_note(note);
  return table;
}

py::list gathered_columns(const Table& table) {
  py::list columns;
  for (const Gathered& column : ask([table] { return gather(table, Mixed::leave); })) {
    constexpr const char* kinds[] = {"integer", "real", "text", "mixed"};
    py::list words;
    for (const std::string& word : column.words) words.append(py::str(word));
    columns.append(py::make_tuple(kinds[static_cast<int>(column.kind)], column.values,
                                  column.nulls.size() != 0 ? py::cast(column.nulls) : py::none(), words));
  }
  return columns;
}

py::capsule arrow_capsule(const Table& table) {
  static constexpr const char* name = "arrow_array_stream";
  const auto destroy = [](PyObject* capsule) {
    const std::unique_ptr<ArrowStream> stream(static_cast<ArrowStream*>(PyCapsule_GetPointer(capsule, name)));
    if (stream->release != nullptr) stream->release(stream.get());
  };
  auto batch = ask([table] { return arrow_batch(table); });
  return py::capsule(new ArrowStream(arrow_stream(std::move(batch))), name, +destroy);
}

Table stack(const std::vector<Table>& tables, const std::vector<std::string>& notes) {
  Table all = ask([=] { return stacked(tables); });
  for (const std::string& note : notes) all.add_note(note);
  return all;
}

}  // namespace

void bind_tables(py::module_& module) {
  py::class_<Buffer>(module, "Buffer", py::buffer_protocol()).def_buffer([](const Buffer& buffer) {
    return py::buffer_info(buffer.as<std::uint8_t>(), static_cast<py::ssize_t>(buffer.size()));
  });

  // Units, types and formats travel as their numbers, which the package knows.
  py::class_<Column>(module, "Column")
      .def(py::init([](std::string name, int unit, int type) {
        return Column{std::move(name), static_cast<Unit>(unit), static_cast<ColumnType>(type)};
      }))
      .def_property_readonly("unit", [](const Column& self) { return static_cast<int>(self.unit); })
      .def_property_readonly("type", [](const Column& self) { return static_cast<int>(self.type); });
  py::class_<Table>(module, "Table")
      .def(py::init(&table_of))
      .def("row_count", &Table::row_count)
      .def("names", [](const Table& self) { return strs_of(unique_names(self)); })
      .def("columns", [](const Table& self) { return self.columns(); })
      .def("notes", [](const Table& self) { return strs_of(self.notes()); })
      .def("cells", cells_of)
      .def("gather", gathered_columns)
      .def("arrow_stream", arrow_capsule)
      .def("with_rows", &Table::with_rows)
      .def("with_columns", columns_at)
      .def("labelled", labelled)
      .def("text",
           [](const Table& self, int format, std::size_t width) {
             return str_of(ask([=] { return to_string(self, {static_cast<Format>(format), width}); }));
           })
      .def("save", [](const Table& self, int format, const std::string& path, const SaveOptions& options) {
        save_whole(
            path,
            [=](const TextSink& sink) { return write_table(self, {static_cast<Format>(format)}, sink); },
            options);
      });
  py::class_<SaveOptions>(module, "SaveOptions")
      .def(py::init<std::vector<std::string>, std::vector<std::string>>());
  module.def("stack", stack);
  module.def("printable", [](const py::str& words) { return text::printable(value_of(words).text()); });
  module.def("save_bytes", [](const std::string& path, std::string bytes, const SaveOptions& options) {
    save_whole(
        path, [bytes = std::move(bytes)](const TextSink& sink) { return sink(bytes); }, options);
  });
}

}  // namespace zonetrace::python
