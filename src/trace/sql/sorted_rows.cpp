#include "trace/sql/sorted_rows.hpp"

#include <algorithm>
#include <numeric>

#include "trace/sql/distinct_cells.hpp"

namespace zonetrace::trace {
namespace {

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
