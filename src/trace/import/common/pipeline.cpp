#include "trace/import/common/pipeline.hpp"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace zonetrace::trace {
namespace {

// The worker that committed last goes on doing so between its own pieces, because what the commits build
// is in its cache. Another takes over only when it has nothing else to do.
class Pipeline {
 public:
  Pipeline(const PipelineStages& stages, std::size_t workers)
      : stages_(stages), workers_(workers), prepared_(pipeline_slots(workers)) {}

  void run() {
    work(0);
    for (std::thread& thread : threads_) thread.join();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void work(std::size_t worker) {
    try {
      while (const auto slot = claim(worker)) {
        stages_.prepare(worker, *slot);
        std::unique_lock lock(state_);
        prepared_[*slot] = true;
        if (worker == committer_ || claimed_ - committed_ == prepared_.size())
          commit_what_is_ready(worker, lock);
      }
      std::unique_lock lock(state_);
      commit_what_is_ready(worker, lock);
    } catch (...) {
      const std::lock_guard lock(state_);
      if (!failure_) failure_ = std::current_exception();
      slot_freed_.notify_all();
    }
    // Once claims have ended, no more threads start, and run() can join them.
    const std::lock_guard turn(claiming_);
    claims_ended_ = true;
  }

  std::optional<std::size_t> claim(std::size_t worker) {
    const std::lock_guard turn(claiming_);
    if (claims_ended_) return std::nullopt;
    {
      std::unique_lock lock(state_);
      slot_freed_.wait(lock, [this] { return failure_ || claimed_ - committed_ < prepared_.size(); });
      if (failure_) return std::nullopt;
    }
    claims_ended_ = true;
    if (!stages_.claim(worker)) return std::nullopt;
    claims_ended_ = false;
    if (claimed_ > 0 && threads_.size() + 1 < workers_) start_thread();
    const std::lock_guard lock(state_);
    return claimed_++ % prepared_.size();
  }

  void start_thread() {
    try {
      threads_.emplace_back(&Pipeline::work, this, threads_.size() + 1);
    } catch (const std::system_error&) {
      workers_ = threads_.size() + 1;
    }
  }

  void commit_what_is_ready(std::size_t worker, std::unique_lock<std::mutex>& lock) {
    if (std::exchange(committing_, true)) return;
    for (std::size_t next = 0; !failure_ && prepared_[next = committed_ % prepared_.size()];) {
      committer_ = worker;
      lock.unlock();
      stages_.commit(next);
      lock.lock();
      prepared_[next] = false;
      ++committed_;
      slot_freed_.notify_all();
    }
    committing_ = false;
  }

  const PipelineStages& stages_;

  std::mutex claiming_;
  std::size_t workers_;
  std::vector<std::thread> threads_;
  std::size_t claimed_ = 0;
  bool claims_ended_ = false;

  std::mutex state_;
  std::condition_variable slot_freed_;
  std::vector<bool> prepared_;
  std::size_t committed_ = 0;
  bool committing_ = false;
  std::size_t committer_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

void run_pipeline(const PipelineStages& stages, std::size_t workers) { Pipeline(stages, workers).run(); }

}  // namespace zonetrace::trace
