#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "zonetrace/detail/zone_calls.hpp"
#include "zonetrace/detail/zone_name.hpp"
#include "zonetrace/profile.hpp"
#include "zonetrace/result.hpp"

namespace zonetrace {

class ZoneStack;

/// What a zone costs and what it tells.
enum class ZoneMode : std::uint8_t {
  timed,    ///< Two clock reads: exact times.
  sampled,  ///< No clock read: exact counts, and times estimated while the sampler runs.
  off,
};

enum class ZoneDetail : std::uint8_t {
  time,
  why,       ///< Also the Causes. That takes system calls, so keep it for zones of 100 us or more.
  counters,  ///< Also the CPU's counters. That takes a system call at each end.
};

struct ProfilerOptions {
  /// For each thread. Zones past either cap go to a child called `_overflow`, which is not counted.
  std::size_t max_paths = 4096;
  std::size_t max_depth = 128;
  ZoneMode mode = ZoneMode::timed;
  /// They take 5 KB for each path of each thread. Minimum and maximum are always kept.
  bool percentiles = true;
  /// What ZoneDetail::counters counts: up to 8 of the CPU's counters, named as in counters.hpp.
  /// Empty is cpu.cycles, cpu.instructions and cpu.cache_misses.
  std::vector<std::string> counters;
};

/// Learns where the time lives. Every member may be called from any thread at any time; only the
/// destructor needs the other threads to be done with it.
class Profiler {
 public:
  using Options = ProfilerOptions;
  static constexpr std::size_t default_timeline_size = 16384;

  Profiler() : Profiler(Options()) {}
  explicit Profiler(const Options& options);
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;
  ~Profiler();

  /// Opens a zone within the calling thread's innermost one. The name is copied on first sight.
  void enter(std::string_view name, ZoneDetail level = ZoneDetail::time);
  /// Closes the innermost zone. With nothing open it is only counted, for explain().
  void leave();
  /// How many zones the calling thread has open.
  std::size_t depth() const;

  /// A zone that is open ends in the mode it began in.
  void set_mode(ZoneMode mode);
  ZoneMode mode() const { return mode_.load(std::memory_order_relaxed); }

  /// Starts a thread that notes each thread's innermost zone, on average once in each `interval`.
  /// If it is running already, it takes the new interval.
  Result<void> start_sampling(std::chrono::nanoseconds interval = std::chrono::milliseconds(1));
  void stop_sampling();
  bool is_sampling() const;
  /// Wake-ups of the sampler, in a zone or not.
  std::uint64_t ticks() const;

  /// All threads, living and ended, as of now. The reports below each take one.
  Profile snapshot() const;
  std::size_t path_count() const { return snapshot().path_count(); }
  std::vector<PathStats> paths() const { return snapshot().paths(); }
  std::vector<PathStats> hot_spots(std::size_t count) const { return snapshot().hot_spots(count); }
  std::string folded(Weight weight = Weight::automatic) const { return snapshot().folded(weight); }
  Result<void> write_folded_to(const std::filesystem::path& file, Weight weight = Weight::automatic) const {
    return snapshot().write_folded_to(file, weight);
  }
  std::string explain() const { return snapshot().explain(); }
  void show() const { snapshot().show(); }

  /// Forgets all that was measured. Open zones stay open and count from now; the sampler runs on.
  void reset();
  /// The same, and takes new options: this is how the default profiler gets others.
  void reset(const Options& options);

  /// Replaces the system's name for the calling thread in reports.
  void name_thread(std::string_view name);
  /// Sends the calling thread's zones to `stack`, or back to its own stack if that is null, and
  /// returns the one it had. Zones gain no time while their stack is switched out.
  ZoneStack* switch_stack(ZoneStack* stack);
  /// Adds work that was timed elsewhere, such as on a GPU, under a root named `track`.
  /// `path` nests with semicolons: "frame;shadows".
  void add_span(std::string_view track, std::string_view path, std::chrono::steady_clock::time_point start,
                std::chrono::nanoseconds duration);

  /// Keeps each thread's newest zones, at 24 bytes each.
  Result<void> start_timeline(std::size_t zones_per_thread = default_timeline_size);
  /// What was kept can still be written.
  void stop_timeline();
  /// Writes Chrome trace JSON.
  Result<void> write_timeline(const std::filesystem::path& file) const;
  /// When `zone` takes longer than `budget`, a background thread writes the timeline to `file`; the
  /// next time to "NAME-2.json", and so on. Starts the timeline if need be.
  Result<void> set_budget(std::string_view zone, std::chrono::nanoseconds budget,
                          const std::filesystem::path& file, std::size_t max_files = 10);

  /// Also sends zones to the system's trace: to `file`, or else to ATrace or ftrace's trace_marker.
  Result<void> start_markers(const std::filesystem::path& file = {});
  void stop_markers();

 private:
  friend struct zones::ProfilerImpl;
  Profiler(std::uint64_t id, const Options& options);

