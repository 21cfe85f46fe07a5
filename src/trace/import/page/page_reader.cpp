#include <fmt/format.h>

#include <algorithm>

#include "runtime/text/quantities.hpp"
#include "trace/import/page/migrations.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"
#include "trace/tables/tables.hpp"

namespace zonetrace::trace::page {
namespace {

/// As in text. An open end lies one past the last time, and a Duration keeps two values for itself.
constexpr Timestamp latest_time = INT64_MAX - 2;

[[noreturn]] void reject_cell(const std::string& column, std::size_t row, std::int64_t number) {
  StoredColumns::reject(column, fmt::format("row {} cannot be {}", row, number));
}

std::string full_name(const TableSchema& table, const ColumnSchema& column) {
  return fmt::format("{}.{}", table.name(), column.name);
}

/// Fills a model. Each number is checked, because the analyses index with them.
class ModelReader {
 public:
  ModelReader(StoredColumns& stored, Model& model) : stored_(stored), model_(model) {}

  void read() {
    const std::vector<std::int64_t> span = stored_.numbers("span.ts");
    if (span.size() != 2 || span[0] < 0 || span[0] > span[1] || span[1] > latest_time)
      StoredColumns::reject("span.ts", "it is no span");
    model_.span = {span[0], span[1]};
    read_pool("string.text", model_.strings);
    read_pool("event_name.text", model_.event_names);
    model_.hold_payload("");
    for (const TableSchema& table : model_tables()) read_table(table);
    for (const TableSchema& table : model_tables()) {
      for (const ColumnSchema& column : table.columns()) check_references(table, column);
    }
    check_links();
    check_times("event", model_.events);
    check_times("sched", model_.sched);
    check_times("thread_state", model_.states);
    check_times("slice", model_.slices);
    check_counter_times();
    check_times("sample", model_.samples);
    check_nesting();
    check_states();
    check_frames();
    model_.count_threads_of_processes();
  }

 private:
  /// A page that was written before a table or a column was declared lacks it.
  void read_table(const TableSchema& table) {
    const auto is_there = [&](const ColumnSchema& column) { return stored_.has(full_name(table, column)); };
    if (std::ranges::none_of(table.columns(), is_there)) return;
    std::optional<std::size_t> rows;
    for (const ColumnSchema& column : table.columns()) {
      const Meaning& meaning = column.meaning;
      if (!column.is_stored()) continue;
      if (is_there(column) || !rows || (!meaning.nullable && meaning.most != as::flag.most)) {
        const std::string name = full_name(table, column);
        rows = !meaning.is_free_text() ? read_numbers(name, column)
               : table.holds_records() ? read_pooled_texts(name, column)
                                       : read_texts(name, column);
      } else {
        for (std::size_t row = 0; row < *rows; ++row)
          column.put(model_, row, meaning.nullable ? meaning.null() : 0);
      }
    }
  }

  std::size_t read_texts(const std::string& name, const ColumnSchema& column) {
    std::string bytes;
    const std::vector<std::string_view> texts = stored_.texts(name, bytes);
    for (std::size_t row = 0; row < texts.size(); ++row) {
      if (column.name == "args" && texts[row].size() >> PayloadRef::size_bits != 0)
        StoredColumns::reject(name, "a text is too long");
      column.put(model_, row, texts[row]);
    }
    return texts.size();
  }

  std::size_t read_pooled_texts(const std::string& name, const ColumnSchema& column) {
    const std::vector<std::int64_t> ids = stored_.numbers(name);
    for (std::size_t row = 0; row < ids.size(); ++row) {
      if (static_cast<std::size_t>(ids[row]) >= model_.strings.size()) reject_cell(name, row, ids[row]);
      const std::string_view text = model_.strings[static_cast<StringId>(ids[row])];
      stored_.count_unpacked(text.size());
      column.put(model_, row, text);
    }
    return ids.size();
  }

  std::size_t read_numbers(const std::string& name, const ColumnSchema& column) {
    const Meaning& meaning = column.meaning;
    const std::vector<std::int64_t> cells = stored_.numbers(name);
    const auto endings =
        meaning.role == Role::length ? stored_.numbers(ending_of(name)) : std::vector<std::int64_t>();
    std::int64_t before = meaning.least;
    for (std::size_t row = 0; row < cells.size(); ++row) {
      const std::optional<std::int64_t> number =
          endings.empty() ? decoded(meaning, cells[row], row) : duration(cells[row], endings[row]);
      if (!number || *number > meaning.most || (*number < meaning.least && !meaning.nullable))
        reject_cell(name, row, cells[row]);
      if (meaning.ascends && *number < std::exchange(before, *number))
        StoredColumns::reject(name, "it is out of order");
      column.put(model_, row, *number);
      // The model has no room for it, or none in a row like this.
      if (column.number(model_, row) != *number) reject_cell(name, row, cells[row]);
    }
    return cells.size();
  }

