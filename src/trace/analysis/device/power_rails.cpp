#include "trace/analysis/device/power_rails.hpp"

#include <cmath>

#include "trace/analysis/results.hpp"
#include "trace/model/device_counters.hpp"

namespace zonetrace::trace {

std::vector<RailUse> rail_use(const Selector& selector) {
  const Model& m = selector.model();
  const Interval range{selector.from(), selector.to()};
  std::vector<RailUse> rails;
  const auto is_rail = [](std::string_view name) { return rail_counters.part_in(name).has_value(); };
  for (const auto& [name, rows] : device_readings(m, is_rail)) {
    rails.push_back({rail_counters.part_in(name).value_or(name), m.counter_track(rows.front()).description,
                     readings_in(m, rows, range).size(), increase_in(m, rows, range)});
  }
  std::ranges::stable_sort(rails, std::greater(),
                           [](const RailUse& rail) { return rail.energy ? rail.energy->amount : -1; });
  return rails;
}

TableSchema power_rail_schema() {
  TableSchema t("power_rail", "a power rail that the phone meters, most energy first");
  t.add("name", as::label, "the rail");
  t.add("subsystem", as::label.or_null(), "what it feeds");
  t.add("ts", as::time.or_null(), "the start of the part of the range that its readings cover");
  t.add("dur", as::duration.or_null(), "the length of that part");
  t.add("energy_uws", as::count.or_null(),
        "the energy in that part, in microwatt-seconds, which are microjoules");
  t.add("mean_mw", {.type = ColumnType::real}, "the mean power in that part, in milliwatts");
  t.add("readings", as::count,
        "how many readings lie in the range; with few, the figures are mostly interpolated");
  return t;
}

Table power_rail_table(const Model& m, const Filter& filter) {
  Selector selector(m, filter);
  const std::vector<RailUse> rails = rail_use(selector);
  std::vector<Selector::Named> names;
  names.reserve(rails.size());
  for (const RailUse& rail : rails) names.push_back({rail.name});
  const std::vector<bool> named = selector.match_names(names, "power rail");

  TableBuilder rows(power_rail_schema().result_columns());
  bool falls_short = false;
  for (std::size_t i = 0; i < rails.size(); ++i) {
    const auto& [name, subsystem, readings, energy] = rails[i];
    if (!named[i]) continue;
    falls_short = falls_short || !energy || (filter.from && energy->span.from > selector.from()) ||
                  (filter.to && energy->span.to < selector.to());
    if (energy) {
      rows.add_row({name, text_or_null(m, subsystem), energy->span.from, energy->dur, energy->amount,
                    std::round(mean_milliwatts(*energy) * 1000) / 1000, readings});
    } else {
      rows.add_row({name, text_or_null(m, subsystem), {}, {}, {}, {}, readings});
    }
  }
  Table table = std::move(rows).finish();
  if (rails.empty())
    return with_notes(table, {"this trace has no power rails; they need the data source android.power with "
                              "collect_power_rails, and a phone that meters them"});
  if (falls_short)
    table.add_note("the readings do not cover all of the range; ts and dur say which part the energy is for");
  return with_notes(table, selector.notes(table.empty()));
}

}  // namespace zonetrace::trace
