#include "trace/analysis/hot_spots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "runtime/profile/explain.hpp"
#include "runtime/text/quantities.hpp"

namespace zonetrace::trace {
namespace {

using profiles::CallTree;
using profiles::Measures;

Cell measure_cell(double number) { return number; }
Cell measure_cell(std::integral auto number) { return static_cast<std::int64_t>(number); }
Cell measure_cell(std::chrono::nanoseconds time) { return std::int64_t{time.count()}; }

/// A table with a row for each id of the tree. Cells are worked out when they are read: paths are long.
struct PathColumns {
  std::shared_ptr<const WeighedTree> tree;
  Table table{tree->paths.path_count() + 1};

  template <class Read>
  void add(const Column& column, Read read) {
    table.add_column(column, [kept = tree, read](std::size_t row, std::string& scratch) -> Cell {
      return read(*kept, static_cast<CallTree::Id>(row), scratch);
    });
  }

  /// `read` gives a number, or an optional one, from a path's Measures. Its type is the column's.
  template <class Read>
  void add_number(std::string name, Unit unit, Read read) {
    using Number = decltype(std::optional(read(Measures())));
    const bool is_real = std::is_same_v<Number, std::optional<double>>;
    add({std::move(name), unit, is_real ? ColumnType::real : ColumnType::integer},
        [read](auto& weighed, auto id, auto&) {
          const Number number = read(weighed.paths[id].measures);
          return number ? measure_cell(*number) : Cell();
        });
  }

  /// NULL throughout if the profile has no such thing, which is not the same as 0. NULL too where lost calls
  /// leave it unknown.
  void add_measure(std::string name, Metric needs, std::int64_t Measures::*number,
                   bool Measures::*is_unknown = nullptr) {
    add_number(
        std::move(name), unit_of(needs), [=, known = has_metric(tree->paths, needs)](const Measures& zone) {
          return known && !(is_unknown && zone.*is_unknown) ? std::optional(zone.*number) : std::nullopt;
        });
  }

  void add_share(std::string name, std::vector<std::int64_t> WeighedTree::*weights,
                 bool Measures::*is_unknown) {
    add({std::move(name), Unit::percent, ColumnType::real}, [=](auto& weighed, auto id, auto&) {
      const bool unknown =
          is_unknown && weighed.metric == Metric::time && weighed.paths[id].measures.*is_unknown;
      return unknown ? Cell() : Cell(weighed.share_of((weighed.*weights)[id]));
    });
  }

