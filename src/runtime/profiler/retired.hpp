#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string_view>
#include <vector>

#include "runtime/profile/data.hpp"
#include "runtime/profiler/timeline.hpp"

namespace zonetrace::zones {

/// What belongs to no living ThreadState: threads and stacks that have ended, and spans on tracks.
/// Its size is bounded however many come and go.
class Retired {
 public:
  explicit Retired(std::size_t max_paths) : max_paths_(max_paths) {}

  void add_ended(profiles::Thread thread, const profiles::Oddities& oddities);
  /// All ended threads and stacks together keep a few times `capacity` zones.
  void add_ended(TimelineRow row, std::size_t capacity);
  /// With a `capacity` of 0 it stays off the timeline.
  void add_span(std::string_view track, std::string_view path, std::int64_t start, std::int64_t duration,
                std::size_t capacity);

  void copy_to(profiles::Data& data) const;
  void copy_to(Timeline& timeline) const;

 private:
  struct Track {
    profiles::Thread paths;
    TimelineRow row;
    std::map<std::pair<profiles::CallTree::Id, std::ptrdiff_t>, std::int64_t> overflow_by_level;
  };

  Track& track_named(std::string_view name);

  std::size_t max_paths_;
  std::vector<profiles::Thread> singles_;
  std::vector<profiles::Thread> groups_;
  profiles::Oddities oddities_;
  std::deque<TimelineRow> rows_;
  std::size_t zones_in_rows_ = 0;
  std::vector<Track> tracks_;
};

}  // namespace zonetrace::zones
