#include "trace/analysis/hot_spots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "runtime/profile/explain.hpp"
#include "runtime/text/quantities.hpp"

namespace zonetrace::trace {
namespace hot_spot_rows {
namespace {

using profiles::CallTree;
using profiles::Measures;

Cell cell_of(std::optional<std::int64_t> number) { return number ? Cell(*number) : Cell(); }
Cell cell_of(std::optional<std::uint64_t> count) {
  return count ? Cell(static_cast<std::int64_t>(*count)) : Cell();
}
Cell cell_of(std::optional<std::chrono::nanoseconds> time) {
  return time ? Cell(std::int64_t{time->count()}) : Cell();
}

/// A table with a row for each id of the tree. Cells are worked out when they are read: paths are long.
class Columns {
 public:
  explicit Columns(std::shared_ptr<const WeighedTree> tree)
      : tree_(std::move(tree)), table_(tree_->paths.path_count() + 1) {}

  template <class Read>
  void add(const Column& column, Read read) {
    table_.add_column(column, [tree = tree_, read](std::size_t row, std::string& scratch) -> Cell {
      return read(*tree, static_cast<CallTree::Id>(row), scratch);
    });
  }

  /// NULL throughout if the profile has no such thing, which is not the same as 0.
  void add_measure(const Column& column, Metric needs, std::int64_t Measures::*number) {
    add(column, [number, known = has_metric(tree_->paths, needs)](auto& tree, auto id, auto&) {
      return known ? Cell(tree.paths[id].measures.*number) : Cell();
    });
  }

  template <class T>
  void add_cause(const Column& column, T Causes::*member) {
    add(column, [member](auto& tree, auto id, auto&) {
      const auto& usage = tree.paths[id].measures.usage;
      return usage ? cell_of(std::optional(usage->causes().*member)) : Cell();
    });
  }

  const CallTree& paths() const { return tree_->paths; }
  const Table& table() const { return table_; }

