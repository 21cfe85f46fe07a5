#include "trace/analysis/android/frames.hpp"

#include <map>
#include <set>

#include "trace/analysis/android/display.hpp"
#include "trace/analysis/results.hpp"
#include "trace/analysis/selections.hpp"
#include "trace/analysis/why/why.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

struct FrameMarker {
  enum class Kind : std::uint8_t { other, frame, traversal, draw, resync };
  Kind kind = Kind::other;
  /// Android 12 and later join the two threads' slices by it.
  std::optional<std::int64_t> vsync_id;
};

FrameMarker frame_marker(std::string_view name) {
  using Kind = FrameMarker::Kind;
  if (name == "performTraversals") return {Kind::traversal};
  // A frame that starts late takes a later vsync's id.
  if (skip_prefix(name, "Choreographer#doFrame - resynced to ")) {
    const auto later = take_integer<std::int64_t>(name);
    return later > 0 ? FrameMarker{Kind::resync, later} : FrameMarker{};
  }
  const std::string_view word = take_word(name);
  // Some makers add words after the id.
  const std::string_view second = take_word(name);
  const auto id = to_integer<std::int64_t>(second);
  if (!second.empty() && !id) return {};
  const Kind kind = word == "Choreographer#doFrame"               ? Kind::frame
                    : word == "DrawFrame" || word == "DrawFrames" ? Kind::draw
                                                                  : Kind::other;
  return {kind, id > 0 ? id : std::nullopt};
}

/// A slice that never ends is a hang, unless its thread has gone on to the next of its kind, or has exited.
class FrameSlices {
 public:
  explicit FrameSlices(const Model& m) : model_(m) {
    for (RowId slice = 0; slice < m.slices.ts.size(); ++slice) {
      const RowId parent = m.slices.parent[slice];
      if (parent != none && m.slices.dur[parent].is_open() &&
          m.base_names().id_of(slice) == m.base_names().id_of(parent))
        abandoned_.insert(parent);
    }
    for (RowId row = 0; row < m.states.ts.size(); ++row) {
      const State state = m.states.state[row];
      if ((state == State::dead || state == State::zombie) && m.states.dur[row].is_open())
        exits_[m.states.utid[row]] = m.states.ts[row];
    }
  }

  Frame frame_of(RowId slice) const {
    Frame frame{.span = {model_.slices.ts[slice], model_.slices.ts[slice]},
                .upid = model_.process_of(model_.slice_track(slice))};
    add(frame, slice);
    return frame;
  }

  void add(Frame& frame, RowId slice) const {
    frame.slices.push_back(slice);
    frame.ended = frame.ended && model_.slices.dur[slice].is_known();
    frame.clipped = frame.clipped || is_clipped(model_, slice);
    if (abandoned_.contains(slice)) return;
    const auto exit =
        model_.slices.dur[slice].is_open() ? exits_.find(model_.slice_track(slice).utid) : exits_.end();
    frame.span.to =
        std::max(frame.span.to, exit != exits_.end() ? exit->second : known_part_of_slice(model_, slice).to);
  }

 private:
  const Model& model_;
  std::set<RowId> abandoned_;
  std::map<Utid, Timestamp> exits_;
};

/// The compositor's verdict, as a set of bits. An older SurfaceFlinger leaves a buffer that it dropped
/// unclassified (FrameTimeline.cpp, onPresent).
std::uint32_t jank_of(const TimelineFrame& surface) {
  constexpr std::uint32_t present_dropped = 4;
  constexpr std::uint32_t jank_dropped = 1024;
  return surface.jank_type | (surface.present_type == present_dropped ? jank_dropped : 0);
}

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

/// Rows of a list of frames, by their process and vsync id.
using FramesById = std::map<std::pair<Upid, std::optional<std::int64_t>>, std::size_t>;

