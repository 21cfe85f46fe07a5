#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <map>
#include <mutex>
#include <thread>

#include "table/combine.hpp"
#include "trace/batch/cores.hpp"
#include "trace/batch/stream_each.hpp"
#include "trace/model/failure.hpp"
#include "trace/sql/database.hpp"
#include "trace/trace_access.hpp"

namespace zonetrace {
namespace batching {
namespace {

/// Threads that answer the files, and hand the answers over in the order of the files.
class Crew {
 public:
  /// Gives the last piece of a file's answer, and any earlier ones to hand_over().
  using Answer = std::function<BatchAnswer(Crew&, std::size_t file)>;

  Crew(std::size_t files, std::size_t threads, Answer answer)
      : files_(files), most_ahead_(4 * threads), answer_(std::move(answer)) {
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
      dismissed_ = true;
    }
    changed_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  bool dismissed() const { return dismissed_; }

  /// Waits while too many of this file's pieces are unread.
  void hand_over(std::size_t file, AnswerPiece piece) {
    constexpr std::size_t most_pieces = 8;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return dismissed_ || ready_[file].size() < most_pieces; });
    if (!dismissed_) ready_[file].push_back(std::move(piece));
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
    const auto is_over = [this] { return dismissed_ || started_ == files_; };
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
  std::atomic<bool> dismissed_ = false;
  /// Bounds the answers that wait behind a slow file or a slow reader.
  std::size_t most_ahead_;
  std::map<std::size_t, std::deque<AnswerPiece>> ready_;
  std::exception_ptr failure_;
  Answer answer_;
  std::vector<std::thread> threads_;
};

struct Question {
  std::string_view sql;
  BatchOptions options;
  std::uint64_t limit = UINT64_MAX;
  bool in_pieces = false;
};

BatchAnswer answer_file(const Question& question, const std::string& path, Crew& crew, std::size_t file) {
  const BatchOptions& options = question.options;
  LoadOptions load = options.load;
  load.cancelled = [&] { return crew.dismissed() || (options.load.cancelled && options.load.cancelled()); };
  const Result<Trace> loaded = Trace::load(path, load);
  if (!loaded) return {path, loaded.error()};

  std::vector<std::string> warnings = loaded->warnings();
  trace::Streaming streaming{.limit = question.limit, .cancelled = [&] { return crew.dismissed(); }};
  if (question.in_pieces) {
    streaming.take = [&](const Table& rows) {
      crew.hand_over(file,
                     {{path, table::labelled(rows, "trace", path), std::exchange(warnings, {})}, false});
    };
  }
  const auto ask = [&] {
    trace::Database database(trace::model_of(*loaded), options.filter);
    return table::labelled(database.last_query(question.sql, {options.parameters}, streaming), "trace", path);
  };
  Result<Table> rest = trace::without_throwing<Table>(ask, path + ": ");
  return {path, std::move(rest), std::move(warnings)};
}

Result<void> ask_each(const std::vector<std::string>& paths, Question question,
                      const std::function<Result<void>(AnswerPiece)>& take) {
  BatchOptions& options = question.options;
  Result<void> rehearsed = trace::Database::rehearse(question.sql, {options.parameters}, options.filter);
  if (!rehearsed || paths.empty()) return rehearsed;

  constexpr std::size_t most_threads = 256;
  const std::size_t cores = std::clamp<std::size_t>(
      options.load.threads != 0 ? options.load.threads : trace::usable_cores(), 1, most_threads);
  options.load.threads = trace::threads_for_each(cores, paths.size());
  options.load.progress = nullptr;

  return trace::without_throwing<void>([&]() -> Result<void> {
    Crew crew(paths.size(), std::min(cores, paths.size()),
              [&](Crew& own, std::size_t file) { return answer_file(question, paths[file], own, file); });
    std::uint64_t rows_left = question.limit;
    while (std::optional<AnswerPiece> piece = crew.next()) {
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
                         const BatchOptions& options, std::uint64_t limit,
                         const std::function<Result<void>(AnswerPiece)>& take) {
  return ask_each(paths, {.sql = sql, .options = options, .limit = limit, .in_pieces = true}, take);
}

}  // namespace batching

Result<void> query_each(const std::vector<std::string>& paths, std::string_view sql,
                        const BatchOptions& options, const std::function<Result<void>(BatchAnswer)>& take) {
  return batching::ask_each(paths, {sql, options},
                            [&](batching::AnswerPiece piece) { return take(std::move(piece.answer)); });
}

}  // namespace zonetrace
