#pragma once

#include <set>
#include <string_view>
#include <vector>

#include "trace/analysis/android/frames.hpp"

namespace zonetrace::trace {

/// A producer's hand-over of a buffer: its queueBuffer or, in a process that shows none, its swap or its
/// draw.
struct QueueCall {
  enum class Kind : std::uint8_t { queue, swap, draw };
  Kind kind = Kind::queue;
  RowId slice = none;
  Utid utid = none;
  Upid upid = none;
  Interval span;
  /// The view frame that it is a part of.
  std::uint32_t frame = none;
  /// It is made by OpenGL or Vulkan.
  bool is_swap = false;
  /// The name of the queue, if that is in the producer's own process.
  std::string_view queue;
  /// As in Buffer.
  Timestamp ready_ts = no_time;
  Timestamp free_ts = no_time;

  /// From Android 12, the app's end of a layer.
  bool is_blast() const { return queue.find("(BLAST Consumer)") != std::string_view::npos; }
};

struct QueueCalls {
  /// In time order.
  std::vector<QueueCall> calls;
  std::set<Upid> compositors;
  /// The one that latches buffers.
  Utid compositor_thread = none;
  /// The queues that the compositor's threads name as they take a buffer in.
  std::set<std::string_view> compositor_queues;
  /// The threads that draw Android's views.
  std::set<Utid> view_threads;
  /// By frame: its callback shows its steps, and no traversal is among them.
  std::vector<bool> lacks_traversal;
};

QueueCalls find_queue_calls(const Model& model, const std::vector<Frame>& frames);

}  // namespace zonetrace::trace
