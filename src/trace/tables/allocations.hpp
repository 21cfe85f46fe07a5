#pragma once

#include <algorithm>

#include "trace/tables/tables.hpp"

namespace zonetrace::trace {

/// A row of the table `allocation`.
struct Allocation {
  Timestamp ts;
  Upid upid;
  StackId stack;
  StringId heap;
  /// False for a heap that tells of no frees. They are then 0.
  bool knows_frees;
  std::int64_t bytes, freed_bytes, count, freed_count;
};

/// Reads those rows.
class Allocations {
 public:
  explicit Allocations(const Model& model) : model_(model) {}

  std::size_t size() const { return table_.row_count(model_); }

  Allocation operator[](std::size_t row) const {
    const auto number = [&](const ColumnSchema* column) { return column->number(model_, row); };
    const auto id = [&](const ColumnSchema* column) { return static_cast<std::uint32_t>(number(column)); };
    const auto amount = [&](const ColumnSchema* column) { return std::max<std::int64_t>(number(column), 0); };
    return {number(ts_),
            id(upid_),
            id(stack_),
            id(heap_),
            number(freed_bytes_) >= 0,
            amount(bytes_),
            amount(freed_bytes_),
            amount(count_),
            amount(freed_count_)};
  }

 private:
  const Model& model_;
  const TableSchema& table_ = *find_model_table("allocation");
  const ColumnSchema* ts_ = table_.find("ts");
  const ColumnSchema* upid_ = table_.find("upid");
  const ColumnSchema* stack_ = table_.find("stack_id");
  const ColumnSchema* heap_ = table_.find("heap");
  const ColumnSchema* bytes_ = table_.find("bytes");
  const ColumnSchema* freed_bytes_ = table_.find("freed_bytes");
  const ColumnSchema* count_ = table_.find("count");
  const ColumnSchema* freed_count_ = table_.find("freed_count");
};

}  // namespace zonetrace::trace
