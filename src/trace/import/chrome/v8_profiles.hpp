#pragma once

#include <optional>
#include <vector>

#include "trace/import/builder/app_event.hpp"
#include "trace/import/chrome/json.hpp"

// V8's CPU profiles. A `Profile` event starts one on the sampled thread, and `ProfileChunk` events add to it
// from the profiler's own thread (profile-generator.cc, StreamPendingTraceEvents). A `CpuProfile` event and a
// .cpuprofile file hold one whole.
namespace zonetrace::trace::chrome {

struct ProfileNode {
  std::int64_t id = 0;
  /// Streamed nodes name their parent, and those of a whole profile their children.
  std::optional<std::int64_t> parent;
  std::vector<std::int64_t> children;
  /// `none` for the root, which is no frame.
  StringId function = none;
  StringId script = none;
};

struct ProfilePart {
  /// Of the event that holds it.
  Timestamp ts = 0;
  std::int32_t pid = 0;
  std::int32_t tid = 0;
  /// With the pid, it tells the profile.
  std::uint64_t id = 0;
  /// Only in a profile's first part.
  std::optional<Timestamp> start;
  std::vector<ProfileNode> nodes;
  /// Each sample's node, and its time after the one before, which may be negative.
  std::vector<std::int64_t> samples;
  std::vector<std::int64_t> deltas;
};

/// Reads an event's `args.data`, or a whole profile, which is part of what padded() gave. False if it is
/// damaged.
bool decode_profile(std::string_view data, JsonFields& parser, StringPool& strings, ProfilePart& part);

class ChromeTrace;

/// Gives `trace` the samples and frames. Says how many samples it had to leave out, for lack of a time.
std::int64_t add_profiles(std::vector<ProfilePart> parts, ChromeTrace& trace);

}  // namespace zonetrace::trace::chrome
