#pragma once

#include "trace/analysis/android/display/refresh_rate.hpp"
#include "trace/analysis/android/display/surface.hpp"
#include "trace/analysis/why/explainer.hpp"

namespace zonetrace::trace {

/// A pause this long ends an animation.
inline constexpr std::int64_t long_pause = 100'000'000;

/// Sets `intended_ts` of the view frames, which are in time order.
void find_intended_starts(Explainer& explainer, const RefreshRate& refresh, std::vector<Frame>& frames);
/// The first vsync after the frame began, which an animation's next frame answers.
Timestamp next_vsync_after(const Frame& frame, std::int64_t period);

/// Fewer intervals than this show no rate.
inline constexpr std::size_t fewest_for_a_frame_rate = 4;

/// Flutter, browsers and Android's views draw only when something has changed.
bool draws_on_demand(std::string_view thread);
bool delivers_vsync(std::string_view thread);

/// Adds a frame for each buffer of a surface that draws itself, and finds its steady rate.
void add_buffer_frames(Explainer& explainer, const RefreshRate& refresh, std::span<const Utid> logic_threads,
                       Surface& surface, std::vector<Frame>& frames);
/// Sets `interval` and `dropped` of its buffers.
void count_drops(const Model& model, const RefreshRate& refresh, const std::vector<Frame>& frames,
                 Surface& surface);

}  // namespace zonetrace::trace