 private:
  std::shared_ptr<const WeighedTree> tree_;
  Table table_;
};

void add_names(Columns& columns, bool for_people) {
  columns.add({"name"}, [for_people](auto& tree, auto id, std::string& scratch) -> std::string_view {
    const CallTree::Node& node = tree.paths[id];
    if (!for_people) return node.name;
    scratch.assign(2 * std::size_t{node.level - 1}, ' ');
    return scratch.append(node.measures.estimated ? "~" : "").append(node.name);
  });
  columns.add({"path"}, [](auto& tree, auto id, std::string& scratch) {
    return std::string_view(scratch = tree.paths.path(id));
  });
  columns.add({"depth"}, [](auto& tree, auto id, auto&) { return std::int64_t{tree.paths[id].level} - 1; });
}

/// NULL where lost calls leave it unknown.
void add_times(Columns& columns, const char* name, bool for_drawing, std::int64_t Measures::*time,
               bool Measures::*is_unknown) {
  columns.add({name, Unit::duration},
              [=, timed = has_metric(columns.paths(), Metric::time)](auto& tree, auto id, auto&) {
                const Measures& measures = tree.paths[id].measures;
                return timed && (for_drawing || !(measures.*is_unknown)) ? Cell(measures.*time) : Cell();
              });
}

void add_shares(Columns& columns, const char* name, bool for_drawing,
                std::vector<std::int64_t> WeighedTree::*weights, bool Measures::*is_unknown) {
  columns.add({name, Unit::percent}, [=](auto& tree, auto id, auto&) {
    const bool known = for_drawing || tree.metric != Metric::time || !(tree.paths[id].measures.*is_unknown);
    return known ? Cell(tree.share_of((tree.*weights)[id])) : Cell();
  });
}

void add_losses(Columns& columns) {
  columns.add_measure({"lost_calls"}, Metric::calls, &Measures::lost_calls);
  columns.add({"least_total", Unit::duration}, [](auto& tree, auto id, auto&) {
    const Measures& measures = tree.paths[id].measures;
    return measures.total_is_unknown ? Cell(measures.total) : Cell();
  });
}

void add_amounts(Columns& columns, bool for_drawing) {
  columns.add_measure({"calls"}, Metric::calls, &Measures::calls);
  columns.add_measure({"open_calls"}, Metric::calls, &Measures::open_calls);
  add_times(columns, "total", for_drawing, &Measures::total, &Measures::total_is_unknown);
  add_times(columns, "self", for_drawing, &Measures::self, &Measures::self_is_unknown);
  columns.add_measure({"samples"}, Metric::samples, &Measures::samples);
  add_shares(columns, "total_share", for_drawing, &WeighedTree::total, &Measures::total_is_unknown);
  add_shares(columns, "self_share", for_drawing, &WeighedTree::self, &Measures::self_is_unknown);
  columns.add({"estimated"},
              [](auto& tree, auto id, auto&) { return std::int64_t{tree.paths[id].measures.estimated}; });
  columns.add({"min", Unit::duration},
              [](auto& tree, auto id, auto&) { return cell_of(tree.paths[id].measures.spread.min()); });
  for (const int percent : {50, 90, 99}) {
    columns.add({fmt::format("p{}", percent), Unit::duration}, [percent](auto& tree, auto id, auto&) {
      return cell_of(tree.paths[id].measures.spread.percentile(percent));
    });
  }
  columns.add({"max", Unit::duration},
              [](auto& tree, auto id, auto&) { return cell_of(tree.paths[id].measures.spread.max()); });
}

void add_causes(Columns& columns) {
  columns.add_cause({"on_cpu", Unit::duration}, &Causes::on_cpu);
  columns.add_cause({"off_cpu", Unit::duration}, &Causes::off_cpu);
  columns.add_cause({"waiting_for_cpu", Unit::duration}, &Causes::waiting_for_cpu);
  columns.add_cause({"asleep", Unit::duration}, &Causes::asleep);
  columns.add_cause({"voluntary_switches"}, &Causes::voluntary_switches);
  columns.add_cause({"involuntary_switches"}, &Causes::involuntary_switches);
  columns.add_cause({"minor_faults"}, &Causes::minor_faults);
  columns.add_cause({"major_faults"}, &Causes::major_faults);
  columns.add_cause({"migrations"}, &Causes::migrations);
  columns.add({"detail"}, [](auto& tree, auto id, std::string& scratch) {
    const auto& usage = tree.paths[id].measures.usage;
    return usage ? Cell(scratch = profiles::shares_text(usage->causes())) : Cell();
  });
}

/// The usual three always have their columns. Gives the names of those that the others get.
std::vector<std::string> add_counts(Columns& columns, const CallTree& paths) {
  const auto add_count = [&](const std::string& column, const std::string& counter) {
    columns.add({column}, [counter](auto& tree, auto id, auto&) {
      const profiles::Count* count = tree.paths[id].measures.find_count(counter);
      return count != nullptr ? cell_of(count->estimate()) : Cell();
    });
  };
  Measures all;
  for (const std::string column : {"cycles", "instructions", "cache_misses"}) {
    add_count(column, "cpu." + column);
    all.add_count({"cpu." + column});
  }
  columns.add({"ipc"}, [](auto& tree, auto id, auto&) {
    const std::optional<double> ipc = tree.paths[id].measures.ipc();
    return ipc ? Cell(std::round(*ipc * 1000) / 1000) : Cell();
  });
  columns.add({"counted_share", Unit::percent}, [](auto& tree, auto id, auto&) {
    const std::vector<profiles::Count>& counts = tree.paths[id].measures.counts;
    double least = 1;
    for (const profiles::Count& count : counts) least = std::min(least, count.share());
    return counts.empty() ? Cell() : Cell(100 * least);
  });

  const std::size_t usual = all.counts.size();
  for (CallTree::Id id = 1; id <= paths.path_count(); ++id) {
    for (const profiles::Count& count : paths[id].measures.counts) all.add_count(count);
  }
  std::vector<std::string> others;
  for (const profiles::Count& count : std::span(all.counts).subspan(usual)) {
    // Every counter's name has a dot, and no other column's does.
    if (count.name.find('.') != std::string::npos) add_count(others.emplace_back(count.name), count.name);
  }
  return others;
}

std::vector<std::string> main_columns(const Table& table, HotSpotView view, std::vector<std::string> counters,
                                      bool has_losses) {
  for (std::size_t row = 0; row < table.row_count(); ++row) {
    const Value share = table.at(row, "counted_share");
    if (share.is_null() || share.real() == 100) continue;
    counters.emplace_back("counted_share");
    break;
  }
  std::vector<std::string> names = {"total", "total_share", "self", "self_share",   "calls", "samples",
                                    "p50",   "max",         "ipc",  "cache_misses", "name",  "detail"};
  names.insert(names.end() - 2, counters.begin(), counters.end());
  if (view != HotSpotView::top_down) std::rotate(names.begin(), names.begin() + 2, names.begin() + 4);
  if (has_losses) names.insert(names.begin() + 4, {"least_total", "lost_calls"});
  std::erase_if(names, [&](const std::string& name) {
    for (std::size_t row = 0; row < table.row_count(); ++row) {
      if (!table.at(row, name).is_null()) return false;
    }
    return name != "name";
  });
  return names;
}

}  // namespace
}  // namespace hot_spot_rows

HotSpots hot_spots(WeighedTree weighed, const HotSpotOptions& options) {
  using namespace hot_spot_rows;
  const bool top_down = options.view == HotSpotView::top_down;
  if (!top_down)
    weighed = invert(weighed, options.view == HotSpotView::flat ? 1 : SIZE_MAX, options.min_share);
  const auto tree = std::make_shared<const WeighedTree>(std::move(weighed));

  const std::vector<std::int64_t>& weights = top_down ? tree->total : tree->self;
  std::vector<CallTree::Id> rows =
      tree->paths.depth_first([&](auto a, auto b) { return weights[a] > weights[b]; });
  // An unknown time is not a small one, and its row needs those above it.
  std::vector<bool> may_be_large(weights.size());
  for (auto id = static_cast<CallTree::Id>(tree->paths.path_count()); id > 0 && !options.for_drawing; --id) {
    if (may_be_large[id] || tree->paths[id].measures.lost_calls > 0)
      may_be_large[id] = may_be_large[tree->paths[id].parent] = true;
  }
  const auto hidden = std::erase_if(
      rows, [&](auto id) { return !may_be_large[id] && tree->share_of(weights[id]) < options.min_share; });

  Columns columns(tree);
  add_names(columns, options.for_people);
  add_amounts(columns, options.for_drawing);
  add_causes(columns);
  std::vector<std::string> counters = add_counts(columns, tree->paths);
  add_losses(columns);
  Table table = columns.table().with_rows(std::move(rows));
  if (hidden > 0) {
    table.add_note(
        fmt::format("{} below {}% left out; --min-share 0 shows all",
                    text::format_count(static_cast<std::int64_t>(hidden), top_down ? "path" : "zone"),
                    options.min_share));
  }
  return {table,
          main_columns(table, options.view, std::move(counters), tree->paths.sum(&Measures::lost_calls) > 0)};
}

}  // namespace zonetrace::trace
