#include <algorithm>
#include <array>

#include "runtime/profile/explain.hpp"
#include "runtime/text/escape.hpp"
#include "runtime/text/quantities.hpp"

namespace zonetrace::profiles {
namespace {

constexpr std::size_t most_rows = 200;

/// The name comes last, so that it needs no width.
using TreeRow = std::array<std::string, 9>;

TreeRow tree_row(const CallTree::Node& node, std::int64_t all_time, bool sampled) {
  const Measures& own = node.measures;
  const std::string mark = own.estimated ? "~" : "";
  const auto maybe = [](std::optional<std::int64_t> time) {
    return time ? text::format_duration(*time) : "";
  };
  return {mark + text::format_duration(own.total),
          mark + text::format_duration(own.self),
          percent_text(own.self, all_time),
          text::format_count(own.calls),
          sampled ? text::format_count(own.samples) : "",
          maybe(own.spread.percentile(50)),
          maybe(own.spread.percentile(99)),
          maybe(own.spread.max()),
          std::string(2 * std::size_t{node.level - 1}, ' ') + text::printable(node.name)};
}

/// The paths with the largest totals. A parent is never smaller than its child, so they form a tree.
std::vector<bool> largest_paths(const CallTree& tree) {
  std::vector<CallTree::Id> ids = tree.depth_first();
  std::stable_sort(ids.begin(), ids.end(),
                   [&](auto a, auto b) { return tree[a].measures.total > tree[b].measures.total; });
  std::vector<bool> shown(tree.path_count() + 1);
  for (std::size_t i = 0; i < std::min(ids.size(), most_rows); ++i) shown[ids[i]] = true;
  return shown;
}

}  // namespace

std::string tree_text(const CallTree& tree) {
  const std::int64_t all_time = tree.sum(&Measures::self);
  const bool sampled = tree.sum(&Measures::samples) > 0;
  const std::vector<bool> shown = largest_paths(tree);
  std::vector<TreeRow> rows;
  for (const CallTree::Id id :
       tree.depth_first([&](auto a, auto b) { return tree[a].measures.total > tree[b].measures.total; })) {
    if (shown[id]) rows.push_back(tree_row(tree[id], all_time, sampled));
  }

  const TreeRow header = {"TOTAL", "SELF", "SHARE", "CALLS", "SAMPLES", "MEDIAN", "P99", "MAX", "ZONE"};
  std::array<std::size_t, header.size() - 1> widths = {};
  for (const TreeRow& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i) {
      if (!row[i].empty()) widths[i] = std::max({widths[i], row[i].size(), header[i].size()});
    }
  }
  rows.insert(rows.begin(), header);
  std::string out;
  for (const TreeRow& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i) {
      if (widths[i] > 0) out.append(widths[i] - row[i].size(), ' ').append(row[i]).append("  ");
    }
    out.append(row.back()).append("\n");
  }
  if (tree.path_count() > most_rows) {
    out += "... and " +
           text::format_count(static_cast<std::int64_t>(tree.path_count() - most_rows), "smaller path") +
           "\n";
  }
  return out;
}

}  // namespace zonetrace::profiles