  std::atomic<ZoneMode> mode_;
  std::unique_ptr<zones::ProfilerImpl> impl_;
};

/// The one default profiler of the process, whichever shared library asks. It is never destroyed.
Profiler& profiler();

/// The open zones of a fiber or job, which follow it from thread to thread: see switch_stack().
/// It must outlive every Zone that was opened on it.
class ZoneStack {
 public:
  explicit ZoneStack(std::string_view name) : ZoneStack(profiler(), name) {}
  ZoneStack(Profiler& owner, std::string_view name);
  ZoneStack(const ZoneStack&) = delete;
  ZoneStack& operator=(const ZoneStack&) = delete;
  ~ZoneStack();

 private:
  friend class Profiler;
  std::uint64_t owner_id_;
  zones::ThreadState* state_;
};

/// A zone that lasts as long as this object. Its end also closes what an exception left open within it.
class [[nodiscard]] Zone {
 public:
  explicit Zone(std::string_view name) {
    if (default_is_on()) keep(zones::open_on_default(detail::ZoneName(name)));
  }
  Zone(Profiler& owner, std::string_view name, ZoneDetail level = ZoneDetail::time) {
    if (owner.mode() != ZoneMode::off) keep(zones::open_on(owner, detail::ZoneName(name), level));
  }
  /// For zonetrace's own use: the macros call these two.
  ZT_DETAIL_INLINE explicit Zone(const detail::ZoneName& name) {
    if (default_is_on()) keep(zones::open_on_default(name));
  }
  ZT_DETAIL_INLINE Zone(Profiler& owner, const detail::ZoneName& name, ZoneDetail level) {
    if (owner.mode() != ZoneMode::off) keep(zones::open_on(owner, name, level));
  }
  Zone(const Zone&) = delete;
  Zone& operator=(const Zone&) = delete;
  ZT_DETAIL_INLINE ~Zone() {
    if (parent_ != nullptr) zones::close(state_, parent_);
  }

 private:
  ZT_DETAIL_INLINE static bool default_is_on() {
    return zones::default_mode.load(std::memory_order_acquire)->load(std::memory_order_relaxed) !=
           ZoneMode::off;
  }

  ZT_DETAIL_INLINE void keep(zones::OpenZone zone) {
    state_ = zone.state;
    parent_ = zone.parent;
  }

  zones::ThreadState* state_ = nullptr;
  zones::Node* parent_ = nullptr;
};

}  // namespace zonetrace

#ifdef ZT_DISABLE

#define ZT_ZONE(name) static_cast<void>(0)
#define ZT_FUNCTION() static_cast<void>(0)
#define ZT_ZONE_WHY(name) static_cast<void>(0)
#define ZT_ZONE_COUNTERS(name) static_cast<void>(0)
#define ZT_ZONE_DYNAMIC(name) ZT_DETAIL_UNEVALUATED(name)
#define ZT_ZONE_ON(owner, name) ZT_DETAIL_UNEVALUATED(owner)

#else

/// A zone of the default profiler, from here to the end of the scope. `name` is a constant.
#define ZT_ZONE(name) ZT_DETAIL_ZONE(__COUNTER__, name)
/// The same, named after the function.
#define ZT_FUNCTION() ZT_ZONE(ZT_DETAIL_FUNCTION_NAME)
/// The same, with ZoneDetail::why.
#define ZT_ZONE_WHY(name) ZT_DETAIL_ZONE_ON(__COUNTER__, ::zonetrace::profiler(), name, why)
/// The same, with ZoneDetail::counters.
#define ZT_ZONE_COUNTERS(name) ZT_DETAIL_ZONE_ON(__COUNTER__, ::zonetrace::profiler(), name, counters)
/// The same, with a name that is made at run time.
#define ZT_ZONE_DYNAMIC(name) \
  ::zonetrace::Zone ZT_DETAIL_JOIN(zt_zone_, __COUNTER__) { ::std::string_view(name) }
/// The same, on a Profiler of your own.
#define ZT_ZONE_ON(owner, name) ZT_DETAIL_ZONE_ON(__COUNTER__, owner, name, time)

#define ZT_DETAIL_ZONE(id, name)                                                     \
  static constexpr ::zonetrace::detail::ZoneName ZT_DETAIL_JOIN(zt_name_, id){name}; \
  ::zonetrace::Zone ZT_DETAIL_JOIN(zt_zone_, id)(ZT_DETAIL_JOIN(zt_name_, id))
#define ZT_DETAIL_ZONE_ON(id, owner, name, level)                                     \
  static constexpr ::zonetrace::detail::ZoneName ZT_DETAIL_JOIN(zt_name_, id){name};  \
  ::zonetrace::Zone ZT_DETAIL_JOIN(zt_zone_, id)(owner, ZT_DETAIL_JOIN(zt_name_, id), \
                                                 ::zonetrace::ZoneDetail::level)

#endif
