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
#include <thread>
#include <utility>
#include <vector>

#include "runtime/files/open_file.hpp"
#include "runtime/profiler/node.hpp"
#include "runtime/profiler/system.hpp"
#include "runtime/text/quantities.hpp"
#include "zonetrace/detail/zone_name.hpp"

namespace zonetrace::zones {

/// "out/run.json" and "-2" give "out/run-2.json".
inline std::filesystem::path with_suffix(const std::filesystem::path& file, const std::string& suffix) {
  std::filesystem::path name = file.stem();
  name += suffix;
  name += file.extension();
  return file.parent_path() / name;
}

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

  ~Budgets() {
    delete writer_.get();
    for (Budget* budget = newest_.get(); budget != nullptr;) delete std::exchange(budget, budget->older);
  }

  /// Replaces any earlier rule for that zone. `limit` is the budget in ticks.
  Result<void> set(Rule rule, Ticks limit, const Writer& write_timeline) {
    const std::lock_guard lock(mutex);
    if (writer_.get() == nullptr) {
      auto writer = os::start_worker("zt-timeline", [this, write_timeline](os::Worker& worker) {
        while (worker.sleep_until_woken()) write_due_files(write_timeline);
        write_due_files(write_timeline);
      });
      if (!writer) return writer.error();
      writer_.set(writer->release());
    }
    const std::uint64_t key = detail::zone_key(rule.zone);
    Budget* budget = newest_.get();
    while (budget != nullptr && budget->key != key) budget = budget->older;
    const bool is_new = budget == nullptr;
    if (is_new) budget = new Budget{key, newest_.get()};
    if (rule.file != budget->rule.file) budget->files = 0;
    budget->limit.set(limit);
    budget->wants_files = budget->files < rule.max_files;
    budget->rule = std::move(rule);
    budget->failure.clear();
    if (is_new) newest_.set(budget);
    return {};
  }

  /// For the thread whose zone just ended. It takes a lock only to wake the writer.
  void check(std::uint64_t key, Ticks duration) {
    for (Budget* budget = newest_.acquire(); budget != nullptr; budget = budget->older) {
      if (budget->key != key || duration <= budget->limit.get()) continue;
      ++budget->overruns;
      os::Worker* writer = writer_.acquire();
      if (writer != nullptr && budget->wants_files && !budget->file_is_due.exchange(true)) writer->wake();
    }
  }

  /// Waits a short while for files that are due.
  void flush() const {
    const auto is_busy = [&] {
      for (const Budget* budget = newest_.acquire(); budget != nullptr; budget = budget->older) {
        if (budget->file_is_due) return true;
      }
      return writing_.load();
    };
    for (int waits = 0; waits < 500 && writer_.get() != nullptr && is_busy(); ++waits) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }

  void reset_counts() {
    for (Budget* budget = newest_.acquire(); budget != nullptr; budget = budget->older) budget->overruns = 0;
  }

  void add_notes(std::vector<std::string>& notes) {
    const std::lock_guard lock(mutex);
    for (const Budget* budget = newest_.get(); budget != nullptr; budget = budget->older) {
      if (budget->overruns == 0) continue;
      std::string note = budget->rule.zone + " passed its budget of " +
                         text::format_duration(budget->rule.nanoseconds) + " " +
                         text::format_count(budget->overruns, "time");
      if (budget->files > 0) note += "; see " + files::utf8_name(budget->rule.file);
      if (budget->files > 1) note += " and " + std::to_string(budget->files - 1) + " more beside it";
      if (!budget->failure.empty()) note += "; " + budget->failure;
      notes.push_back(note + ".");
    }
  }

  /// The writer does not live on in the child of a fork, which only counts overruns until set() is called.
  void after_fork() {
    writer_.set(nullptr);
    writing_ = false;
    for (Budget* budget = newest_.get(); budget != nullptr; budget = budget->older)
      budget->file_is_due = false;
  }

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

  void write_due_files(const Writer& write_timeline) {
    writing_ = true;
    for (Budget* budget = newest_.acquire(); budget != nullptr; budget = budget->older) {
      if (!budget->file_is_due.exchange(false) || !budget->wants_files) continue;
      std::unique_lock lock(mutex);
      const std::filesystem::path file =
          with_suffix(budget->rule.file, budget->files == 0 ? "" : "-" + std::to_string(budget->files + 1));
      lock.unlock();
      const Result<void> written = write_timeline(file);
      lock.lock();
      if (written) ++budget->files;
      if (!written) budget->failure = written.error().message;
      budget->wants_files = written && budget->files < budget->rule.max_files;
    }
    writing_ = false;
  }

  Published<Budget*> newest_;
  Published<os::Worker*> writer_;
  std::atomic<bool> writing_ = false;
};

}  // namespace zonetrace::zones
