#include "trace/tables/schema.hpp"

#include <algorithm>
#include <atomic>

namespace zonetrace::trace {
namespace {

static_assert(as::cpu.most == cpu_limit - 1);

/// Each column of records gets its own place in Model::records.
std::atomic<std::size_t> record_columns_declared = 0;

Table::Reader reader_of(const std::shared_ptr<const Model>& model, const ColumnSchema& column) {
  if (column.cell)
    return [model, cell = column.cell](std::size_t row, std::string& scratch) {
      return cell(*model, row, scratch);
    };
  // The meaning is looked at once here, and not for each of millions of cells.
  const auto reader = [&](auto show) {
    return
        [model, number = column.number, least = column.meaning.least, show](std::size_t row, std::string&) {
          const std::int64_t value = number(*model, row);
          return value < least ? Cell() : Cell(show(value));
        };
  };
  if (const StringPool* pool = pool_of(*model, column.meaning))
    return reader([pool](std::int64_t id) { return (*pool)[static_cast<StringId>(id)]; });
  if (const auto words = column.meaning.words; !words.empty())
    return reader([words](std::int64_t word) { return text_or_null(words[static_cast<std::size_t>(word)]); });
  return reader(std::identity());
}

}  // namespace

TableSchema TableSchema::of_records(std::string_view name, std::string_view help, Count count) {
  TableSchema table(name, help, std::move(count));
  table.holds_records_ = true;
  return table;
}

void TableSchema::add(std::string name, const Meaning& meaning, std::string_view help, Source source) {
  if (meaning.role == Role::key && count_)
    source.number = [](const Model&, std::size_t row) { return number_of(row); };
  if (holds_records_ && !source.number && !source.cell) {
    const std::size_t place = record_columns_declared++;
    source = stored([place](const Model& m, std::size_t row) { return m.records[place][row]; },
                    [place](Model& m, std::size_t, std::int64_t number) {
                      if (m.records.size() <= place) m.records.resize(place + 1);
                      m.records[place].push_back(number);
                    });
    if (!count_)
      count_ = [place](const Model& m) { return place < m.records.size() ? m.records[place].size() : 0; };
  }
  columns_.push_back({std::move(source), std::move(name), meaning, help});
}

void TableSchema::add_looked_up(std::string name, const Meaning& meaning, std::string_view help,
                                std::string_view by, std::int64_t (*look_up)(const Model&, std::size_t)) {
  const auto looked_up = [id_of = find(by)->number, look_up, null = meaning.null()](const Model& m,
                                                                                    std::size_t row) {
    const std::int64_t id = id_of(m, row);
    return id < 0 ? null : look_up(m, static_cast<std::size_t>(id));
  };
  add(std::move(name), meaning.or_null(), help, {looked_up});
}

void TableSchema::look_up_thread(std::string_view utid, std::string tid, std::string name,
                                 std::string_view help) {
  add_looked_up(std::move(tid), as::tid, help, utid,
                [](const Model& m, std::size_t id) { return number_of(m.threads[id].tid); });
  add_looked_up(std::move(name), as::label, "that thread's last name", utid,
                [](const Model& m, std::size_t id) { return number_of(m.threads[id].name); });
}

void TableSchema::look_up_process() {
  add_looked_up("pid", as::pid, "the kernel's id of that process", "upid",
                [](const Model& m, std::size_t id) { return number_of(m.processes[id].pid); });
  add_looked_up("process_name", as::label, "that process's fullest known name", "upid",
                [](const Model& m, std::size_t id) { return number_of(m.processes[id].name); });
}

void TableSchema::look_up_thread_and_process() {
  look_up_thread("utid");
  add_looked_up("upid", as::row_of("process"), "that thread's process", "utid",
                [](const Model& m, std::size_t id) { return number_of(m.threads[id].upid); });
  look_up_process();
}

const ColumnSchema* TableSchema::find(Role role) const {
  const auto found = std::find_if(columns_.begin(), columns_.end(),
                                  [role](const ColumnSchema& column) { return column.meaning.role == role; });
  return found == columns_.end() ? nullptr : &*found;
}

const ColumnSchema* TableSchema::find(std::string_view name) const {
  const auto found = std::ranges::find(columns_, name, &ColumnSchema::name);
  return found == columns_.end() ? nullptr : &*found;
}

std::vector<Column> TableSchema::result_columns() const {
  std::vector<Column> shown;
  for (const ColumnSchema& column : columns_) {
    if (column.is_shown()) shown.push_back({column.name, column.meaning.unit, column.meaning.type});
  }
  return shown;
}

Table TableSchema::view(const std::shared_ptr<const Model>& model) const {
  Table table(row_count(*model));
  for (Column& column : result_columns()) {
    Table::Reader reader = reader_of(model, *find(column.name));
    table.add_column(std::move(column), std::move(reader));
  }
  // An event's payload and a log's message are read from the file on demand.
  if (name_ == "event" || name_ == "log") table.set_status([model] { return model->payloads->status(); });
  return table;
}

}  // namespace zonetrace::trace