  template <class T>
  void add_cause(std::string name, Unit unit, T Causes::*member) {
    add_number(std::move(name), unit, [member](const Measures& zone) {
      return zone.usage ? std::optional(zone.usage->causes().*member) : std::nullopt;
    });
  }
};

void add_names(PathColumns& columns, bool for_people) {
  columns.add({"name", {}, ColumnType::text},
              [for_people](auto& tree, auto id, std::string& scratch) -> std::string_view {
                const CallTree::Node& node = tree.paths[id];
                if (!for_people) return node.name;
                scratch.assign(2 * std::size_t{node.level - 1}, ' ');
                return scratch.append(node.measures.estimated ? "~" : "").append(node.name);
              });
  columns.add({"path", {}, ColumnType::text}, [](auto& tree, auto id, std::string& scratch) {
    return std::string_view(scratch = tree.paths.path(id));
  });
  columns.add({"depth", {}, ColumnType::integer},
              [](auto& tree, auto id, auto&) { return std::int64_t{tree.paths[id].level} - 1; });
}

void add_amounts(PathColumns& columns, bool for_drawing) {
  const auto total_is_unknown = for_drawing ? nullptr : &Measures::total_is_unknown;
  const auto self_is_unknown = for_drawing ? nullptr : &Measures::self_is_unknown;
  columns.add_measure("calls", Metric::calls, &Measures::calls);
  columns.add_measure("open_calls", Metric::calls, &Measures::open_calls);
  columns.add_measure("total", Metric::time, &Measures::total, total_is_unknown);
  columns.add_measure("self", Metric::time, &Measures::self, self_is_unknown);
  columns.add_measure("samples", Metric::samples, &Measures::samples);
  columns.add_share("total_share", &WeighedTree::total, total_is_unknown);
  columns.add_share("self_share", &WeighedTree::self, self_is_unknown);
  columns.add_number("estimated", {}, [](const Measures& zone) { return zone.estimated; });
  columns.add_number("min", Unit::duration, [](const Measures& zone) { return zone.spread.min(); });
  for (const int percent : {50, 90, 99}) {
    columns.add_number(fmt::format("p{}", percent), Unit::duration,
                       [percent](const Measures& zone) { return zone.spread.percentile(percent); });
  }
  columns.add_number("max", Unit::duration, [](const Measures& zone) { return zone.spread.max(); });
}

void add_tallies(PathColumns& columns) {
  columns.add_measure("total_cpu", Metric::cpu, &Measures::total_cpu);
  columns.add_measure("self_cpu", Metric::cpu, &Measures::self_cpu);
  columns.add_measure("total_bytes", Metric::bytes, &Measures::total_bytes);
  columns.add_measure("self_bytes", Metric::bytes, &Measures::self_bytes);
  columns.add_measure("total_live_bytes", Metric::live_bytes, &Measures::total_live_bytes);
  columns.add_measure("self_live_bytes", Metric::live_bytes, &Measures::self_live_bytes);
  columns.add_number("allocations", {},
                     [known = has_metric(columns.tree->paths, Metric::bytes)](const Measures& zone) {
                       return known ? std::optional(zone.total_allocations) : std::nullopt;
                     });
}

void add_causes(PathColumns& columns) {
  columns.add_cause("on_cpu", Unit::duration, &Causes::on_cpu);
  columns.add_cause("off_cpu", Unit::duration, &Causes::off_cpu);
  columns.add_cause("waiting_for_cpu", Unit::duration, &Causes::waiting_for_cpu);
  columns.add_cause("asleep", Unit::duration, &Causes::asleep);
  columns.add_cause("voluntary_switches", {}, &Causes::voluntary_switches);
  columns.add_cause("involuntary_switches", {}, &Causes::involuntary_switches);
  columns.add_cause("minor_faults", {}, &Causes::minor_faults);
  columns.add_cause("major_faults", {}, &Causes::major_faults);
  columns.add_cause("migrations", {}, &Causes::migrations);
  columns.add({"detail", {}, ColumnType::text}, [](auto& tree, auto id, std::string& scratch) {
    const auto& usage = tree.paths[id].measures.usage;
    return usage ? Cell(scratch = profiles::shares_text(usage->causes())) : Cell();
  });
}

/// The usual three always have their columns. Gives the names of those that the others get.
std::vector<std::string> add_counts(PathColumns& columns, const CallTree& paths) {
  const auto add_count = [&](const std::string& column, const std::string& counter) {
    columns.add_number(column, {}, [counter](const Measures& zone) {
      const profiles::Count* count = zone.find_count(counter);
      return count != nullptr ? count->estimate() : std::nullopt;
    });
  };
  Measures all;
  for (const std::string column : {"cycles", "instructions", "cache_misses"}) {
    add_count(column, "cpu." + column);
    all.add_count({"cpu." + column});
  }
  columns.add_number("ipc", {}, [](const Measures& zone) {
    const std::optional<double> ipc = zone.ipc();
    return ipc ? std::round(*ipc * 1000) / 1000 : ipc;
  });
  columns.add_number("counted_share", Unit::percent, [](const Measures& zone) {
    double least = 1;
    for (const profiles::Count& count : zone.counts) least = std::min(least, count.share());
    return zone.counts.empty() ? std::nullopt : std::optional(100 * least);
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

/// The shares stand beside the weight that they are of. Then comes what best sets that weight in context.
std::vector<std::string> first_columns(Metric metric, bool top_down) {
  const std::string suffix = metric == Metric::bytes        ? "_bytes"
                             : metric == Metric::live_bytes ? "_live_bytes"
                             : metric == Metric::cpu        ? "_cpu"
                                                            : "";
  std::vector<std::string> names = {"total" + suffix, "total_share", "self" + suffix, "self_share"};
  if (!top_down) std::rotate(names.begin(), names.begin() + 2, names.end());
  const std::string beside = metric == Metric::bytes        ? "_live_bytes"
                             : metric == Metric::live_bytes ? "_bytes"
                             : metric == Metric::cpu        ? ""
                                                            : "_cpu";
  names.push_back((top_down ? "total" : "self") + beside);
  return names;
}

std::vector<std::string> main_columns(const Table& table, Metric metric, ZoneView view,
                                      std::vector<std::string> counters, bool has_losses) {
  const auto has_other_than = [&](std::string_view column, const Value& usual) {
    for (std::size_t row = 0; row < table.row_count(); ++row) {
      if (const Value cell = table.at(row, column); !cell.is_null() && cell != usual) return true;
    }
    return false;
  };
  if (has_other_than("counted_share", 100.0)) counters.emplace_back("counted_share");
  std::vector<std::string> names = first_columns(metric, view == ZoneView::top_down);
  names.insert(names.end(), {"allocations", "calls", "samples", "p50", "max", "ipc", "cache_misses"});
  names.insert(names.end(), counters.begin(), counters.end());
  names.emplace_back("name");
  // A column of CPU time says the same in less room.
  if (!has_other_than("total_cpu", {})) names.emplace_back("detail");
  if (has_losses) names.insert(names.begin() + 4, {"least_total", "lost_calls"});
  std::erase_if(names, [&](const std::string& name) { return name != "name" && !has_other_than(name, {}); });
  return names;
}

}  // namespace

HotSpots hot_spots(WeighedTree weighed, const HotSpotOptions& options) {
  const bool top_down = options.view == ZoneView::top_down;
  if (!top_down) weighed = invert(weighed, options.view == ZoneView::flat ? 1 : SIZE_MAX, options.min_share);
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

  PathColumns columns{tree};
  add_names(columns, options.for_people);
  add_amounts(columns, options.for_drawing);
  add_causes(columns);
  std::vector<std::string> counters = add_counts(columns, tree->paths);
  columns.add_measure("lost_calls", Metric::calls, &Measures::lost_calls);
  columns.add_number("least_total", Unit::duration, [](const Measures& zone) {
    return zone.total_is_unknown ? std::optional(zone.total) : std::nullopt;
  });
  add_tallies(columns);
  Table table = columns.table.with_rows(std::move(rows));
  if (hidden > 0) {
    table.add_note(
        fmt::format("{} below {}% left out; --min-share 0 shows all",
                    text::format_count(static_cast<std::int64_t>(hidden), top_down ? "path" : "zone"),
                    options.min_share));
  }
  return {table, main_columns(table, tree->metric, options.view, std::move(counters),
                              tree->paths.sum(&Measures::lost_calls) > 0)};
}

}  // namespace zonetrace::trace