/// The compositor knows when the GPU finished and when the frame was due, which no marker tells.
void apply_timeline(const Model& m, std::vector<Frame>& frames, FramesById& by_id) {
  for (RowId row = 0; row < m.frame_timeline.size(); ++row) {
    const TimelineFrame& surface = m.frame_timeline[row];
    if (surface.layer == none || surface.token <= 0) continue;
    const auto [entry, is_new] = by_id.try_emplace({surface.upid, surface.token}, frames.size());
    if (is_new) frames.push_back({.span = {surface.ts, surface.ts}, .ended = false, .upid = surface.upid});
    Frame& frame = frames[entry->second];
    // The compositor writes a frame's two ends together, so one with no end is damaged, and is no hang.
    const Timestamp end = surface.ts + (surface.dur.is_known() ? surface.dur.extent() : 0);
    if (frame.timeline_rows.empty() && !surface.is_placeholder()) {
      frame.span = {surface.ts, end};
      frame.ended = true;
      frame.clipped = false;
    } else if (frame.timeline_rows.empty()) {
      // Only its markers say when it began.
      frame.ended = !frame.slices.empty() && !frame.clipped;
    }
    frame.timeline_rows.push_back(row);
    frame.span.to = std::max(frame.span.to, end);
    frame.ended = frame.ended && surface.dur.is_known();
    frame.jank_type |= jank_of(surface);
    if (surface.expected_dur.is_known()) frame.deadline = surface.expected_ts + surface.expected_dur.extent();
  }
  std::ranges::stable_sort(frames, {}, [](const Frame& frame) { return frame.span.from; });
}

std::vector<Frame> named_frames(Selector& selector) {
  const Model& m = selector.model();
  const FrameSlices slices(m);
  std::vector<Frame> frames;
  for (const RowId slice : select_slices(selector)) {
    if (m.slice_track(slice).kind != SliceKind::instant) frames.push_back(slices.frame_of(slice));
  }
  return frames;
}

