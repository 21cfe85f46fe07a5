#include <fmt/format.h>

#include "trace/export/view/contents.hpp"
#include "trace/model/base_names.hpp"
#include "trace/model/failure.hpp"
#include "trace/tables/tables.hpp"

namespace zonetrace::trace::page {
namespace {

/// What the page says of a column, for the viewer and for other programs.
std::string description_of(const Meaning& meaning) {
  if (!meaning.refers_to.empty()) return fmt::format("id {}", meaning.refers_to);
  if (!meaning.words.empty()) return fmt::format("enum {}", fmt::join(meaning.words, ","));
  if (meaning.role == Role::parent) return "parent";
  if (meaning.unit != Unit::none) return meaning.unit == Unit::timestamp ? "time" : "duration";
  if (meaning.type != ColumnType::integer) return meaning.is_free_text() ? "text" : "number";
  return meaning.most <= INT32_MAX ? "small integer" : "integer";
}

/// Strings are numbered anew as they are met: their ids depend on a race, and a page must not.
struct RenumberedPool {
  explicit RenumberedPool(const StringPool& source) : old(source), new_ids(source.size(), none) {}

  std::int64_t new_id(std::int64_t old_id) {
    if (old_id == -1) return -1;
    StringId& id = new_ids[static_cast<std::size_t>(old_id)];
    return id != none ? id : id = texts.intern(old[static_cast<StringId>(old_id)]);
  }

  const StringPool& old;
  std::vector<StringId> new_ids;
  StringPool texts;
};

class ModelWriter {
 public:
  ModelWriter(Page& page, const Model& model) : page_(page), model_(model) {}

  void write() {
    // The largest column goes first, to be packed while the others are made.
    for (const bool is_free_text : {true, false}) {
      for (const TableSchema& table : model_tables()) {
        for (const ColumnSchema& column : table.columns()) {
          if (column.is_stored() && column.meaning.is_free_text() == is_free_text)
            write_column(table, column);
        }
      }
    }
    if (const auto read = model_.payloads->status(); !read && (!model_.events.ts.empty() || model_.log.text))
      throw Failure(read.error().message);
    page_.add_numbers("span.ts", std::vector{model_.first_ts(), model_.last_ts()}, Coding::plain, "integer");
    write_pool("event_name.text", event_names_.texts);
    write_base_names();
    write_pool("string.text", strings_.texts);
    write_pool("column.name", written_);
  }

 private:
  void write_column(const TableSchema& table, const ColumnSchema& column) {
    const std::string name = fmt::format("{}.{}", table.name(), column.name);
    written_.intern(name);
    const Meaning& meaning = column.meaning;
    std::string scratch;
    if (meaning.is_free_text() && table.holds_records()) {
      // The text of records repeats, so a page pools it.
      std::vector<std::int64_t> ids(table.row_count(model_));
      for (std::size_t row = 0; row < ids.size(); ++row)
        ids[row] = strings_.texts.intern(std::get<std::string_view>(column.cell(model_, row, scratch)));
      return page_.add_numbers(name, ids, Coding::plain, description_of(as::label));
    }
    if (meaning.is_free_text()) {
      return write_texts(name, table.row_count(model_), [&](std::size_t row) {
        const Cell cell = column.cell(model_, row, scratch);
        return cell == Cell() ? "" : std::get<std::string_view>(cell);
      });
    }
    std::vector<std::int64_t> cells(table.row_count(model_));
    for (std::size_t row = 0; row < cells.size(); ++row) cells[row] = column.number(model_, row);
    if (meaning.role == Role::length) take_endings(name, cells);
    encode(meaning, cells);
    const bool moves_little = meaning.ascends || meaning.role == Role::slice;
    page_.add_numbers(name, cells,
                      meaning.type == ColumnType::number ? Coding::fixed
                      : moves_little                     ? Coding::delta
                                                         : Coding::plain,
                      description_of(meaning));
  }

  void encode(const Meaning& meaning, std::vector<std::int64_t>& cells) {
    if (meaning.unit == Unit::timestamp) {
      for (std::int64_t& ts : cells) ts = wrapping_difference(ts, model_.first_ts());
    } else if (meaning.role == Role::parent) {
      for (std::size_t row = 0; row < cells.size(); ++row)
        cells[row] = cells[row] == -1 ? 0 : number_of(row) - cells[row];
    } else if (meaning.is_pooled()) {
      RenumberedPool& pool = meaning.refers_to == string_pool ? strings_ : event_names_;
      for (std::int64_t& id : cells) id = pool.new_id(id);
    }
  }

  /// Apart, the lengths of a trace whose clock ticks in microseconds pack far better.
  void take_endings(const std::string& name, std::vector<std::int64_t>& cells) {
    std::vector<std::int64_t> endings(cells.size());
    for (std::size_t row = 0; row < cells.size(); ++row) {
      const Duration dur = Duration::from_bits(cells[row]);
      endings[row] = number_of(dur.is_known() ? Ending::known : dur.is_open() ? Ending::open : Ending::lost);
      cells[row] = dur.is_open() ? 0 : dur.extent();
    }
    page_.add_numbers(ending_of(name), endings, Coding::plain, "enum known,open,lost");
  }

  template <class Get>
  void write_texts(const std::string& name, std::size_t rows, Get get) {
    std::string bytes;
    for (std::size_t row = 0; row < rows; ++row) append_text(bytes, get(row));
    page_.add_texts(name, rows, std::move(bytes), "text");
  }

  void write_pool(const std::string& name, const StringPool& pool) {
    write_texts(name, pool.size(), [&](std::size_t row) { return pool[static_cast<StringId>(row)]; });
  }

  /// The page colours and groups slices by them.
  void write_base_names() {
    std::vector<std::int64_t> bases(strings_.texts.size(), -1);
    for (RowId slice = 0; slice < model_.slices.ts.size(); ++slice) {
      std::int64_t& base = bases[strings_.new_ids[model_.slices.name[slice]]];
      if (base == -1) base = strings_.texts.intern(model_.base_names().of(slice));
    }
    bases.resize(strings_.texts.size(), -1);
    page_.add_numbers("string.base", bases);
  }

  Page& page_;
  const Model& model_;
  /// By this list, a reader tells a column that was lost from one that did not exist yet.
  StringPool written_;
  RenumberedPool strings_{model_.strings};
  RenumberedPool event_names_{model_.event_names};
};

}  // namespace

void add_model(Page& page, const Model& model) { ModelWriter(page, model).write(); }

}  // namespace zonetrace::trace::page
