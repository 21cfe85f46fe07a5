#include "trace/sql/sorted_rows.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "trace/model/string_pool.hpp"

namespace zonetrace::trace {
namespace {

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

bool comes_before(const Cell& a, const Cell& b) {
  const auto* integer = std::get_if<std::int64_t>(a.index() < b.index() ? &a : &b);
  const auto* real = std::get_if<double>(a.index() < b.index() ? &b : &a);
  if (integer == nullptr || real == nullptr) return a < b;
  const auto exact = static_cast<long double>(*integer);
  return a.index() < b.index() ? exact < *real : *real < exact;
}

/// For each cell, how many different values come before it.
std::vector<std::uint32_t> ranks_of(const std::vector<Cell>& cells, bool descending) {
  const auto before = [&](std::uint32_t a, std::uint32_t b) {
    return descending ? comes_before(cells[b], cells[a]) : comes_before(cells[a], cells[b]);
  };
  std::vector<std::uint32_t> order(cells.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), before);
  std::vector<std::uint32_t> ranks(cells.size());
  for (std::size_t i = 1; i < order.size(); ++i)
    ranks[order[i]] = ranks[order[i - 1]] + (before(order[i - 1], order[i]) ? 1 : 0);
  return ranks;
}

}  // namespace

SortedRows sort_rows(const Table& table, RowRange rows, std::size_t column, bool descending) {
  DistinctCells distinct(table, column);
  std::vector<std::uint32_t> numbers;
  numbers.reserve(rows.end - rows.at);
  for (RowRange left = rows; !left.empty(); left.pop_front())
    numbers.push_back(distinct.number_of(left.front()));
  const std::vector<std::uint32_t> ranks = ranks_of(distinct.cells(), descending);

  // Each moves on from where its rank's rows start to where they end.
  std::vector<std::uint32_t> places(ranks.size() + 1);
  for (const std::uint32_t number : numbers) ++places[ranks[number] + 1];
  std::partial_sum(places.begin(), places.end(), places.begin());
  SortedRows sorted{std::vector<std::uint32_t>(numbers.size())};
  for (const std::uint32_t number : numbers) {
    sorted.rows[places[ranks[number]]++] = static_cast<std::uint32_t>(rows.front());
    rows.pop_front();
  }
  if (!distinct.is_stored_text()) return sorted;
  sorted.runs.resize(ranks.size());
  for (std::size_t number = 0; number < ranks.size(); ++number)
    sorted.runs[ranks[number]] = {places[ranks[number]], distinct.cells()[number]};
  return sorted;
}

}  // namespace zonetrace::trace
