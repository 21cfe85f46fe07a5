#include "trace/sql/row_collector.hpp"

#include <chrono>
#include <exception>

#include "trace/model/failure.hpp"
#include "trace/sql/cells.hpp"
#include "trace/sql/result_columns.hpp"

namespace zonetrace::trace {
namespace {

class RowCollector {
 public:
  RowCollector(sqlite3_stmt* statement, const Payloads& payloads, const Streaming& streaming)
      : statement_(statement),
        columns_(result_columns(statement)),
        payloads_(payloads),
        streaming_(streaming),
        rows_(columns_) {
    constexpr int steps_between_calls = 20'000;
    const auto stops = [](void* self) { return static_cast<RowCollector*>(self)->keep_going() ? 0 : 1; };
    sqlite3_progress_handler(sqlite3_db_handle(statement_), steps_between_calls, stops, this);
  }

  RowCollector(const RowCollector&) = delete;
  RowCollector& operator=(const RowCollector&) = delete;
  ~RowCollector() { sqlite3_progress_handler(sqlite3_db_handle(statement_), 0, nullptr, nullptr); }

  int run() {
    constexpr std::size_t most_rows = 8192;
    constexpr std::size_t most_bytes = 4 << 20;
    // A statement that changes something runs to its end, whatever the limit.
    const bool may_stop = !columns_.empty() && sqlite3_stmt_readonly(statement_) != 0;
    for (std::uint64_t count = 0; !may_stop || count < streaming_.limit; ++count) {
      const int status = sqlite3_step(statement_);
      if (thrown_) std::rethrow_exception(thrown_);
      if (status != SQLITE_ROW) return status;
      if (count < streaming_.limit) add_row();
      if (streaming_.take && (held_rows_ == most_rows || held_bytes_ >= most_bytes))
        streaming_.take(take_rest());
    }
    return SQLITE_DONE;
  }

  Table take_rest() {
    if (const auto read = payloads_.status(); !read) throw Failure(read.error().message);
    held_rows_ = held_bytes_ = 0;
    return std::exchange(rows_, TableBuilder(columns_)).finish();
  }

 private:
  void add_row() {
    if (held_rows_++ == 0) held_since_ = std::chrono::steady_clock::now();
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      const Cell cell = cell_of(sqlite3_column_value(statement_, static_cast<int>(column)));
      if (const auto* text = std::get_if<std::string_view>(&cell)) held_bytes_ += text->size();
      rows_.add_cell(cell);
    }
  }

  /// Called while SQLite looks for the next row, which may take for ever. False stops it.
  bool keep_going() noexcept try {
    constexpr std::chrono::seconds longest_wait(1);
    if (streaming_.take && held_rows_ > 0 && std::chrono::steady_clock::now() - held_since_ > longest_wait)
      streaming_.take(take_rest());
    return !streaming_.cancelled || !streaming_.cancelled();
  } catch (...) {
    thrown_ = std::current_exception();
    return false;
  }

  sqlite3_stmt* statement_;
  std::vector<Column> columns_;
  const Payloads& payloads_;
  const Streaming& streaming_;
  TableBuilder rows_;
  std::size_t held_rows_ = 0;
  std::size_t held_bytes_ = 0;
  std::chrono::steady_clock::time_point held_since_;
  /// It waits here while SQLite is on the stack.
  std::exception_ptr thrown_;
};

}  // namespace

std::pair<int, Table> collect_rows(sqlite3_stmt* statement, const Payloads& payloads,
                                   const Streaming& streaming) {
  RowCollector rows(statement, payloads, streaming);
  const int status = rows.run();
  return {status, status == SQLITE_DONE ? rows.take_rest() : Table()};
}

}  // namespace zonetrace::trace
