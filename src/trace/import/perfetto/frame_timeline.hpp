#pragma once

#include <vector>

#include "trace/import/perfetto/app_events.hpp"
#include "trace/import/perfetto/sequences.hpp"

namespace zonetrace::trace::perfetto {

/// Reads when Android's compositor expected each frame, and when it came.
class FrameTimeline {
 public:
  explicit FrameTimeline(Model& model) : model_(model) {}

  /// Throws Damage.
  void read(const Envelope& packet, std::string_view message);
  /// The recorder says when it started. Throws Damage.
  void read_service_event(const Envelope& packet, std::string_view message);
  /// Fills the model's timeline, and adds the events that give its rows their processes.
  void finish(Clocks& clocks, AppEvents& events);

 private:
  struct Stated {
    bool actual;
    std::int32_t pid;
    Reading start;
    Reading end;
    TimelineFrame frame;
    bool expired = false;
  };

  Model& model_;
  Reading started_;
  std::vector<Stated> stated_;
  /// By their cookies.
  FlatMap<std::uint64_t> open_;
};

}  // namespace zonetrace::trace::perfetto
