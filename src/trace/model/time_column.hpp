#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "trace/model/column_array.hpp"

namespace zonetrace::trace {

using Timestamp = std::int64_t;

/// Times in four bytes each, counted from the first of their block. A block that spans more than that can
/// hold, 4.3 seconds, has its times in full as well.
class TimeColumn {
 public:
  using value_type = Timestamp;

  void push_back(Timestamp ts) {
    if (offset_of(ts) >= reach_ || size() % block_rows == 0) [[unlikely]] {
      prepare_block(ts);
    }
    offsets_.push_back(static_cast<std::uint32_t>(offset_of(ts)));
  }

  /// Adds `get(row)` for each of `rows`, whose times ascend.
  template <class Row, class Get>
  void append(std::span<const Row> rows, Get get) {
    while (!rows.empty()) {
      push_back(get(rows.front()));
      rows = rows.subspan(1);
      const auto in_block = rows.first(std::min(rows.size(), (0 - size()) % block_rows));
      if (in_block.empty() || offset_of(get(in_block.back())) >= reach_) continue;
      offsets_.append(in_block,
                      [&](const Row& row) { return static_cast<std::uint32_t>(offset_of(get(row))); });
      rows = rows.subspan(in_block.size());
    }
  }

  std::size_t size() const { return offsets_.size(); }
  bool empty() const { return offsets_.empty(); }
  Timestamp operator[](std::size_t row) const {
    const Timestamp start = starts_[row / block_rows];
    if (start < 0) [[unlikely]] {
      return in_full_[static_cast<std::size_t>(~start) + row % block_rows];
    }
    return start + offsets_[row];
  }
  /// How many rows start at or before that time, in a column that ascends.
  std::size_t started_by(Timestamp ts) const {
    const auto row_of = [this](const std::uint32_t& offset) { return &offset - offsets_.begin(); };
    const auto has_started = [&](std::size_t row) { return (*this)[row] <= ts; };
    return std::ranges::partition_point(offsets_, has_started, row_of) - offsets_.begin();
  }
  /// Whether every time is a whole number of ticks of this length.
  bool is_in_steps_of(std::int64_t tick) const {
    for (std::size_t row = 0; row < size(); ++row) {
      if ((*this)[row] % tick != 0) return false;
    }
    return true;
  }

 private:
  static constexpr std::size_t block_rows = 256;

  std::uint64_t offset_of(Timestamp ts) const { return static_cast<std::uint64_t>(ts) - last_start_; }
  void prepare_block(Timestamp ts);

  ColumnArray<std::uint32_t> offsets_;
  /// For each block its first time or, inverted, its first row in `in_full_`.
  std::vector<Timestamp> starts_;
  ColumnArray<Timestamp> in_full_;
  std::uint64_t last_start_ = 0;
  /// Offsets below this fit the last block; 0 once that is kept in full.
  std::uint64_t reach_ = 0;
};

}  // namespace zonetrace::trace
