#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "trace/analysis/hot_spots.hpp"
#include "trace/export/view/contents.hpp"
#include "trace/export/view/json.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::page {
namespace {

using profiles::CallTree;

/// About as many rows as a browser sorts and draws without a pause.
constexpr double most_rows = 200'000;

/// The share below which rows are left out, so that a tree of `rows` rows and this depth keeps to the limit.
double least_share(double rows, std::uint32_t depth) {
  return rows <= most_rows ? 0 : 100 * depth / most_rows;
}

/// Its rows keep their places, so more columns can be added by row number.
Table picked(const Table& source, std::initializer_list<std::string_view> names) {
  Table table(source.row_count());
  for (const std::string_view name : names) {
    const std::size_t index = source.find_column(name).value();
    table.add_column(source.columns()[index], [source, index](std::size_t row, std::string& scratch) {
      return source.cell(row, index, scratch);
    });
  }
  return table;
}

/// As in `hotspots`, which has no total of samples or calls.
std::string column_of(std::string_view total_or_self, Metric metric) {
  if (metric == Metric::time) return std::string(total_or_self);
  if (total_or_self == "self" && unit_of(metric) == Unit::none) return std::string(name_of(metric));
  std::string name = fmt::format("{}_{}", total_or_self, flag_of(metric));
  std::ranges::replace(name, '-', '_');
  return name;
}

Table hot_spot_table(const WeighedTree& tree, ZoneView view, double min_share) {
  const Table all = hot_spots(tree, {view, min_share}).table;
  Table table = picked(all, {"name",
                             "depth",
                             "total",
                             "total_share",
                             "self",
                             "self_share",
                             "samples",
                             "calls",
                             "p50",
                             "p99",
                             "max",
                             "cycles",
                             "ipc",
                             "detail",
                             "estimated",
                             "total_cpu",
                             "self_cpu",
                             "total_bytes",
                             "self_bytes",
                             "total_live_bytes",
                             "self_live_bytes",
                             "allocations"});
  if (unit_of(tree.metric) == Unit::none) {
    table.add_column({column_of("total", tree.metric)}, [all, whole = static_cast<double>(tree.whole())](
                                                            std::size_t row, std::string&) {
      return Cell(std::int64_t{std::llround(all.at(row, "total_share").real() * whole / 100)});
    });
  }
  if (!all.notes().empty())
    table.add_note(fmt::format("Rows below {:.2g}% are left out; 'zonetrace hotspots --min-share 0' has all.",
                               min_share));
  return table;
}

/// The zones of a diff, put back into a tree.
struct ChangeTree {
  CallTree paths;
  /// For each path, its row of the diff.
  std::vector<RowId> rows{none};
  std::vector<RowId> other_rows;
};

ChangeTree tree_of(const Table& changes) {
  ChangeTree tree;
  for (RowId row = 0; row < changes.row_count(); ++row) {
    if (row == 0 || changes.at(row, "kind") != Value("zone")) {
      tree.other_rows.push_back(row);
      continue;
    }
    const std::string path = changes.at(row, "path").text();
    const auto levels = std::count(path.begin(), path.end(), ';') + 1;
    std::string_view rest = path;
    CallTree::Id id = CallTree::root;
    for (std::ptrdiff_t level = 0; level < levels; ++level) id = tree.paths.child(id, take_until(rest, ';'));
    tree.rows.resize(tree.paths.path_count() + 1, none);
    tree.rows[id] = row;
  }
  if (std::count(tree.rows.begin(), tree.rows.end(), none) > 1)
    throw Failure("a page needs all the rows of a diff", ErrorKind::bad_argument);
  return tree;
}

Table changes_top_down(const Table& changes, const ChangeTree& tree) {
  std::vector<std::uint32_t> rows;
  std::vector<std::int64_t> depths;
  for (const CallTree::Id id : tree.paths.depth_first()) {
    rows.push_back(tree.rows[id]);
    depths.push_back(tree.paths[id].level - 1);
  }
  Table table = picked(changes.with_rows(rows),
                       {"name", "status", "old_total", "new_total", "total_change", "old_self", "new_self",
                        "self_change", "growth", "old_calls", "new_calls", "noise", "stands_out"});
  table.add_column({"depth"}, [depths](std::size_t row, std::string&) { return Cell(depths[row]); });
  return table;
}

/// Each zone's self weight on both sides, and below it the callers that it came through.
Table changes_bottom_up(const Table& changes, const ChangeTree& tree) {
  const Unit unit = changes.columns()[changes.find_column("old_self").value()].unit;
  // Counts per call of a zone are fractions, and a weighed tree holds integers.
  const double scale = changes.at(0, "old_total").is_real() ? 1e6 : 1;
  const auto levels =
      static_cast<std::size_t>(std::max(most_rows / static_cast<double>(tree.rows.size()), 1.0));
  std::array<WeighedTree, 2> sides;
  for (std::size_t side = 0; side < 2; ++side) {
    const std::vector<std::int64_t> zeros(tree.rows.size());
    WeighedTree weighed{tree.paths, Metric::time, zeros, zeros};
    for (CallTree::Id id = 1; id < tree.rows.size(); ++id) {
      const Value self = changes.at(tree.rows[id], side == 0 ? "old_self" : "new_self");
      weighed.self[id] = self.is_null() ? 0 : std::llround(std::min(self.real() * scale, 9e18));
    }
    // With no row left out, both sides number their paths alike.
    sides[side] = invert(weighed, levels, 0);
  }
  TableBuilder rows({{"name"},
                     {"depth"},
                     {"old_self", unit},
                     {"new_self", unit},
                     {"self_change", unit},
                     {"growth", Unit::percent}});
  for (const CallTree::Id id : sides[0].paths.depth_first()) {
    const double before = static_cast<double>(sides[0].self[id]) / scale;
    const double after = static_cast<double>(sides[1].self[id]) / scale;
    rows.add_row({sides[0].paths[id].name, sides[0].paths[id].level - 1, before, after, after - before,
                  before > 0 ? Value(100 * (after - before) / before) : Value()});
  }
  return std::move(rows).finish();
}

}  // namespace