  std::optional<std::int64_t> decoded(const Meaning& meaning, std::int64_t cell, std::size_t row) const {
    if (meaning.unit == Unit::timestamp) {
      const Timestamp ts = wrapping_sum(cell, model_.first_ts());
      return ts >= no_time && ts <= latest_time ? std::optional(ts) : std::nullopt;
    }
    if (meaning.role != Role::parent) return cell;
    if (static_cast<std::uint64_t>(cell) > row) return std::nullopt;
    return cell == 0 ? -1 : static_cast<std::int64_t>(row) - cell;
  }

  std::optional<std::int64_t> duration(std::int64_t length, std::int64_t ending) const {
    if (length < 0 || ending < 0 || ending > static_cast<int>(Ending::lost)) return std::nullopt;
    if (static_cast<Ending>(ending) == Ending::known) return length;
    const std::int64_t bound = std::min({length, model_.last_ts(), INT64_MAX - model_.last_ts()});
    return (static_cast<Ending>(ending) == Ending::open ? Duration::open() : Duration::at_most(bound)).bits();
  }

  void read_pool(const std::string& name, StringPool& pool) {
    std::string bytes;
    const std::vector<std::string_view> texts = stored_.texts(name, bytes);
    for (const std::string_view text : texts) pool.intern(text);
    if (pool.size() != texts.size()) StoredColumns::reject(name, "it holds a text twice");
  }

  void check_references(const TableSchema& table, const ColumnSchema& column) const {
    const std::string_view target = column.meaning.refers_to;
    if (!column.is_stored() || target.empty()) return;
    const StringPool* pool = pool_of(model_, column.meaning);
    std::vector<bool> exists(pool != nullptr ? pool->size() : find_model_table(target)->row_count(model_),
                             true);
    if (target == "cpu") {
      exists.assign(cpu_limit, false);
      for (const Cpu& cpu : model_.cpus) exists[cpu.id] = true;
    }
    for (std::size_t row = 0, rows = table.row_count(model_); row < rows; ++row) {
      const std::int64_t id = column.number(model_, row);
      if (id != -1 &&
          (static_cast<std::size_t>(id) >= exists.size() || !exists[static_cast<std::size_t>(id)]))
        reject_cell(full_name(table, column), row, id);
    }
  }

  void check_links() const {
    const auto not_before = [](const Cpu& a, const Cpu& b) { return a.id >= b.id; };
    if (std::adjacent_find(model_.cpus.begin(), model_.cpus.end(), not_before) != model_.cpus.end())
      StoredColumns::reject("cpu.cpu", "it is out of order");
    for (const SliceTrack& track : model_.slice_tracks) {
      if (track.kind == SliceKind::thread && track.utid == none)
        StoredColumns::reject("slice_track.utid", "a thread is missing");
    }
    for (const Flow& flow : model_.flows) {
      if (model_.slice_track(flow.from).kind == SliceKind::kernel && model_.slice_track(flow.to).utid == none)
        StoredColumns::reject("flow.to_slice_id", "a binder call is handled by no thread");
    }
    for (const LossMark& mark : model_.loss_marks) {
      if (mark.before > model_.events.ts.size())
        StoredColumns::reject("loss_mark.before", "there is no such event");
    }
  }

  /// Polls do not lengthen a trace of the scheduler, so they may lie outside it.
  void check_counter_times() const {
    const TimeColumn& times = model_.counters.ts;
    for (std::size_t row = 0; row < times.size(); ++row) {
      if ((times[row] < model_.first_ts() || times[row] > model_.last_ts()) &&
          !model_.counter_track(row).polled)
        StoredColumns::reject("counter.ts", "it lies outside the trace");
    }
  }

