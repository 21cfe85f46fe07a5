#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <map>
#include <mutex>
#include <thread>

#include "table/thread_count.hpp"
#include "trace/batch/stream_each.hpp"
#include "trace/import/load.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/trace_access.hpp"
#include "trace/sql/database.hpp"
#include "zonetrace/combine.hpp"

namespace zonetrace {
namespace batching {
namespace {

/// Threads that answer the files, and hand the answers over in the order of the files.
class ThreadPool {
 public:
  /// Gives the last piece of a file's answer, and any earlier ones to hand_over().
  using Answer = std::function<BatchAnswer(ThreadPool&, std::size_t file)>;

  ThreadPool(std::size_t files, std::size_t threads, Answer answer)
      : files_(files), most_ahead_(4 * threads), answer_(std::move(answer)) {
    try {
      while (threads_.size() < threads) threads_.emplace_back([this] { work(); });
    } catch (const std::exception& error) {
      // Fewer threads will do.
      if (threads_.empty()) throw trace::Failure(std::string("cannot start a thread: ") + error.what());
    }
  }

  ~ThreadPool() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    changed_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  bool stopping() const { return stopping_; }

  /// Waits while too many of this file's pieces are unread.
  void hand_over(std::size_t file, AnswerPiece piece) {
    constexpr std::size_t most_pieces = 8;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return stopping_ || ready_[file].size() < most_pieces; });
    if (!stopping_) ready_[file].push_back(std::move(piece));
    changed_.notify_all();
  }

  /// Nothing after the last file.
  std::optional<AnswerPiece> next() {
    std::unique_lock lock(mutex_);
    if (taken_ == files_) return std::nullopt;
    std::deque<AnswerPiece>& pieces = ready_[taken_];
    changed_.wait(lock, [&] { return failure_ || !pieces.empty(); });
    if (failure_) std::rethrow_exception(failure_);
    AnswerPiece piece = std::move(pieces.front());
    pieces.pop_front();
    if (piece.is_last) ready_.erase(taken_++);
    changed_.notify_all();
    return piece;
  }

 private:
  std::optional<std::size_t> claim_file() {
    std::unique_lock lock(mutex_);
    const auto is_over = [this] { return stopping_ || started_ == files_; };
    changed_.wait(lock, [&] { return is_over() || started_ < taken_ + most_ahead_; });
    return is_over() ? std::nullopt : std::optional(started_++);
  }

  void work() try {
    while (const auto file = claim_file()) hand_over(*file, {answer_(*this, *file)});
  } catch (...) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t started_ = 0, taken_ = 0, files_;
  std::atomic<bool> stopping_ = false;
  /// Bounds the answers that wait behind a slow file or a slow reader.
  std::size_t most_ahead_;
  std::map<std::size_t, std::deque<AnswerPiece>> ready_;
  std::exception_ptr failure_;
  Answer answer_;
  std::vector<std::thread> threads_;
};

/// Gives the rows of one trace that it has not passed to `streaming`.
using Ask =
    std::function<Result<Table>(const Trace&, const std::string& path, const trace::Streaming& streaming)>;

Result<void> run_batch(const std::vector<std::string>& paths, const Ask& ask, const LoadOptions& options,
                       std::uint64_t limit, const std::function<Result<void>(AnswerPiece)>& take) {
  if (paths.empty()) return {};
  const std::size_t cores = table::thread_count(options.threads);

  const auto answer = [&](ThreadPool& pool, std::size_t file) -> BatchAnswer {
    const std::string& path = paths[file];
    LoadOptions load = options;
    // Files share nothing, so a load gets several threads only where cores would idle.
    load.threads =
        static_cast<unsigned>(std::clamp<std::size_t>(cores / paths.size(), 1, trace::most_useful_workers));
    load.progress = nullptr;
    load.cancelled = [&] { return pool.stopping() || (options.cancelled && options.cancelled()); };
    const Result<Trace> loaded = Trace::load(path, load);
    if (!loaded) return {path, loaded.error()};

    std::vector<std::string> warnings = loaded->warnings();
    const auto hand_over = [&](const Table& rows) {
      pool.hand_over(file, {{path, rows, std::exchange(warnings, {})}, false});
    };
    Result<Table> rest = trace::without_throwing<Table>([&] {
      return ask(*loaded, path, {limit, hand_over, [&] { return pool.stopping(); }});
    });
    if (!rest) rest = Error{path + ": " + rest.error().message, rest.error().kind};
    return {path, std::move(rest), std::move(warnings)};
  };

  return trace::without_throwing<void>([&]() -> Result<void> {
    ThreadPool pool(paths.size(), std::min(cores, paths.size()), answer);
    std::uint64_t rows_left = limit;
    while (std::optional<AnswerPiece> piece = pool.next()) {
      Result<Table>& rows = piece->answer.rows;
      if (rows) {
        rows = rows->head(rows_left);
        rows_left -= rows->row_count();
      }
      const bool has_enough = rows && rows_left == 0;
      if (auto taken = take(std::move(*piece)); !taken || has_enough) return taken;
    }
    return {};
  });
}

}  // namespace

Result<void> stream_each(const std::vector<std::string>& paths, std::string_view sql,
                         const BatchOptions& options, std::optional<std::uint64_t> limit,
                         const std::function<Result<void>(AnswerPiece)>& take) {
  const trace::Parameters parameters = options.named_parameters ? trace::by_name(*options.named_parameters)
                                                                : trace::Parameters{options.parameters};
  if (auto rehearsed = trace::Database::rehearse(sql, parameters, options.filter); !rehearsed)
    return rehearsed;
  const auto query = [&](const Trace& loaded, const std::string&, trace::Streaming streaming) {
    if (!limit) streaming.take = nullptr;
    return trace::Database(trace::model_of(loaded), options.filter).last_query(sql, parameters, streaming);
  };
  return run_batch(paths, query, options.load, limit.value_or(UINT64_MAX), [&](AnswerPiece piece) {
    if (Result<Table>& rows = piece.answer.rows) rows = labelled(*rows, "trace", piece.answer.path);
    return take(std::move(piece));
  });
}

}  // namespace batching

Result<void> query_each(const std::vector<std::string>& paths, std::string_view sql,
                        const BatchOptions& options, const std::function<Result<void>(BatchAnswer)>& take) {
  return batching::stream_each(paths, sql, options, std::nullopt,
                               [&](batching::AnswerPiece piece) { return take(std::move(piece.answer)); });
}

Result<void> ask_each(const std::vector<std::string>& paths, const BatchQuestion& question,
                      const LoadOptions& load, const std::function<Result<void>(BatchAnswer)>& take) {
  const auto own_rows = [&](const Trace& loaded, const std::string& path, const trace::Streaming&) {
    const Result<Table> rows = question(loaded, path);
    Result<Table> copy = rows ? stacked({&*rows, 1}) : rows;
    for (std::size_t i = 0; copy && i < rows->notes().size(); ++i) copy->add_note(rows->notes()[i]);
    return copy;
  };
  return batching::run_batch(paths, own_rows, load, UINT64_MAX,
                             [&](batching::AnswerPiece piece) { return take(std::move(piece.answer)); });
}

}  // namespace zonetrace
