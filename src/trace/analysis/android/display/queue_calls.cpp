#include "trace/analysis/android/display/queue_calls.hpp"

#include <array>
#include <map>

#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

enum class GraphicsMarker : std::uint8_t {
  other,
  queue,
  swap,
  draw,
  fence,
  fence_wait,
  fence_done,
  release,
  release_wait,
  latch,
  step,
  traversal
};

// The fences are traced by FenceMonitor in libs/gui.
constexpr std::string_view fence_prefix = "Trace GPU completion fence ";
constexpr std::string_view fence_wait_prefix = "waiting for GPU completion ";

constexpr std::string_view release_prefix = "Trace HWC release fence ";
constexpr std::string_view release_wait_prefix = "waiting for HWC release ";

GraphicsMarker graphics_marker(std::string_view name) {
  using enum GraphicsMarker;
  if (name.starts_with(fence_prefix)) return fence;
  if (name.starts_with(fence_wait_prefix)) return fence_wait;
  if (name.starts_with("GPU completion fence ")) return fence_done;
  if (name.starts_with(release_prefix)) return release;
  if (name.starts_with(release_wait_prefix)) return release_wait;
  if (name == "input" || name == "animation") return step;
  if (name == "traversal") return traversal;
  // Makers add words after these.
  const std::string_view word = take_word(name);
  if (word == "queueBuffer" || word.starts_with("queueBuffer:") || word.starts_with("queueBuffer("))
    return queue;
  if (word.starts_with("eglSwapBuffers") || word.ends_with("QueuePresentKHR")) return swap;
  if (word == "DrawFrame" || word == "DrawFrames") return draw;
  return word == "latchBuffer" || word == "latchBuffers" || word == "handlePageFlip" ? latch : other;
}

/// The queue in `QUEUE: SLOT` (ATRACE_BUFFER_INDEX in libs/gui/BufferQueueCore.h), to which makers may add.
std::string_view queue_named_in(std::string_view name) {
  for (std::size_t at = name.find(": "); at != npos; at = name.find(": ", at + 1)) {
    if (at + 2 < name.size() && is_digit(name[at + 2])) return name.substr(0, at);
  }
  return {};
}

/// The consumers that a process may have of its own. Any other name there is a maker's marker, and no queue.
bool is_in_an_app(std::string_view queue) {
  return std::ranges::any_of(
      std::array{"(BLAST Consumer)", "SurfaceTexture", "ImageReader", "GraphicBufferSource", "unnamed-"},
      [&](const char* kind) { return contains(queue, kind); });
}

class QueueCallFinder {
 public:
  QueueCallFinder(const Model& m, const std::vector<Frame>& frames)
      : model_(m), markers_(m.strings.size()), tracks_(m.slice_tracks.size()) {
    for (StringId name = 0; name < markers_.size(); ++name) markers_[name] = graphics_marker(m.strings[name]);
    for (std::uint32_t id = 0; id < frames.size(); ++id) {
      for (const RowId slice : frames[id].slices) frame_slices_.emplace_back(slice, id);
    }
    std::ranges::sort(frame_slices_);
    found_.lacks_traversal.resize(frames.size());
  }

  QueueCalls run() && {
    auto next_of_frame = frame_slices_.begin();
    for (RowId slice = 0; slice < model_.slices.ts.size(); ++slice) {
      Open& open = tracks_[model_.slices.track[slice]];
      if (next_of_frame != frame_slices_.end() && next_of_frame->first == slice) {
        std::tie(open.frame_slice, open.frame) = *next_of_frame++;
        open.has_traversal = false;
      }
      const GraphicsMarker marker = markers_[model_.slices.name[slice]];
      if ((marker != GraphicsMarker::other || open.queue != none) &&
          model_.slice_track(slice).kind == SliceKind::thread)
        read(slice, marker, open);
    }
    for (const auto& [at, number] : awaiting_release_) {
      const auto release = releases_.find({found_.calls[at].upid, number});
      if (release != releases_.end()) found_.calls[at].free_ts = release->second;
    }
    find_compositors();
    keep_producers();
    return std::move(found_);
  }

 private:
  /// The latest of their kind on a thread.
  struct Open {
    RowId frame_slice = none;
    std::uint32_t frame = none;
    bool has_traversal = false;
    RowId swap = none;
    /// The number of the fence that its next buffer was still under.
    std::string_view release;
    /// A place among the calls.
    std::uint32_t queue = none;
  };

  bool is_within(RowId slice, RowId outer) const {
    return outer != none && (slice == outer || (model_.slices.depth[slice] > model_.slices.depth[outer] &&
                                                model_.slices.ts[slice] <= reach_of_slice(model_, outer).to));
  }

  std::uint32_t add_call(QueueCall::Kind kind, RowId slice, const Open& open) {
    const SliceTrack& track = model_.slice_track(slice);
    found_.calls.push_back({kind, slice, track.utid, model_.process_of(track), reach_of_slice(model_, slice),
                            is_within(slice, open.frame_slice) ? open.frame : none,
                            is_within(slice, open.swap)});
    return static_cast<std::uint32_t>(found_.calls.size() - 1);
  }

