#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "trace/model/string_pool.hpp"
#include "zonetrace/table.hpp"

namespace zonetrace::trace {

/// Numbers the cells of a column, from 0. Stored text is known by its address and never read, so cells with
/// one number are equal, but equal cells may have several numbers.
class DistinctCells {
 public:
  DistinctCells(const Table& table, std::size_t column) : table_(table), column_(column) {}

  std::uint32_t number_of(std::size_t row) {
    scratch_.clear();
    Cell cell = table_.cell(row, column_, scratch_);
    Identity identity{0, cell.index()};
    if (auto* text = std::get_if<std::string_view>(&cell)) {
      if (!scratch_.empty()) *text = made_text_[made_text_.intern(*text)];
      identity = {std::bit_cast<std::uintptr_t>(text->data()), cell.index() + text->size()};
    } else if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
      identity.bits = static_cast<std::uint64_t>(*integer);
    } else if (const auto* real = std::get_if<double>(&cell)) {
      identity.bits = std::bit_cast<std::uint64_t>(*real);
      // As SQLite reads it.
      if (std::isnan(*real)) cell = {};
    }
    if (const std::uint32_t known = numbers_.find(identity); known != none) return known;
    numbers_.put(identity, static_cast<std::uint32_t>(cells_.size()));
    cells_.push_back(cell);
    return static_cast<std::uint32_t>(cells_.size() - 1);
  }

  /// By their numbers.
  const std::vector<Cell>& cells() const { return cells_; }
  /// Or NULL, so far. Only such cells outlast this object.
  bool is_stored_text() const {
    const auto is_number = [](const Cell& cell) {
      return std::holds_alternative<std::int64_t>(cell) || std::holds_alternative<double>(cell);
    };
    return made_text_.size() == 0 && std::none_of(cells_.begin(), cells_.end(), is_number);
  }

 private:
  struct Identity {
    std::uint64_t bits;
    std::uint64_t type_and_size;

    bool operator==(const Identity&) const = default;
    friend std::uint64_t hash_of(const Identity& identity) {
      return mix(identity.bits, identity.type_and_size);
    }
  };

  const Table& table_;
  std::size_t column_;
  std::string scratch_;
  StringPool made_text_;
  FlatMap<Identity> numbers_;
  std::vector<Cell> cells_;
};

}  // namespace zonetrace::trace
