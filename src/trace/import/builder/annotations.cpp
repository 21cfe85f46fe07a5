#include "runtime/cpu/core_facts_text.hpp"
#include "runtime/cpu/words.hpp"
#include "trace/import/builder/builder.hpp"
#include "trace/model/words.hpp"

// The lines that docs/convert.md describes. Those of an unknown kind are left for later versions.
namespace zonetrace::trace {
namespace {

bool take_label(std::string_view& text, std::string_view lower) {
  if (!starts_with_any_case(text, lower)) return false;
  text = trim_front(text.substr(lower.size()));
  return true;
}

/// `NAME=VALUE`
void read_fact(std::string_view text, Model& model) {
  const std::string name = cpu::lower_case(trim(take_until(text, '=')));
  if (std::ranges::count(recording_facts, name) == 0) return;
  const bool is_keyword = name == "scope" || name == "clock" || name == "time_unit";
  model.add_fact(name, is_keyword ? cpu::lower_case(trim(text)) : std::string(trim(text)));
}

/// `-` is no id.
std::int32_t take_task_id(std::string_view& text) {
  return to_integer<std::int32_t>(take_word(text)).value_or(no_id);
}

/// `PID TID NAME`
ListedTask read_listed_task(std::string_view text, StringPool& strings) {
  return {take_task_id(text), take_task_id(text), text.empty() ? none : strings.intern(text)};
}

/// `NAME COUNT DETAIL`, and after a tab any advice.
Diagnostic read_carried_diagnostic(std::string_view text, Harm harm) {
  Diagnostic diagnostic{.name = cpu::lower_case(take_word(text)), .harm = harm};
  diagnostic.count = to_integer<std::int64_t>(take_word(text)).value_or(0);
  diagnostic.detail = take_until(text, '\t');
  diagnostic.advice = text;
  return diagnostic;
}

/// Far from overflow, also as a sum of two. `-` and damage give `no_time`.
Timestamp take_time(std::string_view& text) {
  const Timestamp ts = to_integer<Timestamp>(take_word(text)).value_or(no_time);
  return ts >= 0 && ts < Timestamp{1} << 61 ? ts : no_time;
}

template <class Enum>
Enum take_enum(std::string_view& text, Enum last) {
  const std::string_view word = take_word(text);
  for (auto value = static_cast<int>(last); value > 0; --value) {
    if (name_of(static_cast<Enum>(value)) == word) return static_cast<Enum>(value);
  }
  return {};
}

/// `FROM TO CPU REASON`
std::optional<Gap> read_gap(std::string_view text) {
  const Gap gap{take_time(text), take_time(text), to_integer<std::uint32_t>(take_word(text)).value_or(none),
                gap_reason_named(take_word(text)).value_or(GapReason::lost_events)};
  const bool is_whole = gap.from != no_time && gap.to >= gap.from && (gap.cpu == none || gap.cpu < cpu_limit);
  return is_whole ? std::optional(gap) : std::nullopt;
}

/// `begins` or `ends`. Between the two, the trace is cut short.
void follow_recording(std::string_view word, std::vector<Diagnostic>& diagnostics) {
  const std::string why =
      "the recording stops before its end, as after a kill, a full disk or a broken transfer";
  std::erase_if(diagnostics, [&](const Diagnostic& diagnostic) { return diagnostic.detail == why; });
  if (take_label(word, "begins"))
    diagnostics.push_back({"truncated", 1, Harm::answers_may_be_wrong, why, "All before that was read."});
}

}  // namespace

/// `TS TID STATE WAKER_KIND WAKER_TID LOST_CPU`
void Builder::read_state_annotation(std::string_view text) {
  const StatedState stated{take_time(text),
                           take_task_id(text),
                           take_enum(text, State::parked),
                           take_enum(text, WakerKind::unsure),
                           take_task_id(text),
                           to_integer<std::uint32_t>(take_word(text)).value_or(none)};
  if (stated.ts != no_time && stated.tid > 0 && stated.state > State::running && model_.events.ts.empty())
    annotations_.states.push_back(stated);
}

void Builder::add_stated_states(std::span<const Event> first_events) {
  const auto first = std::ranges::find_if(
      first_events, [](const Event& event) { return !std::holds_alternative<event::Gap>(event.detail); });
  if (first == first_events.end()) return;
  const Timestamp ts = std::min(annotations_.states.front().ts, first->ts);
  for (const StatedState& stated : std::exchange(annotations_.states, {})) {
    const auto thread_of = [&](std::int32_t tid) { return identity_.named({tid, none}, 0, ts); };
    const Utid utid = thread_of(stated.tid);
    SchedTracker::Waker waker;
    if (stated.waker_kind == WakerKind::interrupt) {
      waker.kind = stated.waker_kind;
    } else if (stated.waker_kind != WakerKind::absent && stated.waker_tid > 0) {
      waker = {thread_of(stated.waker_tid), stated.waker_kind};
    }
    identity_.mark_restated(utid, stated.lost_cpu < cpu_limit ? stated.lost_cpu : none);
    sched_.restate(ts, utid, stated.state, waker);
  }
}

/// `TS DUR EXPECTED_TS EXPECTED_DUR PID TOKEN DISPLAY_TOKEN PRESENT_TYPE JANK_TYPE ON_TIME ON_GPU [=LAYER]`
void Builder::read_frame_annotation(std::string_view text) {
  const auto take_dur = [&] {
    const std::int64_t dur = take_time(text);
    return dur == no_time ? Duration::open() : Duration::exactly(dur);
  };
  const auto take_number = [&] { return to_integer<std::int64_t>(take_word(text)).value_or(0); };
  TimelineFrame frame{take_time(text), take_dur(), take_time(text), take_dur()};
  const std::int32_t pid = take_task_id(text);
  frame.token = take_number();
  frame.display_token = take_number();
  frame.present_type = static_cast<std::uint32_t>(take_number());
  frame.jank_type = static_cast<std::uint32_t>(take_number());
  frame.on_time_finish = take_number() != 0;
  frame.gpu_composition = take_number() != 0;
  if (skip_prefix(text, "=")) frame.layer = model_.strings.intern(text);
  if (frame.expected_ts == no_time) frame.expected_dur = Duration::open();
  if (frame.ts != no_time) annotations_.frames.emplace_back(std::max(pid, no_id), frame);
}

void Builder::add_stated_times() {
  for (auto [pid, frame] : annotations_.frames) {
    frame.upid = identity_.app_process(pid, frame.ts);
    model_.frame_timeline.push_back(frame);
    model_.span = {std::min(model_.first_ts(), frame.ts), std::max(model_.last_ts(), frame.ts)};
  }
  model_.span.second = std::max(model_.last_ts(), annotations_.end);
  std::ranges::stable_sort(model_.stated_refresh, {}, &StatedRefresh::ts);
}

bool Builder::add_annotation(std::string_view line) {
  line = trim(line);
  if (const auto fields = cpu::core_facts_fields(line)) {
    const auto facts = cpu::parse_core_facts(*fields);
    if (facts) add_cpu_facts(*facts);
    return facts.has_value();
  }
  if (!take_label(line, "#") || !take_label(line, "zonetrace ")) return false;
  if (take_label(line, "fact:")) {
    read_fact(line, model_);
  } else if (take_label(line, "task:")) {
    const ListedTask task = annotations_.tasks.emplace_back(read_listed_task(line, model_.strings));
    if (task.name != none) state_name(task);
  } else if (take_label(line, "missing:")) {
    if (const auto gap = read_gap(line)) model_.gaps.push_back(*gap);
  } else if (take_label(line, "unknown:")) {
    const SliceTracker::Outline slice{take_time(line), take_time(line), take_enum(line, SliceKind::kernel)};
    annotations_.unknown_lengths.push_back(slice);
  } else if (take_label(line, "state:")) {
    read_state_annotation(line);
  } else if (take_label(line, "frame:")) {
    read_frame_annotation(line);
  } else if (take_label(line, "sample:")) {
    if (const auto sample = read_stated_sample(line, model_.strings)) annotations_.samples.push_back(*sample);
  } else if (take_label(line, "end:")) {
    annotations_.end = take_time(line);
  } else if (take_label(line, "refresh:")) {
    const StatedRefresh refresh{take_time(line), take_time(line)};
    if (refresh.ts != no_time && refresh.period != no_time) model_.stated_refresh.push_back(refresh);
  } else if (take_label(line, "recording:")) {
    follow_recording(line, annotations_.diagnostics);
  } else if (take_label(line, "warning:")) {
    annotations_.diagnostics.push_back(read_carried_diagnostic(line, Harm::answers_may_be_wrong));
  } else if (take_label(line, "note:")) {
    annotations_.diagnostics.push_back(read_carried_diagnostic(line, Harm::harmless));
  }
  return true;
}

// The recording knew more of its losses than the gaps in a converted file tell.
void Builder::add_carried_diagnostics() {
  FlatMap<std::string_view> carried;
  for (const Diagnostic& diagnostic : annotations_.diagnostics) {
    if (diagnostic.count > 0) carried.put(diagnostic.name, 0);
  }
  std::erase_if(model_.diagnostics, [&](const Diagnostic& own) { return carried.find(own.name) != none; });
  for (const Diagnostic& diagnostic : annotations_.diagnostics) model_.add_diagnostic(diagnostic);
}

}  // namespace zonetrace::trace
