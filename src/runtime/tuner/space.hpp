#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "zonetrace/tuner.hpp"

namespace zonetrace::tuning {

enum class Kind { choice, fit, budget };
constexpr std::array<std::string_view, 3> kind_names = {"choice", "fit", "budget"};

constexpr std::size_t option_limit = 256;
constexpr std::size_t value_limit = 4096;

/// An option's index, or one number for a place in each range.
using Point = std::size_t;
using Places = std::array<int, detail::max_constants>;
/// Each with its reason.
using Failures = std::map<Point, std::string>;

/// All that a tuner may pick: `options` for a choice, else every combination of the `ranges`.
struct Space {
  Kind kind = Kind::choice;
  std::vector<std::string> options;
  std::vector<Range> ranges;

  /// Empty if the space makes sense, which the rest needs.
  std::string problem() const;

  std::size_t size() const;
  Point start() const;
  int rank() const { return static_cast<int>(ranges.size()); }
  int length(std::size_t range) const { return static_cast<int>(ranges[range].values.size()); }
  Places places_of(Point point) const;
  Point point_at(const Places& places) const;

  std::string label(Point point) const;
  /// Takes a label; a constant's "name=" may be left out.
  Result<Point> find(std::string_view text) const;
  /// Whether a label means the same in both. Options and ranges are known by name, and not by place.
  bool has_labels_of(const Space& other) const;
  /// "insertion, radix, merge" or "tile (7 values, 8 to 512)".
  std::string describe() const;
};

}  // namespace zonetrace::tuning
