#include "trace/sql/sorted_rows.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "trace/model/string_pool.hpp"

namespace zonetrace::trace {
namespace {

struct CellIdentity {
  std::uint64_t bits;
  std::uint64_t type_and_size;

  bool operator==(const CellIdentity&) const = default;
  friend std::uint64_t hash_of(const CellIdentity& cell) { return mix(cell.bits, cell.type_and_size); }
};

/// Stored text is known by its address and never read, so equal cells may have several identities.
CellIdentity identity_of(const Cell& cell) {
  if (const auto* text = std::get_if<std::string_view>(&cell))
    return {std::bit_cast<std::uintptr_t>(text->data()), cell.index() + text->size()};
  if (const auto* integer = std::get_if<std::int64_t>(&cell))
    return {static_cast<std::uint64_t>(*integer), cell.index()};
  const auto* real = std::get_if<double>(&cell);
  return {real != nullptr ? std::bit_cast<std::uint64_t>(*real) : 0, cell.index()};
}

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
  std::vector<Cell> distinct;
  // For each row, the place of its cell in `distinct`.
  std::vector<std::uint32_t> numbers;
  numbers.reserve(rows.end - rows.at);
  FlatMap<CellIdentity> known;
  StringPool made_text;
  std::string scratch;
  for (RowRange left = rows; !left.empty(); left.pop_front(), scratch.clear()) {
    Cell cell = table.cell(left.front(), column, scratch);
    if (auto* text = std::get_if<std::string_view>(&cell); text != nullptr && !scratch.empty())
      *text = made_text[made_text.intern(*text)];
    std::uint32_t number = known.find(identity_of(cell));
    if (number == none) {
      known.put(identity_of(cell), number = static_cast<std::uint32_t>(distinct.size()));
      // SQLite reads NaN as NULL.
      const auto* real = std::get_if<double>(&cell);
      distinct.push_back(real != nullptr && std::isnan(*real) ? Cell() : cell);
    }
    numbers.push_back(number);
  }
  const std::vector<std::uint32_t> ranks = ranks_of(distinct, descending);

  // Each moves on from where its rank's rows start to where they end.
  std::vector<std::uint32_t> places(ranks.size() + 1);
  for (const std::uint32_t number : numbers) ++places[ranks[number] + 1];
  std::partial_sum(places.begin(), places.end(), places.begin());
  SortedRows sorted{std::vector<std::uint32_t>(numbers.size())};
  for (const std::uint32_t number : numbers) {
    sorted.rows[places[ranks[number]]++] = static_cast<std::uint32_t>(rows.front());
    rows.pop_front();
  }
  // Runs are of stored text and NULL. Text that was made here is gone after this call.
  const auto is_number = [](const Cell& cell) {
    return std::holds_alternative<std::int64_t>(cell) || std::holds_alternative<double>(cell);
  };
  if (made_text.size() != 0 || std::ranges::any_of(distinct, is_number)) return sorted;
  sorted.runs.resize(ranks.size());
  for (std::size_t number = 0; number < ranks.size(); ++number)
    sorted.runs[ranks[number]] = {places[ranks[number]], distinct[number]};
  return sorted;
}

}  // namespace zonetrace::trace
