#include <map>

#include "trace/analysis/android/display/layers.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// The window manager animates a window by a layer above it, which holds no picture. A SurfaceView has three
/// such layers around the one that is marked `(BLAST)`.
bool is_container_layer(std::string_view layer) {
  return contains(layer, "leash") || contains(layer, "Leash") || layer.starts_with("Surface(name=") ||
         layer.starts_with("Task=") || layer.starts_with("ActivityRecord{") ||
         layer.starts_with("Dim Layer") || layer.starts_with("Bounds for") ||
         layer.starts_with("Background for") ||
         (layer.starts_with("SurfaceView[") && !contains(layer, "(BLAST)"));
}

void fill_from_timeline(Buffer& buffer, const TimelineFrame& row, const TimelineFrame* display) {
  if (row.present_type == present_type_dropped) {
    // Its slice ends when it was dropped (FrameTimeline.cpp, traceActuals).
    buffer.discarded = true;
    buffer.latch_ts = no_time;
    return;
  }
  if (row.dur.is_known()) buffer.ready_ts = row.ts + row.dur.extent();
  if (display == nullptr || !display->dur.is_known()) return;
  buffer.discarded = false;
  buffer.present_ts = display->ts + display->dur.extent();
  if (buffer.latch_ts == no_time) buffer.latch_ts = display->ts;
  buffer.composition_dur = (display->expected_dur.is_known() ? display->expected_dur : display->dur).extent();
}

}  // namespace

void read_frame_timeline(const Model& m, const std::vector<Frame>& frames, std::vector<Surface>& surfaces) {
  if (m.frame_timeline.empty()) return;
  std::map<std::int64_t, const TimelineFrame*> displays;
  for (const TimelineFrame& row : m.frame_timeline) {
    if (row.layer == none) displays[row.token] = &row;
  }
  const auto is_compositors = [&](const Surface& surface) {
    return surface.counter != none &&
           !m.strings[m.counter_tracks[surface.counter].name].starts_with(app_counter_prefix);
  };
  // What the timeline tells of a producer's frames needs no surface of its own beside it.
  std::multimap<std::uint32_t, Buffer> unfollowed;
  std::erase_if(surfaces, [&](const Surface& surface) {
    const auto is_in_timeline = [&](const Buffer& buffer) {
      return buffer.frame != none && !frames[buffer.frame].timeline_rows.empty();
    };
    if (is_compositors(surface) || std::ranges::none_of(surface.queue, is_in_timeline)) return false;
    for (const Buffer& buffer : surface.queue)
      unfollowed.emplace(
          buffer.frame, Buffer{buffer.slice, buffer.frame, buffer.queue_ts, buffer.ready_ts, buffer.free_ts});
    return true;
  });

  std::map<std::string, std::size_t, std::less<>> by_name;
  std::map<std::pair<std::size_t, std::uint32_t>, std::size_t> places;
  for (std::size_t id = 0; id < surfaces.size(); ++id) {
    by_name[surfaces[id].layer] = id;
    for (std::size_t at = 0; at < surfaces[id].queue.size(); ++at)
      places[{id, surfaces[id].queue[at].frame}] = at;
  }
  const bool counts_transactions = std::ranges::any_of(surfaces, is_compositors);
  // Buffers that only the timeline has, by surface.
  std::map<std::size_t, std::vector<Buffer>> added;
  for (std::uint32_t id = 0; id < frames.size(); ++id) {
    for (const RowId at : frames[id].timeline_rows) {
      const TimelineFrame& row = m.frame_timeline[at];
      std::string_view name = m.strings[row.layer];
      skip_prefix(name, "TX - ");
      const auto [entry, is_new] = by_name.try_emplace(std::string(name), surfaces.size());
      if (is_new)
        surfaces.push_back(
            {.layer = entry->first, .gets_buffers = !counts_transactions && !is_container_layer(name)});
      Surface& surface = surfaces[entry->second];
      if (surface.upid == none) surface.upid = row.upid;
      const auto display = displays.find(row.display_token);
      Buffer* buffer = nullptr;
      if (const auto place = places.find({entry->second, id}); place != places.end()) {
        buffer = &surface.queue[place->second];
      } else {
        auto call = unfollowed.extract(id);
        buffer = &added[entry->second].emplace_back(call ? call.mapped() : Buffer{.frame = id});
        if (call && surface.producer == none) surface.producer = m.slice_track(buffer->slice).utid;
      }
      fill_from_timeline(*buffer, row, display == displays.end() ? nullptr : display->second);
    }
  }

  for (auto& [id, buffers] : added) {
    std::vector<Buffer>& queue = surfaces[id].queue;
    // Where the counter's buffers belong to no frame, they are these same ones. But a SurfaceView's buffers
    // are not in the timeline, which only has the few frames that moved it.
    if (2 * buffers.size() + 2 >= queue.size() &&
        (!contains(surfaces[id].layer, "SurfaceView") || surfaces[id].producer == none) &&
        std::ranges::all_of(queue, [](const Buffer& buffer) { return buffer.frame == none; })) {
      queue = std::move(buffers);
      queue.front().follows_gap = true;
    }
  }
}

}  // namespace zonetrace::trace
