#pragma once

#include <vector>

#include "trace/analysis/rows_by_key.hpp"

namespace zonetrace::trace {

/// The finished thread slices that are instances of one thing: they have one base name, and one process or,
/// where that is unknown, one thread.
class Families {
 public:
  explicit Families(const Model& model);

  /// `none` if it has fewer than three instances to be compared with.
  std::uint32_t family_of(RowId slice) const;
  std::size_t size() const { return count_; }
  /// In the order of their durations.
  std::vector<RowId> instances(std::uint32_t family) const;

 private:
  std::uint64_t key_of(RowId slice) const;
  std::uint32_t enter(RowId slice);

  const Model& model_;
  FlatMap<std::uint64_t> ids_;
  std::uint32_t count_ = 0;
  RowsByKey instances_;
};

}  // namespace zonetrace::trace
