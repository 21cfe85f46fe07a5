#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "runtime/profiler/retired.hpp"
#include "runtime/profiler/system.hpp"
#include "runtime/profiler/thread_state.hpp"
#include "zonetrace/profiler.hpp"

namespace zonetrace::zones {

/// The inside of a Profiler: its threads' states, and everything that is not on the hot path.
///
/// Locks nest in this order: the process's, `sampler_mutex`, `mutex`, the budgets', a ThreadState's.
struct ProfilerImpl {
  ProfilerImpl(std::uint64_t profiler_id, std::atomic<ZoneMode>& profiler_mode, const ProfilerOptions& given)
      : id(profiler_id), mode(profiler_mode), options(given), retired(given.max_paths) {}

  static constexpr std::uint64_t default_id = 0;
  static Profiler* make_default_profiler() { return new Profiler(default_id, {}); }
  static ProfilerImpl& of(const Profiler& profiler) { return *profiler.impl_; }
  bool is_default() const { return id == default_id; }
  /// A thread that the default profiler starts runs this module's code until the process ends.
  void outlive_unloading() const {
    if (is_default()) os::keep_module_loaded();
  }

  ThreadState* add_state(profiles::Thread identity);
  /// Drops one reference. The last retires what it measured, and frees it.
  void release(ThreadState* state);
  /// It is kept once, and outlasts a reset.
  void add_note(const std::string& note);
  void reset(const ProfilerOptions* new_options);
  Result<void> write_timeline(const std::filesystem::path& file);

  // These two need `mutex`.
  void update_states();
  /// Of the process since the last reset.
  std::optional<std::int64_t> cpu_time() const;

  /// Never used again, unlike an address.
  const std::uint64_t id;
  std::atomic<ZoneMode>& mode;

  std::mutex mutex;
  ProfilerOptions options;
  std::vector<std::unique_ptr<ThreadState>> states;
  Retired retired;
  std::int64_t began_at = steady_now();
  std::optional<std::int64_t> cpu_time_before = os::process_cpu_time();
  std::int64_t last_tick_at = 0;
  profiles::Sampling sampling;
  bool interval_changed = false;
  std::vector<std::string> notes;
  bool had_timeline = false;
  /// They stay open, because a zone ends on the output that it began on.
  std::map<std::filesystem::path, std::unique_ptr<os::MarkerOutput>> marker_outputs;

  // The budgets' writer and the sampler use the rest, so these come last and are destroyed first.
  SharedState shared;
  std::mutex sampler_mutex;
  std::unique_ptr<os::Worker> sampler;
};

}  // namespace zonetrace::zones
