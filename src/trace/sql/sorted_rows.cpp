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

void sort_rows(const Table& table, std::size_t column, bool descending, std::vector<std::uint32_t>& rows) {
  if (rows.size() < 2) return;
  DistinctCells distinct(table, column);
  std::vector<std::uint32_t> numbers(rows.size());
  std::transform(rows.begin(), rows.end(), numbers.begin(),
                 [&](std::uint32_t row) { return distinct.number_of(row); });
  const std::vector<std::uint32_t> ranks = ranks_of(distinct.cells(), descending);

  std::vector<std::uint32_t> starts(ranks.size() + 1);
  for (const std::uint32_t number : numbers) ++starts[ranks[number] + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint32_t> sorted(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) sorted[starts[ranks[numbers[i]]]++] = rows[i];
  rows = std::move(sorted);
}

}  // namespace zonetrace::trace
