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

#include "runtime/profiler/archive.hpp"
#include "runtime/profiler/budgets.hpp"
#include "runtime/profiler/lane.hpp"
#include "runtime/profiler/system.hpp"
#include "zonetrace/profiler.hpp"

namespace zonetrace::zones {

/// The inside of a Profiler: its lanes, and everything that is not on the hot path.
///
/// Locks nest in this order: the process's, `sampler_mutex_`, `mutex_`, the budgets', a lane's.
class Core {
 public:
  Core(std::uint64_t id, std::atomic<ZoneMode>& mode, const ProfilerOptions& options);
  ~Core();

  static constexpr std::uint64_t default_id = 0;
  static Profiler* make_default_profiler() { return new Profiler(default_id, {}); }
  static Core& of(const Profiler& profiler) { return *profiler.core_; }
  /// Never used again, unlike an address.
  std::uint64_t id() const { return id_; }
  bool is_default() const { return id_ == default_id; }
  const std::atomic<ZoneMode>& mode() const { return mode_; }

  Lane* add_lane(profiles::Thread identity);
  void rename(Lane& lane, std::string name, bool by_user);
  /// Gives up one hold on the lane. The last moves what it measured to the archive, and frees it.
  void release(Lane* lane);
  void add_span(std::string_view track, std::string_view path, std::int64_t start, std::int64_t duration);
  /// It is kept once, and outlasts a reset.
  void add_note(const std::string& note);

  void set_mode(ZoneMode mode);
  void reset(const ProfilerOptions* options);
  Profile snapshot();

  Result<void> start_sampling(std::int64_t interval);
  void stop_sampling();
  bool is_sampling();
  std::uint64_t ticks();

  void set_timeline_capacity(std::size_t capacity);
  Result<void> write_timeline(const std::filesystem::path& file);
  Result<void> set_budget(Budgets::Rule rule);
  Result<void> start_markers(const std::filesystem::path& file);
  void stop_markers();

  /// Lets due timelines be written. False if the profiler stays locked, as when exit() interrupted a report.
  bool settle_for_exit();
  void lock_for_fork();
  void unlock_after_fork();
  /// Called with the locks held. `survivors` are the lanes of the thread that forked.
  void in_forked_child(const std::vector<Lane*>& survivors);

 private:
  void tick();
  void update_lanes();
  /// Of the process since the last reset. The caller holds `mutex_`.
  std::optional<std::int64_t> cpu_time() const;

  const std::uint64_t id_;
  std::atomic<ZoneMode>& mode_;

  std::mutex mutex_;
  Surroundings surroundings_;
  ProfilerOptions options_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  Archive archive_;
  std::int64_t began_at_ = steady_nanoseconds();
  std::optional<std::int64_t> cpu_time_before_ = os::process_cpu_time();
  std::int64_t last_tick_at_ = 0;
  profiles::Sampling sampling_;
  bool interval_changed_ = false;
  std::vector<std::string> notes_;
  bool had_timeline_ = false;
  /// They stay open, because a zone ends on the output that it began on.
  std::map<std::filesystem::path, std::unique_ptr<os::MarkerOutput>> marker_outputs_;
  std::unique_ptr<Budgets> budgets_;

  std::mutex sampler_mutex_;
  std::unique_ptr<os::Worker> sampler_;
};

}  // namespace zonetrace::zones
