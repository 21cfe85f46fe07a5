#include "fuzz/model_checks.hpp"

#include <map>

#include "fuzz/target.hpp"
#include "trace/import/page/schema.hpp"

namespace zonetrace::fuzz {
namespace {

using trace::Duration;
using trace::Model;
using trace::none;
using trace::page::Meaning;

/// Walks the list of columns that a page holds, since that says what each number means.
class ColumnChecker {
 public:
  explicit ColumnChecker(const Model& model) : model_(model) {}

  static bool has(const std::string& /*name*/) { return true; }
  template <class Array>
  void operator()(const std::string& name, const Array& array, const Meaning& meaning) {
    check_length(name, array.size());
    for (std::size_t row = 0; row < array.size(); ++row) {
      check_cell(name, array[row], row, meaning);
      require(meaning.kind != Meaning::ordered_time || row == 0 || array[row - 1] <= array[row],
              "times ascend", name);
    }
  }
  template <class Durations>
  void operator()(const std::string& name, const Durations& durations) {
    check_length(name, durations.size());
  }
  template <class Rows, class Row, class T>
  void operator()(const std::string& name, const Rows& rows, T Row::*member, const Meaning& meaning) {
    for (trace::RowId row = 0; row < rows.size(); ++row) check_cell(name, rows[row].*member, row, meaning);
  }
  template <class Rows, class Row, class T>
  void operator()(const std::string& /*name*/, const Rows& /*rows*/, T Row::* /*text_or_duration*/) {}

  void check_length(const std::string& name, std::size_t rows) {
    require(rows_.try_emplace(name.substr(0, name.find('.')), rows).first->second == rows,
            "a table's columns are equally long", name);
  }

  template <class T>
  void check_cell(const std::string& name, T cell, std::size_t row, const Meaning& meaning) const {
    if constexpr (std::is_scalar_v<T>) {
      const auto number = static_cast<std::int64_t>(cell);
      const bool is_none = std::is_same_v<T, std::uint32_t> && number == none;
      require(fits(is_none ? -1 : number, row, meaning), "a number is in its range", name);
    }
  }

 private:
  bool fits(std::int64_t number, std::size_t row, const Meaning& meaning) const {
    if (number < meaning.least || number > meaning.most) return false;
    if (number == -1) return true;
    switch (meaning.kind) {
      case Meaning::time:
      case Meaning::ordered_time:
        return number >= 0;
      case Meaning::string:
        return number < std::ssize(model_.strings);
      case Meaning::cpu:
        return std::any_of(model_.cpus.begin(), model_.cpus.end(),
                           [&](const trace::Cpu& cpu) { return cpu.id == number; });
      case Meaning::earlier_row:
        return number < static_cast<std::int64_t>(row);
      default:
        return true;
    }
  }

  const Model& model_;
  std::map<std::string, std::size_t> rows_;
};

template <class Columns>
void check_within_span(const Model& model, const Columns& columns, std::string_view table) {
  for (std::size_t row = 0; row < columns.ts.size(); ++row) {
    const trace::Timestamp ts = columns.ts[row];
    require(ts >= model.first_ts() && ts <= model.last_ts(), "a row starts within the trace", table);
    if constexpr (requires { columns.dur; }) {
      const Duration dur = columns.dur[row];
      require(!dur.is_known() || dur.extent() <= model.last_ts() - ts, "a row ends within the trace", table);
    }
  }
}

}  // namespace

void check_columns(const Model& model) {
  namespace means = trace::page::means;
  ColumnChecker check(model);
  trace::page::for_each_column(model, check);
  check("event.name", model.events.kind, means::row_of(model.event_names.size()));
  check("stack.caller", model.stacks, &trace::StackFrame::caller, means::earlier_row);
  check("stack.function", model.stacks, &trace::StackFrame::function, means::string_or_none);
  check.check_length("event.args", model.events.payload.size());
  check.check_length("slice_detail.args", model.app_slices.args.size());
  check.check_length("state.detail", model.states.detail.size());
  for (std::size_t row = 0; row < model.states.detail.size(); ++row)
    check.check_cell("state.detail", model.states.detail[row], row,
                     trace::page::meaning_of_detail(model, row));
}

void check_structure(const Model& model) {
  check_within_span(model, model.events, "event");
  check_within_span(model, model.sched, "sched");
  check_within_span(model, model.states, "thread_state");
  check_within_span(model, model.slices, "slice");
  check_within_span(model, model.counters, "counter");
  check_within_span(model, model.samples, "sample");

  for (const trace::Gap& gap : model.gaps)
    require(model.first_ts() <= gap.from && gap.from <= gap.to && gap.to <= model.last_ts(),
            "a gap lies within the trace");

  for (std::size_t row = 0; row < model.states.ts.size(); ++row) {
    const trace::WakerKind kind = model.states.waker_kind(row);
    const bool is_thread = kind == trace::WakerKind::thread || kind == trace::WakerKind::unsure;
    require(is_thread == (model.states.waker(row) != none), "a waker is named if it is a thread");
  }

  const trace::SliceColumns& slices = model.slices;
  for (std::size_t row = 0; row < slices.ts.size(); ++row) {
    const trace::RowId parent = slices.parent[row];
    require(slices.depth[row] == (parent == none ? 0 : slices.depth[parent] + 1), "depth counts the parents");
    require(slices.child_dur[row] >= 0, "children take no less than no time");
    require(!slices.dur[row].is_known() || slices.child_dur[row] <= slices.dur[row].extent(),
            "children take no longer than their parent");
  }
}

}  // namespace zonetrace::fuzz
