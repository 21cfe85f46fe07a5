#include "trace/analysis/android/display.hpp"

#include <numeric>

#include "trace/analysis/android/display/drops.hpp"
#include "trace/analysis/android/display/layers.hpp"
#include "trace/analysis/android/display/thread_activity.hpp"
#include "trace/analysis/android/display/zone_frames.hpp"
#include "trace/analysis/results.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// The package in `SurfaceView - com.example/com.example.Main#0`, or else the layer without its number.
std::string_view owner_named_in(std::string_view layer) {
  const std::size_t slash = layer.find('/');
  if (slash == npos) return layer.substr(0, layer.rfind('#'));
  layer = layer.substr(0, slash);
  return layer.substr(layer.find_last_of(" [") + 1);
}

/// A layer's name tells its process where the trace has only the compositor's markers.
void find_owners_by_name(const Model& m, std::vector<Surface>& surfaces) {
  std::map<std::string_view, Upid> by_name;
  for (Upid upid = 0; upid < m.processes.size(); ++upid) {
    if (m.processes[upid].name != none) by_name[m.strings[m.processes[upid].name]] = upid;
  }
  for (Surface& surface : surfaces) {
    const std::string_view package = owner_named_in(surface.layer);
    auto owner = by_name.find(package);
    // The kernel keeps the end of an app's name.
    if (owner == by_name.end() && package.size() > kernel_name_size)
      owner = by_name.find(package.substr(package.size() - kernel_name_size));
    if (surface.upid == none && owner != by_name.end()) surface.upid = owner->second;
  }
}

void find_who_drew(const Model& m, const QueueCalls& found, std::vector<Frame>& frames) {
  const bool is_cut = !m.fact("cut").empty();
  for (const QueueCall& call : found.calls) {
    // A draw may find nothing to do, which only the calls inside it show. A cut may hold none by chance.
    if (call.frame != none && (call.kind != QueueCall::Kind::draw || !is_cut)) frames[call.frame].drew = true;
  }
  const bool shows_queueing =
      std::ranges::any_of(found.calls, [](auto& call) { return call.kind != QueueCall::Kind::draw; });
  for (std::size_t id = 0; id < frames.size(); ++id) {
    Frame& frame = frames[id];
    if (!frame.timeline_rows.empty()) frame.drew = true;
    const bool may_have_drawn =
        frame.slices.size() > 1 ? !shows_queueing : found.calls.empty() && !found.lacks_traversal[id];
    if (!frame.drew && !may_have_drawn && frame.ended && !frame.clipped &&
        !m.gap_index.first_hiding_all({frame.span.from, frame.span.to + 1}))
      frame.drew = false;
  }
}

bool is_drawn_by_views(const Model& m, const QueueCalls& found, const Surface& surface) {
  // A stray buffer of a game may have been matched with a draw of the window around it.
  const auto in_frames =
      std::ranges::count_if(surface.queue, [](auto& buffer) { return buffer.frame != none; });
  if (in_frames > 0 &&
      (found.view_threads.contains(surface.producer) || 10 * in_frames >= std::ssize(surface.queue)))
    return true;
  // What a cut left out would pass for a producer that was never traced.
  if (!m.fact("cut").empty())
    return surface.producer == none || thread_name(m, surface.producer) == "RenderThread";
  // A wallpaper or a game may draw on a hardware canvas, with the render thread but no callbacks.
  constexpr std::size_t more_than_a_ripple = 30;
  return found.view_threads.contains(surface.producer) && surface.queue.size() < more_than_a_ripple;
}

/// A frame of several layers takes the one that fared worst, or may have.
void copy_to_frames(const Model& m, const Surface& surface, std::uint32_t id, std::vector<Frame>& frames) {
  Timestamp next_latch = no_time;
  for (std::size_t at = surface.queue.size(); at-- > 0;) {
    const Buffer& buffer = surface.queue[at];
    if (!buffer.discarded) next_latch = buffer.taken_ts();
    if (buffer.frame == none) continue;
    Frame& frame = frames[buffer.frame];
    const auto rank = [](std::optional<std::int64_t> dropped) { return dropped.value_or(INT64_MAX); };
    const bool is_worse = rank(buffer.dropped) > rank(frame.dropped) ||
                          (buffer.dropped == frame.dropped && surface.gets_buffers);
    if (frame.surface != none && !is_worse) continue;
    frame.surface = id;
    frame.dropped = buffer.dropped;
    frame.producer = buffer.slice == none ? none : m.slice_track(buffer.slice).utid;
    frame.queue_ts = buffer.queue_ts;
    frame.free_ts = buffer.free_ts;
    frame.ready_ts = buffer.ready_ts;
    frame.latch_ts = buffer.latch_ts;
    frame.replaced_ts = next_latch;
    frame.present_ts = buffer.shown_ts();
    frame.discarded = buffer.discarded;
  }
}

}  // namespace

Display::Display(Explainer& explainer, const FrameChoice& choice)
    : explainer_(explainer),
      frames_(find_android_frames(explainer.model())),
      refresh_(explainer.model(), frames_),
      paths_(explainer),
      diagnostician_(explainer) {
  const Model& m = model();
  if (choice.names.empty()) {
    follow_buffers();
    std::ranges::move(own_frames(m, refresh_, frames_), std::back_inserter(frames_));
  } else {
    Selector by_name(m, {.names = choice.names});
    frames_ = named_frames(by_name, refresh_);
    if (frames_.empty()) unmatched_ = by_name.notes(true);
  }
  put_in_time_order();
  for (Frame& frame : frames_) judge_length(frame, choice.budget);
}

