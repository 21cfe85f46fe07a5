#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "trace/model/model.hpp"

namespace zonetrace::trace::exporting {

struct MergeSource {
  const Model& model;
  std::string name;
  /// What the user says is to be added to its times.
  std::optional<std::int64_t> offset;
};

struct Alignment {
  /// What to add to its times; empty if nothing says.
  std::optional<std::int64_t> shift;
  /// How that is known, such as "by the real-time clock, to within 1.00 ms"; or why it is not, and what to
  /// do.
  std::string words;
};

/// Puts each source on the clock of `base`, whose own shift is 0. One source may tie another to it.
std::vector<Alignment> align(std::span<const MergeSource> sources, std::size_t base);

}  // namespace zonetrace::trace::exporting
