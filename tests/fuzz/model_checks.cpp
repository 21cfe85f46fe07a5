#include "fuzz/model_checks.hpp"

#include <map>

#include "fuzz/target.hpp"
#include "trace/tables/tables.hpp"

namespace zonetrace::fuzz {
namespace {

using trace::Duration;
using trace::Model;
using trace::none;

bool fits(const Model& model, const trace::Meaning& meaning, std::int64_t number, std::size_t row) {
  if (number < meaning.least || number > meaning.most) return meaning.nullable && number < meaning.least;
  if (meaning.role == trace::Role::parent) return number < static_cast<std::int64_t>(row);
  if (meaning.refers_to.empty()) return true;
  if (meaning.refers_to == "cpu") return std::ranges::count(model.cpus, number, &trace::Cpu::id) == 1;
  const trace::StringPool* pool = pool_of(model, meaning);
  return static_cast<std::size_t>(number) <
         (pool != nullptr ? pool->size() : trace::find_model_table(meaning.refers_to)->row_count(model));
}

void check_lengths(std::string_view table, const auto& first, const auto&... others) {
  require(((others.size() == first.size()) && ...), "a table's columns are equally long", table);
}

template <class Columns>
void check_within_span(const Model& model, const Columns& columns, std::string_view table) {
  for (std::size_t row = 0; row < columns.ts.size(); ++row) {
    const trace::Timestamp ts = columns.ts[row];
    if constexpr (std::same_as<Columns, trace::CounterColumns>) {
      // Polls do not lengthen a trace of the scheduler.
      if (model.counter_track(row).polled && !model.sched.ts.empty()) continue;
    }
    require(ts >= model.first_ts() && ts <= model.last_ts(), "a row starts within the trace", table);
    if constexpr (requires { columns.dur; }) {
      const Duration dur = columns.dur[row];
      require(!dur.is_known() || dur.extent() <= model.last_ts() - ts, "a row ends within the trace", table);
    }
  }
}

}  // namespace

void check_columns(const Model& model) {
  const auto& [events, sched, states] = std::tie(model.events, model.sched, model.states);
  const auto& [slices, details, samples] = std::tie(model.slices, model.app_slices, model.samples);
  check_lengths("event", events.ts, events.cpu, events.utid, events.target, events.kind, events.payload,
                events.context);
  check_lengths("sched", sched.ts, sched.dur, sched.cpu, sched.utid, sched.end_state, sched.priority);
  check_lengths("thread_state", states.ts, states.dur, states.utid, states.state, states.detail,
                states.detail_kind);
  check_lengths("slice", slices.ts, slices.dur, slices.child_dur, slices.name, slices.track, slices.parent,
                slices.depth);
  check_lengths("slice_detail", details.slice, details.category, details.args);
  check_lengths("counter", model.counters.ts, model.counters.value, model.counters.track);
  check_lengths("sample", samples.ts, samples.utid, samples.cpu, samples.stack, samples.event,
                samples.period);
  for (const trace::TableSchema& table : trace::model_tables()) {
    for (const trace::ColumnSchema& column : table.columns()) {
      if (!column.is_stored() || !column.number) continue;
      const std::string name = std::string(table.name()) + "." + column.name;
      for (std::size_t row = 0; row < table.row_count(model); ++row) {
        const std::int64_t number = column.number(model, row);
        require(fits(model, column.meaning, number, row), "a number is in its range", name);
        require(!column.meaning.ascends || row == 0 || column.number(model, row - 1) <= number,
                "rows are in order", name);
      }
    }
  }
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
