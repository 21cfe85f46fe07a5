#pragma once

#include <string>
#include <vector>

#include "trace/analysis/weighed_tree.hpp"
#include "zonetrace/table.hpp"

namespace zonetrace::trace {

struct HotSpotOptions {
  ZoneView view = ZoneView::top_down;
  /// Rows below this percentage of the whole are left out, and a note says so.
  double min_share = 0;
  /// Indents `name` by its depth, and marks it with ~ if its times are estimates.
  bool for_people = false;
  /// Where calls were lost, gives the known part of a time and not NULL: a flame graph needs a width.
  bool for_drawing = true;
};

struct HotSpots {
  Table table;
  /// Those that say something about this profile, and fit a terminal.
  std::vector<std::string> main_columns;
};

HotSpots hot_spots(WeighedTree tree, const HotSpotOptions& options);

}  // namespace zonetrace::trace
