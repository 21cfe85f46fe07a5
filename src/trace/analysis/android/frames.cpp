#include "trace/analysis/android/frames.hpp"

#include <map>
#include <set>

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
  constexpr std::uint32_t jank_dropped = 1024;
  return surface.jank_type | (surface.present_type == present_type_dropped ? jank_dropped : 0);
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
      // Any thread may have a Choreographer, as a game's has to keep time. Its callback must not take the
      // draw of the main thread's.
      const auto [entry, is_first] = latest.try_emplace({upid, marker.vsync_id}, frames.size());
      const RowId rival = is_first ? slice : frames[entry->second].slices.front();
      const bool yields = upid != none && worker_of(m, rival) == m.processes[upid].main_thread &&
                          m.slices.track[rival] != m.slices.track[slice] &&
                          reach_of_slice(m, rival).to > m.slices.ts[slice];
      last_on_track[m.slices.track[slice]] = frames.size();
      if (!yields) entry->second = frames.size();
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

std::vector<Frame> frames_of_slices(const Model& m, const std::vector<RowId>& slices) {
  const FrameSlices maker(m);
  std::vector<Frame> frames;
  frames.reserve(slices.size());
  for (const RowId slice : slices) frames.push_back(maker.frame_of(slice));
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

}  // namespace zonetrace::trace