std::optional<std::int64_t> period_at(const std::vector<StatedRefresh>& periods, Timestamp ts) {
  if (periods.empty()) return std::nullopt;
  const auto later = std::ranges::upper_bound(periods.begin() + 1, periods.end(), ts, {}, &StatedRefresh::ts);
  return later[-1].period > 0 ? std::optional(later[-1].period) : std::nullopt;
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

MainCause cause_of(Explainer& explainer, const Frame& frame) {
  const std::vector<Subject> parts = parts_of(explainer.model(), frame);
  if (parts.empty()) return {};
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

std::vector<Frame> find_android_frames(const Model& m) {
  using Kind = FrameMarker::Kind;
  std::vector<FrameMarker> markers(m.strings.size());
  for (StringId name = 0; name < markers.size(); ++name) markers[name] = frame_marker(m.strings[name]);
  std::vector<bool> has_choreographer(m.slice_tracks.size());
  for (RowId slice = 0; slice < m.slices.ts.size(); ++slice) {
    if (markers[m.slices.name[slice]].kind == Kind::frame) has_choreographer[m.slices.track[slice]] = true;
  }

  std::vector<Frame> frames;
  FramesById latest;
  const FrameSlices slices(m);
  std::vector<std::size_t> last_on_track(m.slice_tracks.size(), SIZE_MAX);
  for (RowId slice = 0; slice < m.slices.ts.size(); ++slice) {
    const FrameMarker& marker = markers[m.slices.name[slice]];
    if (marker.kind == Kind::other || m.slice_track(slice).kind != SliceKind::thread) continue;
    const Upid upid = m.process_of(m.slice_track(slice));
    if (marker.kind == Kind::resync) {
      const RowId parent = m.slices.parent[slice];
      const auto found =
          parent == none ? latest.end() : latest.find({upid, markers[m.slices.name[parent]].vsync_id});
      if (found == latest.end()) continue;
      latest[{upid, marker.vsync_id}] = found->second;
      frames[found->second].inner_markers.push_back(slice);
    } else if (marker.kind == Kind::traversal && has_choreographer[m.slices.track[slice]]) {
      const std::size_t last = last_on_track[m.slices.track[slice]];
      if (last != SIZE_MAX && m.slices.ts[slice] <= frames[last].span.to)
        frames[last].inner_markers.push_back(slice);
    } else if (marker.kind != Kind::draw) {
      last_on_track[m.slices.track[slice]] = latest[{upid, marker.vsync_id}] = frames.size();
      frames.push_back(slices.frame_of(slice));
    } else if (const auto found = latest.find({upid, marker.vsync_id}); found != latest.end()) {
      Frame& frame = frames[found->second];
      // The UI thread waits for its draw to start. A later one is the render thread animating by itself.
      constexpr std::int64_t longest_hand_over = 2'000'000;
      if (!marker.vsync_id &&
          m.slices.ts[slice] - reach_of_slice(m, frame.slices.front()).to > longest_hand_over)
        continue;
      // After a gap, it may be the draw of a frame whose begin was lost.
      if (!marker.vsync_id && m.gap_index.first_hiding_all({frame.span.to, m.slices.ts[slice]})) continue;
      slices.add(frame, slice);
    }
  }
  apply_timeline(m, frames, latest);
  return frames;
}

bool frame_passes(const Selector& selector, const Frame& frame) {
  const auto on_passing_thread = [&](RowId slice) {
    const SliceTrack& track = selector.model().slice_track(slice);
    return track.utid == none ? selector.process_passes(track.upid) : selector.thread_passes(track.utid);
  };
  const auto on_passing_cpu = [&](RowId slice) {
    return selector.ran_on_cpus(worker_of(selector.model(), slice), reach_of_slice(selector.model(), slice));
  };
  if (!selector.filter().cpus.empty() && std::ranges::none_of(frame.slices, on_passing_cpu)) return false;
  return (frame.slices.empty() ? selector.process_passes(frame.upid)
                               : std::ranges::any_of(frame.slices, on_passing_thread)) &&
         selector.span_passes(frame.span.from, Duration::exactly(frame.span.length()));
}

Display::Display(Explainer& explainer, const FrameChoice& choice) : explainer_(explainer) {
  const Model& m = explainer.model();
  Selector by_name(m, {.names = choice.names});
  frames_ = choice.names.empty() ? find_android_frames(m) : named_frames(by_name);
  refresh_ = refresh_periods(m, frames_, {no_time, INT64_MAX});
  for (Frame& frame : frames_) {
    frame.budget = choice.budget    ? *choice.budget
                   : frame.deadline ? Interval{frame.span.from, *frame.deadline}.length()
                                    : refresh_period(frame.span.from);
    const bool is_over = frame.span.length() > frame.budget;
    if (frame.ended || (is_over && !frame.clipped)) frame.missed = is_over;
  }
}

std::int64_t Display::refresh_period(Timestamp ts) const {
  return period_at(refresh_, ts).value_or(period_at_60_hertz);
}

Work Display::work_of(const Frame& frame) const { return {parts_of(model(), frame)}; }

std::optional<Verdict> Display::verdict(const Frame& frame) {
  if (!frame.needs_diagnosis()) return std::nullopt;
  const MainCause main = cause_of(explainer_, frame);
  return Verdict{.evidence = main.detail.is_null() ? "" : main.detail.text()};
}

Bound Display::bound_of(const Surface&) { return {}; }

Value Display::process_name(Upid upid) const { return process_name_of(model(), upid); }

std::vector<std::string> Display::notes(const Selector&) const { return {}; }

TableSchema frame_schema() {
  TableSchema t("frame", "a frame of an Android app, or with `--name` a slice of that name");
  t.add("id", as::count, "its number");
  t.add("ts", as::time, "when it began");
  t.add("dur", as::duration, "how long it took; NULL if it hangs or its end was lost");
  t.add("pid", as::pid, "its process");
  t.add("process_name", as::label, "that process's name");
  t.add("budget", as::duration, "the time that it had");
  t.add("missed", as::flag, "whether it took longer than that");
  t.add("cause", as::label, "the cause that took most of its time, as in `why`");
  t.add("detail", as::text, "the same in words");
  t.add("slice_id", as::slice, "its longest slice");
  t.add("jank", as::label, "the compositor's verdict, if the trace has the frame timeline");
  t.add("least_dur", as::duration, "how long it certainly lasted");
  return t;
}

Table frames_table(Explainer& explainer, const Filter& filter, std::optional<std::int64_t> budget) {
  const Model& m = explainer.model();
  Selector by_name(m, {.names = filter.names});
  const std::vector<Frame> frames = filter.names.empty() ? find_android_frames(m) : named_frames(by_name);
  const std::vector<StatedRefresh> refresh = refresh_periods(m, frames, {no_time, INT64_MAX});
  const Selector selector(m, filter);

  TableBuilder rows(frame_schema().result_columns());
  bool guessed = false;
  for (std::size_t id = 0; id < frames.size(); ++id) {
    const Frame& frame = frames[id];
    if (!frame_passes(selector, frame)) continue;
    const auto period = budget           ? budget
                        : frame.deadline ? Interval{frame.span.from, *frame.deadline}.length()
                                         : period_at(refresh, frame.span.from);
    guessed = guessed || !period;
    const std::int64_t allowed = period.value_or(period_at_60_hertz);
    const MainCause main = cause_of(explainer, frame);
    const bool is_over = frame.span.length() > allowed;
    rows.add_row({id, frame.span.from, frame.ended ? Value(frame.span.length()) : Value(),
                  pid_of(m, frame.upid), process_name_of(m, frame.upid), allowed,
                  frame.ended || (is_over && !frame.clipped) ? Value(is_over) : Value(), main.cause,
                  main.detail, longest_slice(m, frame),
                  frame.jank_type != 0 ? Value(jank_names(frame.jank_type)) : Value(), frame.span.length()});
  }

  Table table = std::move(rows).finish();
  if (frames.empty() && filter.names.empty()) {
    table.add_note(
        "this trace has no Android frames; record with 'atrace gfx view', or name your own with --name");
  } else {
    table = with_notes(table, frames.empty() ? by_name.notes(true) : selector.notes(table.empty()));
  }
  if (guessed)
    table.add_note(
        "the trace does not show a refresh rate everywhere, so 60 Hz is assumed there; --budget sets it");
  return table;
}

TableSchema frame_stats_schema() {
  TableSchema t("frame_stats", "a process that has frames whose `missed` is known");
  t.add("process_name", as::label, "its name");
  t.add("pid", as::pid, "its id");
  t.add("frames", as::count, "how many such frames");
  t.add("missed", as::count, "how many were over their budget");
  for (const char* name : {"p50_dur", "p95_dur", "p99_dur"})
    t.add(name, as::duration, "that percentile of their times, by nearest rank");
  t.add("max_dur", as::duration, "the longest");
  return t;
}

Table frame_statistics(const Table& frames) {
  struct App {
    Value name;
    std::vector<std::int64_t> durations;
    std::int64_t missed = 0;
  };
  std::map<std::optional<std::int64_t>, App> processes;
  for (std::size_t row = 0; row < frames.row_count(); ++row) {
    if (frames.at(row, "missed").is_null()) continue;
    const Value pid = frames.at(row, "pid");
    App& process = processes[pid.is_null() ? std::nullopt : std::optional(pid.integer())];
    process.name = frames.at(row, "process_name");
    process.durations.push_back(frames.at(row, "least_dur").integer());
    process.missed += frames.at(row, "missed").integer();
  }
  TableBuilder table(frame_stats_schema().result_columns());
  for (auto& [pid, process] : processes) {
    std::vector<std::int64_t>& sorted = process.durations;
    std::sort(sorted.begin(), sorted.end());
    table.add_row({process.name, pid, sorted.size(), process.missed, at_percentile(sorted, 50),
                   at_percentile(sorted, 95), at_percentile(sorted, 99), sorted.back()});
  }
  return with_notes(std::move(table).finish(), frames.notes());
}

}  // namespace zonetrace::trace
