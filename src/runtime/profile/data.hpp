#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/profile/call_tree.hpp"

namespace zonetrace::profiles {

/// How busy the machine was for one thread, within its zones or not.
struct CpuWait {
  std::int64_t observed = 0;
  /// The part of that time for which the thread could have run, but had no CPU.
  std::int64_t waiting = 0;
};

struct Thread {
  enum class Kind : std::uint8_t { thread, stack, track };
  static constexpr std::array<std::string_view, 3> kind_names = {"thread", "stack", "track"};

  std::string name;
  Kind kind = Kind::thread;
  /// 0 unless this is a single thread of the system.
  std::int64_t id = 0;
  /// How many threads or stacks were merged into this one.
  std::int64_t count = 1;
  CallTree tree;
  /// Empty where the system does not tell.
  std::optional<CpuWait> cpu_wait;
};

struct Sampling {
  std::int64_t ticks = 0;
  /// Ticks that found some thread in a zone.
  std::int64_t busy_ticks = 0;
  /// As asked for; if that changed during the run, the mean time between ticks.
  std::int64_t interval = 0;
  /// How long the sampler ran.
  std::int64_t duration = 0;
};

/// Zones that could not be taken as they came.
struct Oddities {
  std::int64_t unmatched_leaves = 0;
  std::int64_t abandoned_zones = 0;
  std::int64_t past_path_cap = 0;
  std::int64_t past_depth_cap = 0;

  void merge(const Oddities& other) {
    add_to(unmatched_leaves, other.unmatched_leaves);
    add_to(abandoned_zones, other.abandoned_zones);
    add_to(past_path_cap, other.past_path_cap);
    add_to(past_depth_cap, other.past_depth_cap);
  }
};

/// All that holds for a run as a whole.
struct Run {
  std::int64_t duration = 0;
  std::string clock;
  /// Nanoseconds from one value of the clock to the next, rounded up.
  std::int64_t clock_step = 0;
  Sampling sampling;
  Oddities oddities;
  /// Sentences for people.
  std::vector<std::string> notes;
  /// What the trace that this was made from had lost, in sentences. With any, whole calls may be missing.
  std::vector<std::string> losses;
  /// Of all the program's threads, in a zone or not. Empty where the system does not tell their waits either.
  std::optional<std::int64_t> cpu_time;
};

/// The inside of a Profile.
struct Data {
  Run run;
  std::vector<Thread> threads;

  CallTree merged() const {
    if (threads.size() == 1) return threads[0].tree;
    CallTree all;
    for (const Thread& thread : threads) all.merge(thread.tree);
    return all;
  }
};

}  // namespace zonetrace::profiles
