#include "trace/analysis/selections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

namespace zonetrace::trace {
namespace {

using Named = Selector::Named;

/// For each thread, whether it was seen on a CPU that passes.
std::vector<bool> threads_on_cpus(const Selector& selector) {
  const Model& m = selector.model();
  std::vector<bool> seen(m.threads.size());
  for (std::size_t row = 0; row < m.events.ts.size(); ++row) {
    if (selector.cpu_passes(m.events.cpu[row]) && m.events.utid[row] != none) seen[m.events.utid[row]] = true;
  }
  for (std::size_t row = 0; row < m.sched.ts.size(); ++row) {
    if (selector.cpu_passes(m.sched.cpu[row])) seen[m.sched.utid[row]] = true;
  }
  for (std::size_t row = 0; row < m.samples.ts.size(); ++row) {
    if (selector.cpu_passes(m.samples.cpu[row])) seen[m.samples.utid[row]] = true;
  }
  return seen;
}

/// Narrows the rows of one table, filter by filter.
class Selection {
 public:
  Selection(const TableSchema& table, Selector& selector)
      : table_(table), selector_(selector), model_(selector.model()), rows_(table.row_count(model_)) {
    std::iota(rows_.begin(), rows_.end(), 0);
  }

  std::vector<RowId> rows() && {
    const Filter& filter = selector_.filter();
    if (filter.from || filter.to) by_time();
    if (!filter.threads.empty() || !filter.processes.empty()) by_task();
    if (!filter.cpus.empty()) by_cpu();
    if (!filter.names.empty()) by_name();
    if (table_.find(Role::slice) != nullptr) by_slice();
    return std::move(rows_);
  }

 private:
  using Columns = std::vector<const ColumnSchema*>;

  template <class Passes>
  void keep(Passes passes) {
    std::erase_if(rows_, [&](RowId row) { return !passes(row); });
  }
  /// A row passes if any of these columns has an id that does.
  template <class Passes>
  void keep_by_any(const Columns& columns, Passes passes) {
    if (columns.empty()) return;
    keep([&](RowId row) {
      return std::ranges::any_of(columns,
                                 [&](const ColumnSchema* column) { return passes(id(*column, row)); });
    });
  }
  /// NULL is `none`.
  std::uint32_t id(const ColumnSchema& column, RowId row) const {
    return static_cast<std::uint32_t>(column.number(model_, row));
  }

  /// The key of the table `thread` is in the role of a thread, and so on.
  Columns columns_in(const Meaning& like) const {
    Columns found;
    for (const ColumnSchema& column : table_.columns()) {
      const Meaning& meaning = column.meaning;
      if (meaning.role == like.role || (meaning.role == Role::key && meaning.refers_to == like.refers_to))
        found.push_back(&column);
    }
    return found;
  }

  void by_time() {
    if (const ColumnSchema* first = table_.find(Role::first_seen)) {
      keep([&, last = table_.find(Role::last_seen)](RowId row) {
        const Timestamp ts = first->number(model_, row);
        return selector_.span_passes(std::max<Timestamp>(ts, 0),
                                     Duration::exactly(last->number(model_, row) - ts + 1));
      });
    } else if (const ColumnSchema* start = table_.find(Role::start)) {
      keep([&, length = table_.find(Role::length)](RowId row) {
        return selector_.span_passes(
            start->number(model_, row),
            Duration::from_bits(length == nullptr ? 0 : length->number(model_, row)));
      });
    }
  }

  void by_task() {
    const Columns threads = columns_in(as::thread);
    const Columns processes = columns_in(as::process);
    if (threads.empty())
      return keep_by_any(processes, [&](Upid upid) { return selector_.process_passes(upid); });
    if (processes.empty() || !selector_.filter().threads.empty())
      return keep_by_any(threads, [&](Utid utid) { return selector_.thread_passes(utid); });
    keep([&](RowId row) {
      const Utid utid = id(*threads.front(), row);
      return utid == none ? selector_.process_passes(id(*processes.front(), row))
                          : selector_.thread_passes(utid);
    });
  }

  /// A row that has no CPU goes by where its thread or process was seen.
  void by_cpu() {
    if (const ColumnSchema* cpu = table_.find(Role::cpu_or_all))
      return keep_by_any(
          {cpu}, [&](std::uint32_t number) { return number == none || selector_.cpu_passes(number); });
    if (const ColumnSchema* cpu = table_.find(Role::cpu))
      return keep_by_any({cpu}, [&](std::uint32_t number) { return selector_.cpu_passes(number); });
    const std::vector<bool> threads = threads_on_cpus(selector_);
    std::vector<bool> processes(model_.processes.size());
    for (Utid utid = 0; utid < threads.size(); ++utid) {
      if (threads[utid] && model_.threads[utid].upid != none) processes[model_.threads[utid].upid] = true;
    }
    keep_by_any(columns_in(as::thread), [&](Utid utid) { return utid != none && threads[utid]; });
    keep_by_any(columns_in(as::process), [&](Upid upid) { return upid != none && processes[upid]; });
  }

