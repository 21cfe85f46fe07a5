#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/profiler/node.hpp"
#include "runtime/profiler/system.hpp"

namespace zonetrace::zones {

/// "out/run.json" and "-2" give "out/run-2.json".
std::filesystem::path with_suffix(const std::filesystem::path& file, const std::string& suffix);

/// Has the timeline written when a zone takes too long. A thread of its own does the writing, or the
/// next frame would be late too.
class Budgets {
 public:
  using Writer = std::function<Result<void>(const std::filesystem::path&)>;

  struct Rule {
    std::string zone;
    std::int64_t nanoseconds = 0;
    std::filesystem::path file;
    std::size_t max_files = 0;
  };

  explicit Budgets(Writer write_timeline) : write_timeline_(std::move(write_timeline)) {}
  ~Budgets();

  /// Replaces any earlier rule for that zone. `limit` is the budget in ticks.
  Result<void> set(Rule rule, Ticks limit);
  /// For the thread whose zone just ended. It takes a lock only to wake the writer.
  void check(std::uint64_t key, Ticks duration);
  /// Waits a short while for files that are due.
  void flush() const;
  void reset_counts();
  void add_notes(std::vector<std::string>& notes);
  /// The writer does not live on in the child of a fork, which only counts overruns until set() is called.
  void after_fork();

  std::mutex mutex;

 private:
  struct Budget {
    std::uint64_t key = 0;
    Budget* older = nullptr;
    Shared<Ticks> limit;
    std::atomic<std::int64_t> overruns = 0;
    std::atomic<bool> wants_files = true;
    std::atomic<bool> file_is_due = false;
    // Under the mutex.
    Rule rule;
    std::size_t files = 0;
    std::string failure;
  };

  void write_due_files();

  Writer write_timeline_;
  Published<Budget*> newest_;
  Published<os::Worker*> writer_;
  std::atomic<bool> writing_ = false;
};

}  // namespace zonetrace::zones
