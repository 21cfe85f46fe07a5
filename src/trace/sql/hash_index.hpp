#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "trace/analysis/rows_by_key.hpp"
#include "trace/model/words.hpp"
#include "zonetrace/table.hpp"

namespace zonetrace::trace {

/// Finds the rows that may have given values in some columns. SQLite checks each row again, so a
/// collision costs time and nothing else. Rows stay in their own order, and so in time order.
class HashIndex {
 public:
  HashIndex(const Table& table, std::span<const std::size_t> columns)
      : mask_(std::bit_ceil(table.row_count() / 2 + 64) - 1),
        buckets_(rows_by_bucket(table, columns, mask_)) {}

  /// `values` has one for each column, and no NULL.
  Rows find(std::span<const Cell> values) const {
    std::uint64_t hash = 0;
    for (const Cell& value : values) hash = mix(hash, hash_cell(value));
    return buckets_[hash & mask_];
  }

 private:
  /// The same for texts that are equal under any of SQLite's collations. 0 for empty text.
  static std::uint64_t hash_text(std::string_view text) {
    text = text.substr(0, text.find_last_not_of(' ') + 1);
    std::uint64_t hash = 0;
    for (std::array<char, 64> folded; !text.empty();) {
      const std::string_view part = text.substr(0, folded.size());
      std::transform(part.begin(), part.end(), folded.begin(), to_lower);
      hash = mix(hash, hash_bytes({folded.data(), part.size()}));
      text.remove_prefix(part.size());
    }
    return hash;
  }

  static std::uint64_t hash_cell(const Cell& cell) {
    if (const auto* integer = std::get_if<std::int64_t>(&cell)) return static_cast<std::uint64_t>(*integer);
    if (const auto* real = std::get_if<double>(&cell)) return std::bit_cast<std::uint64_t>(*real);
    return hash_text(std::get<std::string_view>(cell));
  }

  /// NULL equals nothing, so its rows are left out.
  static RowsByKey rows_by_bucket(const Table& table, std::span<const std::size_t> columns,
                                  std::size_t mask) {
    std::string scratch;
    // Stored text repeats from row to row, and is known again by its address.
    std::array<std::pair<std::string_view, std::uint64_t>, 2048> recent{};
    const auto hash_stored = [&](std::string_view stored) {
      auto& [text, hash] = recent[hash_of(std::bit_cast<std::uintptr_t>(stored.data())) % recent.size()];
      if (text.data() != stored.data() || text.size() != stored.size()) hash = hash_text(text = stored);
      return hash;
    };
    const auto bucket_of = [&](std::size_t row) {
      std::uint64_t hash = 0;
      for (const std::size_t column : columns) {
        scratch.clear();
        const Cell cell = table.cell(row, column, scratch);
        if (std::holds_alternative<std::monostate>(cell)) return none;
        const auto* text = scratch.empty() ? std::get_if<std::string_view>(&cell) : nullptr;
        hash = mix(hash, text != nullptr ? hash_stored(*text) : hash_cell(cell));
      }
      return static_cast<std::uint32_t>(hash & mask);
    };
    std::vector<std::uint32_t> buckets(table.row_count());
    for (std::size_t row = 0; row < buckets.size(); ++row) buckets[row] = bucket_of(row);
    return {buckets.size(), mask + 1, [&](RowId row) { return buckets[row]; }};
  }

  std::size_t mask_;
  RowsByKey buckets_;
};

}  // namespace zonetrace::trace
