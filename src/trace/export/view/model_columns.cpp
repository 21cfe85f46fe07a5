#include <algorithm>
#include <numeric>

#include "trace/export/view/contents.hpp"
#include "trace/import/page/schema.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/names.hpp"

namespace zonetrace::trace::page {
namespace {

template <class T>
std::int64_t number_of(T value) {
  if constexpr (std::is_same_v<T, std::uint32_t>) {
    if (value == none) return -1;
  }
  return static_cast<std::int64_t>(value);
}
template <class T>
std::int64_t number_of(const std::optional<T>& value) {
  return value ? number_of(*value) : -1;
}

std::string_view text_of(const std::string& text) { return text; }
std::string_view text_of(const std::optional<std::string>& text) {
  return text ? std::string_view(*text) : "";
}

/// Strings are numbered anew as they are met: their ids depend on a race, and a page must not.
class ModelWriter {
 public:
  ModelWriter(Page& page, const Model& model)
      : page_(page), model_(model), new_ids_(model.strings.size(), none) {}

  void write() {
    const Model& m = model_;
    // The largest column goes first, to be packed while the others are made.
    write_event_args();
    page_.add_numbers("span.ts", std::vector{m.first_ts(), m.last_ts()});
    for_each_column(m, *this);
    write_event_names();
    texts("slice_detail.args", m.app_slices.args.size(),
          [&](std::size_t row) { return m.app_slices.text_of(m.app_slices.args[row]); });
    numbers("state.detail", m.states.ts.size(), means::number, [&](std::size_t row) {
      return stored(number_of(m.states.detail[row]), row, meaning_of_detail(m, row));
    });
    numbers("slice.async_utid", m.slices.ts.size(), means::number,
            [&](std::size_t row) { return m.async_threads.find(static_cast<RowId>(row)); });
    (*this)("stack.caller", m.stacks, &StackFrame::caller, means::earlier_row);
    (*this)("stack.function", m.stacks, &StackFrame::function, means::string_or_none);
    (*this)("stack.module", m.stacks, &StackFrame::module, means::string_or_none);
    write_strings();
  }

  static bool has(const std::string& /*name*/) { return true; }
  template <class Column>
  void operator()(const std::string& name, const Column& array, Meaning meaning) {
    numbers(name, array.size(), meaning, [&](std::size_t row) { return array[row]; });
  }
  void operator()(const std::string& prefix, const ColumnArray<Duration>& array) {
    durations(prefix, array.size(), [&](std::size_t row) { return array[row]; });
  }
  template <class Rows, class Row, class T>
  void operator()(const std::string& name, const Rows& rows, T Row::*member, Meaning meaning) {
    numbers(name, rows.size(), meaning,
            [&](std::size_t row) { return rows[static_cast<RowId>(row)].*member; });
  }
  template <class Rows, class Row, class T>
  void operator()(const std::string& name, const Rows& rows, T Row::*member) {
    if constexpr (std::is_same_v<T, Duration>) {
      durations(name, rows.size(), [&](std::size_t row) { return rows[row].*member; });
    } else {
      texts(name, rows.size(), [&](std::size_t row) { return text_of(rows[row].*member); });
    }
  }

 private:
  std::int64_t stored(std::int64_t value, std::size_t row, const Meaning& meaning) {
    if (meaning.kind == Meaning::time || meaning.kind == Meaning::ordered_time)
      return wrapping_difference(value, model_.first_ts());
    if (meaning.kind == Meaning::earlier_row) return value == -1 ? 0 : static_cast<std::int64_t>(row) - value;
    if (meaning.kind != Meaning::string || value == -1) return value;
    const auto old_id = static_cast<StringId>(value);
    if (new_ids_[old_id] == none) new_ids_[old_id] = strings_.intern(model_.strings[old_id]);
    return new_ids_[old_id];
  }

  void add(const std::string& name, std::vector<std::int64_t> cells, const Meaning& meaning) {
    for (std::size_t row = 0; row < cells.size(); ++row) cells[row] = stored(cells[row], row, meaning);
    page_.add_numbers(name, cells, meaning.coding);
  }

  template <class Get>
  void numbers(const std::string& name, std::size_t rows, const Meaning& meaning, Get get) {
    std::vector<std::int64_t> cells(rows);
    for (std::size_t row = 0; row < rows; ++row) cells[row] = number_of(get(row));
    add(name, std::move(cells), meaning);
  }

  template <class Get>
  void durations(const std::string& prefix, std::size_t rows, Get get) {
    numbers(prefix + "ending", rows, means::number, [&](std::size_t row) {
      return get(row).is_known() ? Ending::known : get(row).is_open() ? Ending::open : Ending::lost;
    });
    numbers(prefix + "dur", rows, means::number,
            [&](std::size_t row) { return get(row).is_open() ? 0 : get(row).extent(); });
  }

  template <class Get>
  void texts(const std::string& name, std::size_t rows, Get get) {
    std::string bytes;
    for (std::size_t row = 0; row < rows; ++row) append_text(bytes, get(row));
    page_.add_texts(name, rows, std::move(bytes));
  }

  void write_event_args() {
    std::string scratch;
    texts("event.args", model_.events.ts.size(), [&](std::size_t row) {
      const auto payload = model_.payloads->read(model_.events.payload[row], scratch);
      if (!payload) throw Failure(model_.payloads->status().error().message);
      return *payload;
    });
  }

  void write_event_names() {
    const StringPool& pool = model_.event_names;
    std::vector<StringId> sorted(pool.size());
    std::iota(sorted.begin(), sorted.end(), 0);
    std::sort(sorted.begin(), sorted.end(), [&](StringId a, StringId b) { return pool[a] < pool[b]; });
    std::vector<StringId> rank(pool.size());
    for (StringId i = 0; i < sorted.size(); ++i) rank[sorted[i]] = i;
    texts("event_name.text", sorted.size(), [&](std::size_t row) { return pool[sorted[row]]; });
    numbers("event.name", model_.events.ts.size(), means::number,
            [&](std::size_t row) { return rank[model_.events.kind[row]]; });
  }

  /// With the base name of each slice name, by which the page colours and groups.
  void write_strings() {
    std::vector<std::int64_t> bases(strings_.size(), -1);
    std::string scratch;
    for (const StringId name : model_.slices.name) {
      if (bases[new_ids_[name]] == -1)
        bases[new_ids_[name]] = strings_.intern(base_name(model_.strings[name], scratch));
    }
    bases.resize(strings_.size(), -1);
    page_.add_numbers("string.base", bases);
    texts("string.text", strings_.size(),
          [&](std::size_t row) { return strings_[static_cast<StringId>(row)]; });
  }

  Page& page_;
  const Model& model_;
  StringPool strings_;
  std::vector<StringId> new_ids_;
};

}  // namespace

void add_model(Page& page, const Model& model) { ModelWriter(page, model).write(); }

}  // namespace zonetrace::trace::page
