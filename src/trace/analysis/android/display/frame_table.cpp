#include <map>

#include "trace/analysis/android/display.hpp"
#include "trace/analysis/results.hpp"
#include "trace/analysis/why/why.hpp"

namespace zonetrace::trace {
namespace {

/// Such as "app_deadline_missed, buffer_stuffing", or "none".
std::string jank_names(std::uint32_t jank_type) {
  // clang-format off
  constexpr std::string_view by_bit[] = {"none", "compositor_scheduling", "prediction_error", "display_hal",
      "compositor_cpu_deadline_missed", "compositor_gpu_deadline_missed", "app_deadline_missed",
      "buffer_stuffing", "unknown", "compositor_stuffing", "dropped", "non_animating", "app_resynced_jitter",
      "display_not_on", "display_mode_change", "display_power_mode_change"};
  // clang-format on
  // A frame of several surfaces has the verdicts of them all.
  if (jank_type != 1) jank_type &= ~1U;
  std::string names;
  for (unsigned bit = 0; bit < 32; ++bit) {
    if ((jank_type >> bit & 1) == 0) continue;
    if (!names.empty()) names += ", ";
    names += bit < std::size(by_bit) ? std::string(by_bit[bit]) : "bit_" + std::to_string(bit);
  }
  return names;
}

/// The UI thread's part, then the render thread's from where that ended.
std::vector<Subject> parts_of(const Model& m, const Frame& frame) {
  std::vector<Subject> parts;
  Timestamp from = frame.span.from;
  for (const RowId slice : frame.slices) {
    const Timestamp to = std::max(from, std::min(reach_of_slice(m, slice).to, frame.span.to));
    if (to > from || parts.empty())
      parts.push_back({parts.empty() ? slice : none, worker_of(m, slice), {std::exchange(from, to), to}});
  }
  return parts;
}

MainCause cause_of(Display& display, const Frame& frame) {
  Explainer& explainer = display.explainer();
  if (frame.slices.empty() || frame.kind == Frame::Kind::buffer) {
    if (frame.clipped) return {};
    // With no markers, only the frame's own time is sure to be the same in any part of the trace.
    Frame alone = frame;
    alone.intended_ts = no_time;
    alone.previous = none;
    const Work work = display.work_of(alone);
    const bool is_cut_short = explainer.model().gap_index.first_in(frame.span) && frame.slices.empty();
    return is_cut_short ? unknown_cause(circumstances::events_lost.words) : main_cause(explainer, work.parts);
  }
  const std::vector<Subject> parts = parts_of(explainer.model(), frame);
  const Model& m = explainer.model();
  // With the timeline's times, a draw may have been lost unnoticed.
  const bool lacks_markers = m.gap_index.first_hiding_all({parts.back().span.to, frame.span.to}).has_value();
  if (lacks_markers ||
      !std::ranges::all_of(frame.slices, [&](RowId slice) { return is_whole_so_far(m, slice); })) {
    if (frame.clipped || !m.gap_index.first_hiding_all({frame.span.from, frame.span.to + 1}))
      return cause_so_far(main_cause(explainer, parts));
    return unknown_cause(circumstances::events_lost.words);
  }
  if (frame.ended && frame.span.to - parts.back().span.to > frame.span.length() / 2)
    return unknown_cause("after the app's threads were done with it, most likely on the GPU");
  return main_cause(explainer, parts);
}

Value longest_slice(const Model& m, const Frame& frame) {
  if (frame.slices.empty()) return {};
  return std::ranges::max(frame.slices, {}, [&](RowId slice) { return reach_of_slice(m, slice).length(); });
}

}  // namespace

TableSchema frame_schema() {
  TableSchema t("frame",
                "a frame of an Android app, a buffer of a game or a video, or a zone called `frame`");
  t.add("id", as::count, "its number");
  t.add("ts", as::time, "when it began");
  t.add("dur", as::duration, "how long it took; NULL if it hangs or its end was lost");
  t.add("pid", as::pid, "its process");
  t.add("process_name", as::label, "that process's name");
  t.add("budget", as::duration, "the time that it had");
  t.add("missed", as::flag, "whether it took longer than that");
  t.add("cause", as::label, "the cause that took most of its time, as in `why`");
  t.add("detail", as::text, "the evidence for `diagnosis`, or else `cause` in words");
  t.add("slice_id", as::slice, "its longest slice");
  t.add("jank", as::label, "the compositor's verdict, if the trace has the frame timeline");
  t.add("least_dur", as::duration, "how long it certainly lasted");
  t.add("dropped", as::count,
        "the refreshes that showed no new picture because of it; NULL if the trace cannot tell");
  t.add("drew", as::flag, "whether it queued a buffer; NULL if the trace cannot tell");
  t.add("layer", as::label, "the layer that it drew");
  t.add("present_ts", as::time,
        "when it was shown or, without the frame timeline, latched; NULL if it was discarded");
  t.add("diagnosis", as::label, "why it was slow, late or dropped; NULL if it was none of those");
  t.add("advice", as::text, "what to do about that");
  t.add("source", as::label, "what it is known by: `view`, `buffer` or `zone`");
  return t;
}

Table frames_table(Explainer& explainer, const Filter& filter, std::optional<std::int64_t> budget) {
  Display display(explainer, {filter.names, budget});
  return frames_table(display, filter);
}

Table frames_table(Display& display, const Filter& filter) {
  constexpr std::string_view sources[] = {"view", "buffer", "zone"};
  const Model& m = display.model();
  const Selector selector(m, filter);
  TableBuilder rows(frame_schema().result_columns());
  for (std::size_t id = 0; id < display.frames().size(); ++id) {
    const Frame& frame = display.frames()[id];
    if (!frame_passes(selector, frame)) continue;
    const MainCause main = cause_of(display, frame);
    const std::optional<Verdict> verdict = display.verdict(frame);
    const std::string_view layer =
        frame.surface == none ? std::string_view() : display.surfaces()[frame.surface].layer;
    rows.add_row({id, frame.span.from, frame.ended ? Value(frame.span.length()) : Value(),
                  pid_of(m, frame.upid), display.process_name(frame.upid), frame.budget, frame.missed,
                  main.cause, verdict ? Value(verdict->evidence) : main.detail, longest_slice(m, frame),
                  frame.jank_type != 0 ? Value(jank_names(frame.jank_type)) : Value(), frame.span.length(),
                  frame.dropped, frame.drew, layer.empty() ? Value() : layer,
                  frame.present_ts == no_time ? Value() : frame.present_ts,
                  verdict ? Value(name_of(verdict->diagnosis)) : Value(),
                  verdict ? Value(advice_for(*verdict)) : Value(),
                  sources[static_cast<std::size_t>(frame.kind)]});
  }

  Table table = std::move(rows).finish();
  if (!display.frames().empty()) {
    table = with_notes(table, selector.notes(table.empty()));
  } else if (filter.names.empty()) {
    table.add_note(
        "this trace has no Android frames; record with 'atrace gfx view', or name your own with --name");
  }
  return with_notes(table, display.notes(selector));
}

TableSchema frame_stats_schema() {
  TableSchema t("frame_stats",
                "a process that has frames whose `missed` is known, other than callbacks that drew nothing");
  t.add("process_name", as::label, "its name");
  t.add("pid", as::pid, "its id");
  t.add("frames", as::count, "how many such frames");
  t.add("missed", as::count, "how many were over their budget");
  for (const char* name : {"p50_dur", "p95_dur", "p99_dur"})
    t.add(name, as::duration, "that percentile of their times, by nearest rank");
  t.add("max_dur", as::duration, "the longest");
  t.add("dropped", as::count, "the refreshes that they dropped; NULL if the trace cannot tell");
  return t;
}

Table frame_statistics(const Table& frames) {
  struct App {
    Value name;
    std::vector<std::int64_t> durations;
    std::int64_t missed = 0;
    std::optional<std::int64_t> dropped;
  };
  std::map<std::optional<std::int64_t>, App> processes;
  for (std::size_t row = 0; row < frames.row_count(); ++row) {
    if (frames.at(row, "missed").is_null() || frames.at(row, "drew") == Value(0)) continue;
    const Value pid = frames.at(row, "pid");
    App& process = processes[pid.is_null() ? std::nullopt : std::optional(pid.integer())];
    process.name = frames.at(row, "process_name");
    process.durations.push_back(frames.at(row, "least_dur").integer());
    process.missed += frames.at(row, "missed").integer();
    if (const Value dropped = frames.at(row, "dropped"); !dropped.is_null())
      process.dropped = process.dropped.value_or(0) + dropped.integer();
  }
  TableBuilder table(frame_stats_schema().result_columns());
  for (auto& [pid, process] : processes) {
    std::vector<std::int64_t>& sorted = process.durations;
    std::sort(sorted.begin(), sorted.end());
    table.add_row({process.name, pid, sorted.size(), process.missed, at_percentile(sorted, 50),
                   at_percentile(sorted, 95), at_percentile(sorted, 99), sorted.back(), process.dropped});
  }
  return with_notes(std::move(table).finish(), frames.notes());
}

}  // namespace zonetrace::trace