bool add_hot_spots(Page& page, const LoadedProfile& profile, std::optional<Metric> metric) {
  CallTree paths = profile.data.merged();
  if (paths.path_count() == 0) return false;
  const Result<Metric> chosen = choose_metric(paths, metric);
  if (!chosen) throw Failure(chosen.error().message, chosen.error().kind);
  std::uint32_t depth = 0;
  double callers = 0;
  for (CallTree::Id id = 1; id <= paths.path_count(); ++id) {
    depth = std::max(depth, paths[id].level);
    callers += paths[id].level;
  }
  const auto rows = static_cast<double>(paths.path_count());
  const WeighedTree tree = weigh(std::move(paths), *chosen);
  page.add_json(
      "paths.json",
      json_object(
          {{"weight", json_of_text(column_of("total", *chosen))},
           {"self_weight", json_of_text(column_of("self", *chosen))},
           {"notes", json_of_texts(profile.notes)},
           {"warnings", json_of_texts(profile.warnings)},
           {"top_down", json_of_table(hot_spot_table(tree, ZoneView::top_down, least_share(rows, depth)))},
           {"bottom_up",
            json_of_table(hot_spot_table(tree, ZoneView::bottom_up, least_share(callers, depth)))}}));
  return true;
}

void add_changes(Page& page, const Comparison& comparison) {
  const Table& changes = comparison.table;
  if (changes.empty() || !changes.find_column("old_self"))
    throw Failure("this table is no diff", ErrorKind::bad_argument);
  const ChangeTree tree = tree_of(changes);
  std::vector<std::string> warnings = comparison.failures;
  warnings.insert(warnings.end(), comparison.warnings.begin(), comparison.warnings.end());
  for (const SetAside& run : comparison.set_aside)
    warnings.push_back(fmt::format("set aside {}: {}", run.name, run.reason));
  page.add_json("paths.json", json_object({{"weight", json_of_text("new_total")},
                                           {"self_weight", json_of_text("new_self")},
                                           {"notes", json_of_texts(changes.notes())},
                                           {"warnings", json_of_texts(warnings)},
                                           {"totals", json_of_table(changes.with_rows(tree.other_rows))},
                                           {"top_down", json_of_table(changes_top_down(changes, tree))},
                                           {"bottom_up", json_of_table(changes_bottom_up(changes, tree))}}));
}

}  // namespace zonetrace::trace::page