  template <class Columns>
  void check_times(const std::string& table, const Columns& columns) const {
    if (!columns.ts.empty() &&
        (columns.ts[0] < model_.first_ts() || columns.ts[columns.ts.size() - 1] > model_.last_ts()))
      StoredColumns::reject(table + ".ts", "it lies outside the trace");
    if constexpr (requires { columns.dur; }) {
      for (std::size_t row = 0; row < columns.ts.size(); ++row) {
        const Duration dur = columns.dur[row];
        if (dur.is_known() && dur.extent() > model_.last_ts() - columns.ts[row])
          StoredColumns::reject(table + ".dur", fmt::format("row {} ends after the trace", row));
      }
    }
  }

  void check_nesting() const {
    const SliceColumns& slices = model_.slices;
    for (std::size_t row = 0; row < slices.ts.size(); ++row) {
      const RowId parent = slices.parent[row];
      if (slices.depth[row] != (parent == none ? 0 : slices.depth[parent] + 1))
        StoredColumns::reject("slice.depth", fmt::format("row {} does not follow its parent", row));
      const Duration dur = slices.dur[row];
      if (dur.is_known() && slices.child_dur[row] > dur.extent())
        StoredColumns::reject("slice.child_dur", fmt::format("row {} is no part of its slice", row));
    }
  }

  void check_states() const {
    const StateColumns& states = model_.states;
    for (std::size_t row = 0; row < states.ts.size(); ++row) {
      const WakerKind kind = states.waker_kind(row);
      const bool names_waker = kind == WakerKind::thread || kind == WakerKind::unsure;
      if (names_waker != (states.waker(row) != none) ||
          (states.state[row] == State::running && states.cpu(row) == none))
        StoredColumns::reject("thread_state.state", fmt::format("row {} lacks its CPU or waker", row));
    }
  }

  void check_frames() const {
    const auto has_end = [](Timestamp ts, Duration dur) {
      return dur.is_open() || (ts != no_time && dur.extent() <= INT64_MAX - ts);
    };
    for (const TimelineFrame& frame : model_.frame_timeline) {
      if (!has_end(frame.ts, frame.dur) || !has_end(frame.expected_ts, frame.expected_dur))
        StoredColumns::reject("frame_timeline.ts", "a frame has an impossible end");
    }
  }

  StoredColumns& stored_;
  Model& model_;
};

std::string_view meta_content(std::string_view html, std::string_view name) {
  const std::size_t at = html.substr(0, head_size).find(fmt::format("<meta name=\"{}\"", name));
  if (at == npos) return {};
  html.remove_prefix(at);
  return attribute(take_until(html, '>'), "content");
}

/// A marker in a text trace may quote the tag.
bool is_page(std::string_view head) {
  return trim_front(head).starts_with("<!") && contains(head, "<meta name=\"generator\" content=\"zonetrace");
}

std::unique_ptr<Model> read_page(TraceBytes bytes) {
  const std::string html =
      std::exchange(bytes.stream, {})
          ->read_all(bytes.plain_file ? SIZE_MAX : bytes.settings.size_limit.most_bytes(), "the page");
  const auto version = to_integer<int>(meta_content(html, "zonetrace-version"));
  if (!version)
    throw Failure("this page does not state its version, so it is cut off or was edited; copy it again");
  if (*version > format_version) {
    throw Failure(fmt::format("page version {} is newer than this zonetrace reads ({}); upgrade zonetrace",
                              *version, format_version));
  }
  if (const std::string_view holds = meta_content(html, "zonetrace-holds");
      holds == "profile" || holds == "diff") {
    throw Failure(
        fmt::format("this page shows a {}, and only the page of a trace can be read back; give the file that "
                    "it was made from",
                    holds));
  }
  auto model = std::make_unique<Model>();
  StoredColumns stored(html, bytes.settings);
  std::vector<std::string> listed;
  if (*version == 1) {
    migrate_from_version_1(stored);
  } else {
    std::string names;
    for (const std::string_view name : stored.texts("column.name", names))
      stored.require(listed.emplace_back(name));
  }
  ModelReader(stored, *model).read();
  std::erase_if(listed, [&](const std::string& name) { return !stored.has(name); });
  model->add_diagnostic(
      {"skipped_columns", std::ssize(listed), Harm::harmless,
       fmt::format("{} that only a later zonetrace reads: {}",
                   text::format_count(std::ssize(listed), "column"), fmt::join(listed, ", ")),
       "Upgrade zonetrace."});
  return model;
}

}  // namespace
}  // namespace zonetrace::trace::page

namespace zonetrace::trace {

const Format page_format{page::is_page, page::read_page};

}  // namespace zonetrace::trace
