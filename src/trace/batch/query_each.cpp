#include <algorithm>
#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>
#include <thread>

#include "table/combine.hpp"
#include "trace/batch/cores.hpp"
#include "trace/model/failure.hpp"
#include "trace/sql/database.hpp"
#include "zonetrace/batch.hpp"

namespace zonetrace {
namespace batching {
namespace {

/// Threads that answer the files, and hand the answers over in the order of the files.
class Crew {
 public:
  Crew(std::size_t files, std::size_t threads, std::function<BatchAnswer(std::size_t)> answer)
      : end_(files), most_ahead_(4 * threads), answer_(std::move(answer)) {
    try {
      while (threads_.size() < threads) threads_.emplace_back([this] { work(); });
    } catch (const std::exception& error) {
      // Fewer threads will do.
      if (threads_.empty()) throw trace::Failure(std::string("cannot start a thread: ") + error.what());
    }
  }
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  ~Crew() {
    {
      const std::lock_guard lock(mutex_);
      end_ = 0;
    }
    changed_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  BatchAnswer next() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return failure_ || ready_.contains(taken_); });
    if (failure_) std::rethrow_exception(failure_);
    changed_.notify_all();
    return std::move(ready_.extract(taken_++).mapped());
  }

 private:
  void work() try {
    std::unique_lock lock(mutex_);
    for (;;) {
      changed_.wait(lock, [this] { return started_ >= end_ || started_ < taken_ + most_ahead_; });
      if (started_ >= end_) return;
      const std::size_t file = started_++;
      lock.unlock();
      BatchAnswer answer = answer_(file);
      lock.lock();
      ready_.emplace(file, std::move(answer));
      changed_.notify_all();
    }
  } catch (...) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t started_ = 0, taken_ = 0, end_;
  /// Bounds the answers that wait behind a slow file or a slow reader.
  std::size_t most_ahead_;
  std::map<std::size_t, BatchAnswer> ready_;
  std::exception_ptr failure_;
  std::function<BatchAnswer(std::size_t)> answer_;
  std::vector<std::thread> threads_;
};

BatchAnswer answer_file(const std::string& path, std::string_view sql, const BatchOptions& options) {
  const Result<Trace> loaded = Trace::load(path, options.load);
  if (!loaded) return {path, loaded.error()};
  Result<Sql> connection = loaded->sql(options.filter);
  const Result<Table> rows = connection ? connection->query(sql, options.parameters) : connection.error();
  if (!rows) return {path, Error{path + ": " + rows.error().message, rows.error().kind}, loaded->warnings()};
  return {path, table::labelled(*rows, "trace", path), loaded->warnings()};
}

}  // namespace
}  // namespace batching

Result<void> query_each(const std::vector<std::string>& paths, std::string_view sql,
                        const BatchOptions& options, const std::function<Result<void>(BatchAnswer)>& take) {
  Result<void> outcome = trace::Database::rehearse(sql, {options.parameters}, options.filter);
  if (!outcome || paths.empty()) return outcome;

  constexpr std::size_t most_threads = 256;
  const std::size_t cores = std::clamp<std::size_t>(
      options.load.threads != 0 ? options.load.threads : trace::usable_cores(), 1, most_threads);
  const std::size_t at_once = std::min(cores, paths.size());
  BatchOptions each = options;
  each.load.threads = trace::threads_for_each(cores, paths.size());
  each.load.progress = nullptr;

  return trace::without_throwing<void>([&] {
    batching::Crew crew(paths.size(), at_once,
                        [&](std::size_t file) { return batching::answer_file(paths[file], sql, each); });
    for (std::size_t file = 0; file < paths.size() && outcome; ++file) outcome = take(crew.next());
    return outcome;
  });
}

}  // namespace zonetrace
