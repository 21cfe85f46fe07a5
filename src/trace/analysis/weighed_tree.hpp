#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/profile/call_tree.hpp"
#include "zonetrace/compare.hpp"

namespace zonetrace::trace {

/// What orders paths, and what their shares are shares of.
using Metric = ZoneWeight;

/// In the order of preference, which is also that of their numbers.
inline constexpr Metric every_metric[] = {Metric::time,  Metric::samples,    Metric::calls,
                                          Metric::bytes, Metric::live_bytes, Metric::cpu};

/// As --weight spells it.
std::string_view flag_of(Metric metric);
/// In words, such as "live bytes".
std::string_view name_of(Metric metric);
Unit unit_of(Metric metric);
/// What a path weighs without what lies within it.
std::int64_t profiles::Measures::*measure_of(Metric metric);
bool has_metric(const profiles::CallTree& tree, Metric metric);
/// The one asked for; else the first that the tree has.
Result<Metric> choose_metric(const profiles::CallTree& tree, std::optional<Metric> asked);
/// "41.2 ms", "1,204 samples" or "16.6 MiB".
std::string format_weight(std::int64_t weight, Metric metric);

/// A tree with the weight of each path in one metric.
struct WeighedTree {
  using Id = profiles::CallTree::Id;

  profiles::CallTree paths;
  Metric metric = Metric::time;
  /// By id: without and with what lies within the path. The root's `total` is the whole.
  std::vector<std::int64_t> self{0}, total{0};

  std::int64_t whole() const { return total[profiles::CallTree::root]; }
  /// 0 to 100.
  double share_of(std::int64_t weight) const {
    return whole() == 0 ? 0 : 100 * static_cast<double>(weight) / static_cast<double>(whole());
  }
  /// Each path followed by its children, the largest total first.
  std::vector<Id> heaviest_first() const {
    return paths.depth_first([&](Id a, Id b) { return total[a] > total[b]; });
  }
};

WeighedTree weigh(profiles::CallTree paths, Metric metric);

/// For each path, whether one of its ancestors has the same name.
std::vector<bool> recursive_paths(const profiles::CallTree& tree);

/// The tree upside down: each zone name is a root, and below it are its callers, to `levels` deep.
/// Every row measures the root zone alone, as called through that chain. A recursive zone's total
/// counts once. Callers through which less than `min_share` of the whole is spent are left out.
WeighedTree invert(const WeighedTree& tree, std::size_t levels, double min_share);

}  // namespace zonetrace::trace
