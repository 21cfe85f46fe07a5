#pragma once

#include "trace/analysis/android/display/queue_calls.hpp"
#include "trace/analysis/android/display/surface.hpp"

// Each source of evidence adds to the same surfaces what it knows of their buffers.
namespace zonetrace::trace {

/// From the counters of the layers' queues: when each buffer came, and when it was latched or discarded.
std::vector<Surface> read_layer_counters(const Model& model, const QueueCalls& found);
/// Finds the call that queued each buffer. A producer that no counter follows gets a surface without latches.
void link_producers(const Model& model, const QueueCalls& found, std::vector<Surface>& surfaces);
/// From the frame timeline: when each frame's buffers were ready and shown.
void read_frame_timeline(const Model& model, const std::vector<Frame>& frames,
                         std::vector<Surface>& surfaces);

inline constexpr std::string_view transaction_counter_prefix = "BufferTX - ";
inline constexpr std::string_view app_counter_prefix = "QueuedBuffer - ";

}  // namespace zonetrace::trace