void Display::follow_buffers() {
  const Model& m = model();
  const QueueCalls found = find_queue_calls(m, frames_);
  compositor_thread_ = found.compositor_thread;
  find_who_drew(m, found, frames_);
  surfaces_ = read_layer_counters(m, found);
  link_producers(m, found, surfaces_);
  read_frame_timeline(m, frames_, surfaces_);
  find_owners_by_name(m, surfaces_);
  find_intended_starts(explainer_, refresh_, frames_);
  for (Frame& frame : frames_) {
    if (frame.drew == false) frame.dropped = 0;
  }
  for (std::uint32_t id = 0; id < surfaces_.size(); ++id) {
    Surface& surface = surfaces_[id];
    surface.draws_itself = !is_drawn_by_views(m, found, surface);
    if (surface.draws_itself)
      add_buffer_frames(explainer_, refresh_, paths_.logic_threads(surface.upid), surface, frames_);
    count_drops(m, refresh_, frames_, surface);
    copy_to_frames(m, surface, id, frames_);
    static_cast<SurfaceStatistics&>(surface) = statistics_of(surface, {0, INT64_MAX});
    if (!surface.draws_itself && !surface.intervals.empty())
      surface.steady_interval = at_percentile(surface.intervals, 50);
    if (surface.upid != none && !surface.layer.empty() && m.processes[surface.upid].name == none)
      borrowed_names_.try_emplace(surface.upid, owner_named_in(surface.layer));
  }
}

void Display::put_in_time_order() {
  std::vector<std::uint32_t> order(frames_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t id) { return frames_[id].span.from; });
  std::vector<std::uint32_t> new_ids(order.size());
  std::vector<Frame> sorted;
  sorted.reserve(order.size());
  // The windows of a process share its threads, and a surface that draws itself has its own.
  std::map<Group, std::uint32_t> last;
  for (const std::uint32_t old_id : order) {
    const auto id = new_ids[old_id] = static_cast<std::uint32_t>(sorted.size());
    Frame& frame = sorted.emplace_back(std::move(frames_[old_id]));
    if (frame.surface != none) surfaces_[frame.surface].frames.push_back(id);
    if (frame.drew == false) continue;
    const Group threads{frame.kind, frame.upid, frame.kind == Frame::Kind::buffer ? frame.surface : none};
    frame.previous = std::exchange(last.try_emplace(threads, none).first->second, id);
  }
  frames_ = std::move(sorted);
  for (Surface& surface : surfaces_) {
    for (Buffer& buffer : surface.queue) buffer.frame = buffer.frame == none ? none : new_ids[buffer.frame];
  }
}

void Display::judge_length(Frame& frame, std::optional<std::int64_t> budget) const {
  const std::int64_t period = refresh_period(frame.span.from);
  if (budget) {
    frame.budget = *budget;
    frame.is_budget_assumed = false;
  } else if (frame.deadline && *frame.deadline > frame.span.from) {
    frame.budget = *frame.deadline - frame.span.from;
  } else if (frame.kind == Frame::Kind::view) {
    frame.budget = period;
    frame.is_budget_assumed = !refresh_.known_period(frame.span.from);
  }
  // The time from one buffer to the next includes the wait for its turn, so it is its budget when all is
  // well.
  std::int64_t allowed = frame.budget;
  if (frame.kind == Frame::Kind::buffer && !frame.has_drops())
    allowed = std::max(allowed, (allowed - period / 10) / period * period + period) + period / 2;
  const bool is_ahead =
      frame.kind == Frame::Kind::buffer && surfaces_[frame.surface].queues_ahead && !frame.has_drops();
  const bool is_over = frame.span.length() > allowed && !is_ahead;
  // A gap may hide that a callback drew nothing, and so is no frame at all.
  const bool may_be_empty = frame.kind == Frame::Kind::view && !frame.drew &&
                            model().gap_index.first_hiding_all({frame.span.from, frame.span.to + 1});
  if ((frame.ended && !may_be_empty) || (is_over && !frame.clipped)) frame.missed = is_over;
  // Buffer stuffing and a wrong prediction alone hold nothing up.
  constexpr std::uint32_t held_up = 2 | 8 | 16 | 32 | 64;
  frame.is_late = (frame.jank_type & held_up) != 0;
}

Value Display::process_name(Upid upid) const {
  const auto borrowed = borrowed_names_.find(upid);
  return borrowed != borrowed_names_.end() ? Value(borrowed->second) : process_name_of(model(), upid);
}

std::vector<std::string> Display::notes(const Selector& selector) const {
  std::vector<std::string> notes = unmatched_;
  bool is_assumed = false;
  bool is_of_android = false;
  bool tells_drops = false;
  for (const Frame& frame : frames_) {
    if (frame.drew == false || !frame_passes(selector, frame)) continue;
    is_assumed = is_assumed || frame.is_budget_assumed;
    is_of_android = is_of_android || frame.kind != Frame::Kind::zone;
    tells_drops = tells_drops || frame.dropped || (frame.latch_ts != no_time && !frame.slices.empty());
  }
  if (is_assumed)
    notes.emplace_back(
        "the trace does not show a refresh rate everywhere, so 60 Hz is assumed there; --budget sets it");
  if (is_of_android && !tells_drops)
    notes.emplace_back(
        "the trace does not show which frames reached the screen; record with 'atrace gfx view', or with "
        "Perfetto's android.surfaceflinger.frametimeline");
  return notes;
}

}  // namespace zonetrace::trace
