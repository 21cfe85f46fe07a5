#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/profile/data.hpp"
#include "zonetrace/result.hpp"

// What the profiler needs of the operating system: see platform/*/profiler_*.cpp.
namespace zonetrace::zones::os {

std::int64_t process_id();
std::int64_t thread_id();
/// Empty if the calling thread has none.
std::string thread_name();
/// A name of at most 15 bytes, where the system has names.
void name_this_thread(const char* name);

/// The calling thread's counts since it began. `calls` is left empty.
profiles::Usage thread_usage();

/// How long a thread of this process has waited for a CPU as of steady_now(), where the system tells.
std::optional<profiles::CpuWait> cpu_wait(std::int64_t thread_id);
/// Nanoseconds that all its threads have run, on the same systems.
std::optional<std::int64_t> process_cpu_time();

/// Whether the system itself relies on the CPU's counter to agree between CPUs.
bool trusts_cycle_counter();

/// Empty if the variable is not set, or the process runs with rights that its user lacks.
std::filesystem::path path_from_environment(const char* variable);

/// Puts errno and its like back, so that a zone's end cannot hide why the call before it failed.
class KeepLastError {
 public:
  KeepLastError();
  KeepLastError(const KeepLastError&) = delete;
  KeepLastError& operator=(const KeepLastError&) = delete;
  ~KeepLastError();

 private:
  int errno_;
  [[maybe_unused]] unsigned long system_error_ = 0;
};

/// One pointer for each thread, the same in every module. A module can make one such slot.
using ThreadSlot = std::uintptr_t;
/// `at_thread_end` gets each ending thread's value, unless that is null. Empty if the system has no room.
std::optional<ThreadSlot> make_thread_slot(void (*at_thread_end)(void*));
void* thread_value(ThreadSlot slot);
void set_thread_value(ThreadSlot slot, void* value);

void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)());

/// What some module of this process has published with this `layout`, or null.
void* find_published(std::uint32_t layout);
void publish(std::uint32_t layout, void* state);
/// From now on this module stays in memory even if it is closed.
void keep_module_loaded();

/// A background thread. Its destructor asks it to stop, and waits until it has.
class Worker {
 public:
  virtual ~Worker() = default;

  /// These two are for the thread itself, and return false at once when it is to stop.
  virtual bool sleep_until(std::int64_t steady_time) = 0;
  virtual bool sleep_until_woken() = 0;
  virtual void wake() = 0;
};

Result<std::unique_ptr<Worker>> start_worker(const char* name, std::function<void(Worker&)> body);

/// The way into the system's own trace.
class MarkerOutput {
 public:
  /// An empty path is the system's usual way.
  static Result<std::unique_ptr<MarkerOutput>> open(const std::filesystem::path& file);
  ~MarkerOutput();

  /// False if nobody is recording. end() must then be left out.
  bool begin(const std::string& name) const;
  void end() const;

 private:
  explicit MarkerOutput(int descriptor) : descriptor_(descriptor) {}
  /// Negative for ATrace.
  int descriptor_;
};

}  // namespace zonetrace::zones::os
