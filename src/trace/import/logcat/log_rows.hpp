#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "trace/import/builder/time_order.hpp"
#include "trace/model/log.hpp"

namespace zonetrace::trace::logcat {

struct LogRow {
  Timestamp ts;
  PayloadRef message;
  std::uint32_t origin;
};

/// Adds rows to the log and keeps it in time order; rows with equal times keep the file's. Most logs are out
/// of order only here and there, which is mended at once, within a budget.
class SortedLog {
 public:
  explicit SortedLog(LogColumns& log) : log_(log) {}

  void add(std::span<LogRow> rows) {
    if (rows.empty()) return;
    sort_by_time(rows);
    const std::size_t before = log_.size();
    log_.ts.append(rows, [](const LogRow& row) { return row.ts; });
    log_.message.append(rows, [](const LogRow& row) { return row.message; });
    log_.origin.append(rows, [](const LogRow& row) { return row.origin; });
    if (!is_sorted_ || before == 0 || log_.ts[before - 1] <= rows.front().ts) return;
    const auto first = static_cast<std::size_t>(
        std::upper_bound(log_.ts.begin(), log_.ts.begin() + before, rows.front().ts) - log_.ts.begin());
    moved_ += before - first;
    is_sorted_ = moved_ <= 2 * log_.size();
    if (is_sorted_) sort_from(first);
  }

  void finish() {
    if (!is_sorted_) sort_from(0);
  }

 private:
  /// By merging the runs that ascend, of which there are few.
  void sort_from(std::size_t first) {
    rows_.clear();
    std::vector<std::size_t> runs;
    for (std::size_t row = first; row < log_.size(); ++row) {
      if (row == first || log_.ts[row] < log_.ts[row - 1]) runs.push_back(row - first);
      rows_.push_back({log_.ts[row], log_.message[row], log_.origin[row]});
    }
    const auto start = [&](std::size_t run) {
      return rows_.data() + (run < runs.size() ? runs[run] : rows_.size());
    };
    for (std::size_t width = 1; width < runs.size(); width *= 2) {
      for (std::size_t run = 0; run + width < runs.size(); run += 2 * width)
        std::ranges::inplace_merge(start(run), start(run + width), start(run + 2 * width), {}, &LogRow::ts);
    }
    for (std::size_t row = first; const LogRow& sorted : rows_) {
      log_.ts[row] = sorted.ts;
      log_.message[row] = sorted.message;
      log_.origin[row++] = sorted.origin;
    }
  }

  LogColumns& log_;
  std::vector<LogRow> rows_;
  std::size_t moved_ = 0;
  bool is_sorted_ = true;
};

}  // namespace zonetrace::trace::logcat
