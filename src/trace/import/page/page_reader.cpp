#include <fmt/core.h>

#include <functional>

#include "trace/import/page/schema.hpp"
#include "trace/import/page/stored_columns.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::page {
namespace {

/// As in text. An open end lies one past the last time, and a Duration keeps two values for itself.
constexpr Timestamp latest_time = INT64_MAX - 2;

struct HeldPayloads final : Payloads {
  std::optional<std::string_view> read(PayloadRef payload, std::string& /*scratch*/) const override {
    return std::string_view(bytes).substr(payload.offset(), payload.size());
  }
  Result<void> status() const override { return {}; }

  std::string bytes;
};

template <class T>
void assign(T& cell, std::int64_t number) {
  cell = static_cast<T>(number);
}
template <class T>
void assign(std::optional<T>& cell, std::int64_t number) {
  if (number != -1) cell = static_cast<T>(number);
}
void assign(std::string& cell, std::string_view text) { cell = text; }
void assign(std::optional<std::string>& cell, std::string_view text) {
  if (!text.empty()) cell = text;
}
void assign(Duration& cell, Duration dur) { cell = dur; }

/// Fills a model. Each number is checked, because the analyses index with them.
class ModelReader {
 public:
  ModelReader(StoredColumns& stored, Model& model) : stored_(stored), model_(model) {}

  void read() {
    const std::vector<std::int64_t> span = numbers("span.ts", means::amount);
    if (span.size() != 2 || span[0] > span[1] || span[1] > latest_time)
      StoredColumns::reject("span.ts", "it is no span");
    model_.span = {span[0], span[1]};
    read_pool("string.text", model_.strings);
    read_pool("event_name.text", model_.event_names);
    read_stacks();
    for_each_column(model_, *this);
    (*this)("event.name", model_.events.kind, means::row_of(model_.event_names.size()));

    const auto payloads = std::make_shared<HeldPayloads>();
    read_payloads("event.args", payloads->bytes, model_.events.payload);
    model_.payloads = payloads;
    read_payloads("slice_detail.args", model_.app_slices.args_text, model_.app_slices.args);

    const std::string detail = "state.detail";
    for (const std::int64_t number : stored_.numbers(detail, Coding::plain)) {
      const std::size_t row = model_.states.detail.size();
      model_.states.detail.push_back(
          static_cast<std::uint32_t>(checked(detail, number, row, meaning_of_detail(model_, row))));
    }
    const auto threads = numbers("slice.async_utid", means::or_none(means::row_of(model_.threads.size())));
    for (RowId slice = 0; slice < threads.size(); ++slice) {
      if (threads[slice] != -1) model_.async_threads.put(slice, static_cast<Utid>(threads[slice]));
    }
    check_order();
    check_ends("sched.dur", model_.sched);
    check_ends("state.dur", model_.states);
    check_ends("slice.dur", model_.slices);
    check_nesting();
    check_states();
    check_frames();
  }

  bool has(const std::string& name) const { return stored_.has(name); }
  template <class Column>
  void operator()(const std::string& name, Column& array, Meaning meaning) {
    using T = typename Column::value_type;
    for (const std::int64_t number : numbers(name, meaning)) array.push_back(static_cast<T>(number));
  }
  void operator()(const std::string& prefix, ColumnArray<Duration>& array) {
    for (const Duration dur : durations(prefix)) array.push_back(dur);
  }
  template <class Rows, class Row, class T>
  void operator()(const std::string& name, Rows& rows, T Row::*member, Meaning meaning) {
    fill(rows, member, numbers(name, meaning));
  }
  template <class Rows, class Row, class T>
  void operator()(const std::string& name, Rows& rows, T Row::*member) {
    if constexpr (std::is_same_v<T, Duration>) {
      fill(rows, member, durations(name));
    } else {
      std::string bytes;
      fill(rows, member, stored_.texts(name, bytes));
    }
  }

 private:
  template <class Rows, class Row, class T, class Cells>
  static void fill(Rows& rows, T Row::*member, const Cells& cells) {
    while (rows.size() < cells.size()) rows.push_back({});
    for (std::size_t row = 0; row < cells.size(); ++row) assign(rows[row].*member, cells[row]);
  }

  bool is_cpu(std::int64_t id) {
    if (is_cpu_.empty()) {
      is_cpu_.resize(cpu_limit);
      for (const Cpu& cpu : model_.cpus) is_cpu_[cpu.id] = true;
    }
    return id < cpu_limit && is_cpu_[static_cast<std::size_t>(id)];
  }

  std::int64_t checked(const std::string& name, std::int64_t number, std::size_t row,
                       const Meaning& meaning) {
    bool fits = number >= meaning.least && number <= meaning.most;
    std::int64_t value = number;
    if (meaning.kind == Meaning::time || meaning.kind == Meaning::ordered_time) {
      value = wrapping_sum(number, model_.first_ts());
      const bool is_row_start = meaning.kind == Meaning::ordered_time;
      fits = is_row_start ? value >= model_.first_ts() && value <= model_.last_ts()
                          : value >= no_time && value <= latest_time;
    } else if (meaning.kind == Meaning::string) {
      fits = fits && number < static_cast<std::int64_t>(model_.strings.size());
    } else if (meaning.kind == Meaning::cpu) {
      fits = fits && (number == -1 || is_cpu(number));
    } else if (meaning.kind == Meaning::earlier_row) {
      fits = static_cast<std::uint64_t>(number) <= row;
      value = fits && number != 0 ? static_cast<std::int64_t>(row) - number : -1;
    }
    if (!fits) StoredColumns::reject(name, fmt::format("row {} cannot be {}", row, number));
    return value;
  }