  void by_slice() {
    std::vector<bool> slices(model_.slices.ts.size());
    for (const RowId slice : select_slices(selector_)) slices[slice] = true;
    keep_by_any(columns_in(as::slice), [&](RowId slice) { return slice != none && slices[slice]; });
  }

  /// Appends one name for each number that the column can have.
  void add_names(const ColumnSchema& column, std::vector<Named>& names) const {
    const Meaning& meaning = column.meaning;
    const auto text = [&](StringId name) {
      return name == none ? std::nullopt : std::optional(model_.strings[name]);
    };
    for (const std::string_view word : meaning.words) names.push_back({word});
    if (meaning.refers_to == "thread") {
      for (const Thread& thread : model_.threads) names.push_back({text(thread.name), thread.tid});
    } else if (meaning.refers_to == "process") {
      for (const Process& process : model_.processes) names.push_back({text(process.name), process.pid});
    } else if (meaning.refers_to == "stack") {
      for (StackId stack = 0; stack < model_.stacks.size(); ++stack)
        names.push_back({text(model_.stacks[stack].function)});
    } else if (const StringPool* pool = pool_of(model_, meaning)) {
      const std::size_t first = names.size();
      names.resize(first + pool->size());
      for (RowId row = 0, rows = static_cast<RowId>(table_.row_count(model_)); row < rows; ++row) {
        if (const StringId name = id(column, row); name != none)
          names[first + name] = {.name = (*pool)[name], .by_base_name = meaning.named_as == slice_name};
      }
    }
  }

  void by_name() {
    std::vector<Named> names;
    std::vector<std::string_view> what;
    // Each column, and where its names begin.
    std::vector<std::pair<const ColumnSchema*, std::size_t>> columns;
    for (const ColumnSchema& column : table_.columns()) {
      if (column.meaning.named_as.empty()) continue;
      what.insert(what.begin(), column.meaning.named_as);
      columns.emplace_back(&column, names.size());
      add_names(column, names);
    }
    if (columns.empty()) return;
    std::vector<bool> named = selector_.match_names(names, fmt::format("{}", fmt::join(what, " or ")));
    for (const auto& [column, first] : columns) {
      // A name matches any function on a stack.
      for (StackId stack = 0; column->meaning.refers_to == "stack" && stack < model_.stacks.size(); ++stack) {
        const StackId caller = model_.stacks[stack].caller;
        if (caller != none && named[first + caller]) named[first + stack] = true;
      }
    }
    keep([&](RowId row) {
      return std::ranges::any_of(columns, [&](const auto& column) {
        const std::uint32_t number = id(*column.first, row);
        return number != none && named[column.second + number];
      });
    });
  }

  const TableSchema& table_;
  Selector& selector_;
  const Model& model_;
  std::vector<RowId> rows_;
};

/// A counter is only logged when it changes, so a range's rows do not say how it began.
void note_values_at_start(Selector& selector) {
  constexpr std::ptrdiff_t most_tracks_noted = 4;
  if (!selector.filter().from) return;
  Selector unheard = selector;
  const std::vector<RowId> tracks = select_rows("counter_track", unheard);
  if (std::ssize(tracks) > most_tracks_noted) return;
  const Model& m = selector.model();
  std::vector<RowId> last(m.counter_tracks.size(), none);
  for (RowId row = 0; row < m.counters.ts.size() && m.counters.ts[row] < selector.from(); ++row)
    last[m.counters.track[row]] = row;
  for (const RowId id : tracks) {
    const RowId row = last[id];
    if (row == none) continue;
    const CounterTrack& track = m.counter_track(row);
    const std::int64_t value = m.counters.value[row];
    selector.note(
        fmt::format("before the range, {}{} was last {}", m.strings[track.name],
                    track.cpu == none ? "" : fmt::format(" of CPU {}", track.cpu),
                    track.real ? fmt::format("{}", std::bit_cast<double>(value)) : std::to_string(value)));
  }
}

bool is_filtered(const TableSchema& table) {
  return std::ranges::any_of(table.columns(), [](const ColumnSchema& column) {
    const Role role = column.meaning.role;
    return (role != Role::plain && role != Role::key && role != Role::parent) ||
           !column.meaning.named_as.empty();
  });
}

}  // namespace

std::vector<RowId> select_rows(const TableSchema& table, Selector& selector) {
  return Selection(table, selector).rows();
}

Table filtered_table(const std::shared_ptr<const Model>& model, const TableSchema& schema,
                     const Filter& filter) {
  Selector selector(*model, filter);
  Table table = schema.view(model);
  if (table.empty() && !schema.when_empty.empty()) {
    table.add_note(std::string(schema.when_empty));
  } else if (is_filtered(schema) && !selector.passes_everything()) {
    table = table.with_rows(select_rows(schema, selector));
    if (schema.name() == "counter") note_values_at_start(selector);
    for (std::string& note : selector.notes(table.empty())) table.add_note(std::move(note));
  }
  return table;
}

}  // namespace zonetrace::trace
