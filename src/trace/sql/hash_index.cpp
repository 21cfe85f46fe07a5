#include "trace/sql/hash_index.hpp"

#include <bit>
#include <numeric>

#include "trace/model/flat_map.hpp"

namespace zonetrace::trace {
namespace {

std::uint64_t add_to_hash(std::uint64_t hash, const Cell& cell) {
  if (const auto* integer = std::get_if<std::int64_t>(&cell))
    return mix(hash, static_cast<std::uint64_t>(*integer));
  if (const auto* real = std::get_if<double>(&cell)) return mix(hash, std::bit_cast<std::uint64_t>(*real));
  return mix(hash, hash_bytes(std::get<std::string_view>(cell)));
}

}  // namespace

HashIndex::HashIndex(const Table& table, std::span<const std::size_t> columns)
    : mask_(std::bit_ceil(table.row_count() / 2 + 64) - 1) {
  // A counting sort by bucket. NULL equals nothing, so its rows are left out.
  bucket_starts_.resize(mask_ + 3);
  std::vector<std::uint32_t> buckets(table.row_count(), none);
  std::string scratch;
  for (std::size_t row = 0; row < table.row_count(); ++row) {
    std::uint64_t hash = 0;
    std::size_t hashed = 0;
    for (; hashed < columns.size(); ++hashed) {
      const Cell cell = table.cell(row, columns[hashed], scratch);
      if (std::holds_alternative<std::monostate>(cell)) break;
      hash = add_to_hash(hash, cell);
    }
    if (hashed < columns.size()) continue;
    buckets[row] = static_cast<std::uint32_t>(hash & mask_);
    ++bucket_starts_[buckets[row] + 2];
  }
  std::partial_sum(bucket_starts_.begin(), bucket_starts_.end(), bucket_starts_.begin());
  rows_.resize(bucket_starts_.back());
  for (std::uint32_t row = 0; row < buckets.size(); ++row) {
    if (buckets[row] != none) rows_[bucket_starts_[buckets[row] + 1]++] = row;
  }
}

std::span<const std::uint32_t> HashIndex::find(std::span<const Cell> values) const {
  const std::size_t bucket =
      std::accumulate(values.begin(), values.end(), std::uint64_t{0}, add_to_hash) & mask_;
  return std::span(rows_).subspan(bucket_starts_[bucket],
                                  bucket_starts_[bucket + 1] - bucket_starts_[bucket]);
}

}  // namespace zonetrace::trace