  std::vector<std::int64_t> numbers(const std::string& name, const Meaning& meaning) {
    std::vector<std::int64_t> cells = stored_.numbers(name, meaning.coding);
    for (std::size_t row = 0; row < cells.size(); ++row) cells[row] = checked(name, cells[row], row, meaning);
    if (meaning.kind == Meaning::ordered_time && !std::is_sorted(cells.begin(), cells.end()))
      StoredColumns::reject(name, "it is out of order");
    return cells;
  }

  std::vector<Duration> durations(const std::string& prefix) {
    const auto endings = numbers(prefix + "ending", means::up_to(Ending::lost));
    const auto lengths = numbers(prefix + "dur", means::amount);
    const std::int64_t longest_bound = std::min(model_.last_ts(), INT64_MAX - model_.last_ts());
    std::vector<Duration> cells;
    cells.reserve(lengths.size());
    for (std::size_t row = 0; row < lengths.size(); ++row) {
      const auto ending = static_cast<Ending>(endings[row]);
      cells.push_back(ending == Ending::known  ? Duration::exactly(lengths[row])
                      : ending == Ending::open ? Duration::open()
                                               : Duration::at_most(std::min(lengths[row], longest_bound)));
    }
    return cells;
  }

  void read_pool(const std::string& name, StringPool& pool) {
    std::string bytes;
    const std::vector<std::string_view> texts = stored_.texts(name, bytes);
    for (const std::string_view text : texts) pool.intern(text);
    if (pool.size() != texts.size()) StoredColumns::reject(name, "it holds a text twice");
  }

  void read_stacks() {
    std::vector<StackFrame> frames;
    (*this)("stack.caller", frames, &StackFrame::caller, means::earlier_row);
    (*this)("stack.function", frames, &StackFrame::function, means::string_or_none);
    (*this)("stack.module", frames, &StackFrame::module, means::string_or_none);
    for (const StackFrame& frame : frames) model_.stacks.intern(frame);
    if (model_.stacks.size() != frames.size())
      StoredColumns::reject("stack.caller", "it holds a stack twice");
  }

  void read_payloads(const std::string& name, std::string& bytes, ColumnArray<PayloadRef>& references) {
    for (const std::string_view text : stored_.texts(name, bytes)) {
      if (text.size() >> PayloadRef::size_bits != 0) StoredColumns::reject(name, "a text is too long");
      references.push_back({static_cast<std::uint64_t>(text.data() - bytes.data()), text.size()});
    }
  }

  void check_order() const {
    const auto not_before = [](const Cpu& a, const Cpu& b) { return a.id >= b.id; };
    if (std::adjacent_find(model_.cpus.begin(), model_.cpus.end(), not_before) != model_.cpus.end())
      StoredColumns::reject("cpu.id", "it is out of order");
    for (const SliceTrack& track : model_.slice_tracks) {
      if (track.kind == SliceKind::thread && track.utid == none)
        StoredColumns::reject("lane.utid", "a thread is missing");
    }
  }

  template <class Columns>
  void check_ends(const std::string& name, const Columns& columns) const {
    for (std::size_t row = 0; row < columns.ts.size(); ++row) {
      const Duration dur = columns.dur[row];
      if (dur.is_known() && dur.extent() > model_.last_ts() - columns.ts[row])
        StoredColumns::reject(name, fmt::format("row {} ends after the trace", row));
    }
  }

  void check_nesting() const {
    const SliceColumns& slices = model_.slices;
    for (std::size_t row = 0; row < slices.ts.size(); ++row) {
      const RowId parent = slices.parent[row];
      if (slices.depth[row] != (parent == none ? 0 : slices.depth[parent] + 1))
        StoredColumns::reject("slice.depth", fmt::format("row {} does not follow its parent", row));
      const Duration dur = slices.dur[row];
      if (slices.child_dur[row] < 0 || (dur.is_known() && slices.child_dur[row] > dur.extent()))
        StoredColumns::reject("slice.child_dur", fmt::format("row {} is no part of its slice", row));
    }
  }

  void check_states() const {
    const StateColumns& states = model_.states;
    for (std::size_t row = 0; row < states.ts.size(); ++row) {
      const WakerKind kind = states.waker_kind(row);
      const bool names_waker = kind == WakerKind::thread || kind == WakerKind::unsure;
      if (names_waker != (states.waker(row) != none) || states.io_wait(row) > IoWait::yes)
        StoredColumns::reject("state.detail_kind", fmt::format("row {} does not fit its state", row));
    }
  }

  void check_frames() const {
    const auto has_end = [](Timestamp ts, Duration dur) {
      return dur.is_open() || (ts != no_time && dur.extent() <= INT64_MAX - ts);
    };
    for (const TimelineFrame& frame : model_.frame_timeline) {
      if (frame.ts == no_time || !has_end(frame.ts, frame.dur) ||
          !has_end(frame.expected_ts, frame.expected_dur))
        StoredColumns::reject("surface.ts", "a frame has no start, or an impossible end");
    }
  }

  StoredColumns& stored_;
  Model& model_;
  std::vector<bool> is_cpu_;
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
  const std::string html = bytes.stream->read_all(
      bytes.plain_file ? SIZE_MAX : bytes.settings.size_limit.most_bytes(), "the page");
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
  ModelReader(stored, *model).read();
  return model;
}

}  // namespace
}  // namespace zonetrace::trace::page

namespace zonetrace::trace {

const Format page_format{page::is_page, page::read_page};

}  // namespace zonetrace::trace