  void read(RowId slice, GraphicsMarker marker, Open& open) {
    if (open.queue != none && !is_within(slice, found_.calls[open.queue].slice)) open.queue = none;
    const Upid upid = model_.process_of(model_.slice_track(slice));
    const std::string_view name = model_.strings[model_.slices.name[slice]];
    switch (marker) {
      case GraphicsMarker::queue:
        // From Android 12 the queue's own queueBuffer is inside the surface's.
        if (open.queue != none && model_.slices.dur[found_.calls[open.queue].slice].is_known()) break;
        open.queue = add_call(QueueCall::Kind::queue, slice, open);
        if (!open.release.empty())
          awaiting_release_.emplace_back(open.queue, std::exchange(open.release, {}));
        break;
      case GraphicsMarker::swap:
        if (!is_within(slice, open.swap)) add_call(QueueCall::Kind::swap, open.swap = slice, open);
        break;
      case GraphicsMarker::draw:
        found_.view_threads.insert(model_.slice_track(slice).utid);
        add_call(QueueCall::Kind::draw, slice, open);
        break;
      case GraphicsMarker::fence:
        if (open.queue != none) fences_[{upid, name.substr(fence_prefix.size())}] = open.queue;
        break;
      case GraphicsMarker::fence_wait:
        if (const auto call = fences_.extract({upid, name.substr(fence_wait_prefix.size())});
            call && model_.slices.dur[slice].is_known())
          found_.calls[call.mapped()].ready_ts = reach_of_slice(model_, slice).to;
        break;
      case GraphicsMarker::fence_done:
        if (open.queue != none) found_.calls[open.queue].ready_ts = model_.slices.ts[slice];
        break;
      case GraphicsMarker::release:
        open.release = name.substr(release_prefix.size());
        break;
      case GraphicsMarker::release_wait:
        if (model_.slices.dur[slice].is_known())
          releases_[{upid, name.substr(release_wait_prefix.size())}] = reach_of_slice(model_, slice).to;
        break;
      case GraphicsMarker::step:
      case GraphicsMarker::traversal:
        if (is_within(slice, open.frame_slice)) {
          open.has_traversal = open.has_traversal || marker == GraphicsMarker::traversal;
          found_.lacks_traversal[open.frame] = !open.has_traversal;
        }
        break;
      case GraphicsMarker::latch:
        found_.compositors.insert(upid);
        found_.compositor_thread = model_.slice_track(slice).utid;
        break;
      case GraphicsMarker::other:
        if (open.queue != none && !is_in_an_app(found_.calls[open.queue].queue) &&
            model_.slices.parent[slice] != none &&
            markers_[model_.slices.name[model_.slices.parent[slice]]] == GraphicsMarker::queue) {
          if (const std::string_view queue = queue_named_in(name); !queue.empty())
            found_.calls[open.queue].queue = queue;
        }
        break;
    }
  }

  void find_compositors() {
    for (const CounterTrack& track : model_.counter_tracks) {
      const std::string_view name = model_.strings[track.name];
      if (name == "VSYNC" || name == "VSYNC-sf" || name == "VSYNC-app") found_.compositors.insert(track.upid);
    }
    for (Upid upid = 0; upid < model_.processes.size(); ++upid) {
      const StringId name = model_.processes[upid].name;
      if (name != none && model_.strings[name].ends_with("surfaceflinger")) found_.compositors.insert(upid);
    }
    found_.compositors.erase(none);
  }

  void keep_producers() {
    std::map<Upid, QueueCall::Kind> most_exact;
    for (QueueCall& call : found_.calls) {
      QueueCall::Kind& kind = most_exact.try_emplace(call.upid, call.kind).first->second;
      kind = std::min(kind, call.kind);
      // What the compositor queues by a swap is its own picture, for the display.
      if (found_.compositors.contains(call.upid) && !call.is_swap && call.queue != "FramebufferSurface")
        found_.compositor_queues.insert(call.queue);
      if (!is_in_an_app(call.queue)) call.queue = {};
    }
    std::erase_if(found_.calls, [&](const QueueCall& call) {
      return found_.compositors.contains(call.upid) || call.kind != most_exact[call.upid];
    });
  }

  const Model& model_;
  std::vector<GraphicsMarker> markers_;
  std::vector<std::pair<RowId, std::uint32_t>> frame_slices_;
  std::vector<Open> tracks_;
  std::map<std::pair<Upid, std::string_view>, std::uint32_t> fences_;
  std::map<std::pair<Upid, std::string_view>, Timestamp> releases_;
  std::vector<std::pair<std::uint32_t, std::string_view>> awaiting_release_;
  QueueCalls found_;
};

}  // namespace

QueueCalls find_queue_calls(const Model& model, const std::vector<Frame>& frames) {
  return QueueCallFinder(model, frames).run();
}

}  // namespace zonetrace::trace
