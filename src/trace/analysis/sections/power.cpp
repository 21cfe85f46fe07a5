// Rails, the battery, suspends and heat.
#include <fmt/format.h>

#include "trace/analysis/device/heat.hpp"
#include "trace/analysis/device/power_rails.hpp"
#include "trace/analysis/sections/sections.hpp"
#include "trace/model/device_counters.hpp"

namespace zonetrace::trace {
namespace {

constexpr std::size_t most_parts_named = 5;

std::string power_in_words(double milliwatts) {
  return milliwatts >= 1000 ? fmt::format("{:.2f} W", milliwatts / 1000)
                            : fmt::format("{:.{}f} mW", milliwatts, milliwatts < 10 ? 1 : 0);
}

void add_rail_use(const Inquiry& inquiry, Section& section) {
  const std::vector<RailUse> rails = rail_use(inquiry.selector);
  if (rails.empty()) return;
  section.command = "zonetrace query FILE 'select * from power_rail'";
  double milliwatts = 0;
  std::int64_t dur = 0;
  std::int64_t metered = 0;
  std::vector<std::string> parts;
  for (const RailUse& rail : rails) {
    if (!rail.energy) continue;
    ++metered;
    milliwatts += mean_milliwatts(*rail.energy);
    dur = std::max(dur, rail.energy->dur);
    if (parts.size() == most_parts_named) continue;
    parts.push_back(
        fmt::format("{}{} {}", rail.name,
                    rail.subsystem == none ? "" : fmt::format(" ({})", inquiry.model.strings[rail.subsystem]),
                    power_in_words(mean_milliwatts(*rail.energy))));
  }
  if (parts.empty()) {
    section.sentences.emplace_back(
        "The rails' energy is unknown: that takes a reading on each side of some of the time.");
    return;
  }
  section.sentences.push_back(fmt::format("{} drew {} over {}; most, {}.",
                                          text::format_count(metered, "rail"), power_in_words(milliwatts),
                                          text::format_duration(dur), parts.front()));
  if (parts.size() > 1)
    section.sentences.push_back(
        fmt::format("Next came {}.", fmt::join(parts.begin() + 1, parts.end(), ", ")));
}

// Vendors disagree on the sign of the current and even on its unit, so only the charge tells which way it
// went.
void add_battery_use(const Inquiry& inquiry, Section& section) {
  const Model& m = inquiry.model;
  const auto is_battery = [&](const CounterTrack& track) {
    return track.upid == none && track.name != none && m.strings[track.name].starts_with("batt.");
  };
  if (std::ranges::none_of(m.counter_tracks, is_battery)) return;
  const DeviceReadings battery =
      device_readings(m, [](std::string_view name) { return name.starts_with("batt."); });
  const auto readings = [&](std::string_view name) {
    const auto found = battery.find(name);
    return found == battery.end()
               ? Rows()
               : readings_in(m, found->second, {inquiry.selector.from(), inquiry.selector.to()});
  };
  const auto value = [&](RowId row) { return static_cast<double>(m.counters.value[row]); };
  std::vector<std::string> facts;
  if (const Rows percent = readings("batt.capacity_pct"); !percent.empty())
    facts.push_back(fmt::format("was at {}%", value(percent.back())));
  if (const Rows charge = readings("batt.charge_uah");
      !charge.empty() && value(charge.back()) != value(charge.front())) {
    const double gain = value(charge.back()) - value(charge.front());
    facts.push_back(fmt::format("{} {:.1f} mAh", gain > 0 ? "gained" : "lost", std::abs(gain) / 1000));
  }
  if (const Rows current = readings("batt.current_ua"); !current.empty()) {
    double sum = 0;
    for (const RowId row : current) sum += value(row);
    facts.push_back(fmt::format("reported a mean current of {:.0f} mA",
                                sum / static_cast<double>(current.size()) / 1000));
  }
  section.sentences.push_back(facts.empty() ? "The battery was polled."
                                            : fmt::format("The battery {}.", fmt::join(facts, " and ")));
  if (section.command.empty()) section.command = "zonetrace counters FILE --name 'batt.*'";
}

/// The clock catches up with the time asleep within these steps (Perfetto's android/suspend.sql).
void add_suspends(const Inquiry& inquiry, Section& section) {
  const Model& m = inquiry.model;
  if (m.strings.find(suspend_track) == none) return;
  const StringId deep = m.strings.find("syscore_resume(0)");
  const StringId to_idle = m.strings.find("timekeeping_freeze(0)");
  Occurrences asleep;
  for (RowId row = 0; row < m.slices.ts.size(); ++row) {
    if ((m.slices.name[row] != deep && m.slices.name[row] != to_idle) || !m.slices.dur[row].is_known())
      continue;
    if (const Interval part = reach_of_slice(m, row).within(inquiry.range()); part.length() > 0)
      asleep.add(part);
  }
  if (asleep.count == 0) return;
  section.sentences.push_back(fmt::format("The device was suspended for {}.", asleep.in_words("sleep")));
  if (section.command.empty())
    section.command = "zonetrace slices FILE --name 'syscore_resume*' --name 'timekeeping_freeze*'";
}

}  // namespace

Section power_section(Inquiry& inquiry) {
  Section section;
  add_rail_use(inquiry, section);
  add_battery_use(inquiry, section);
  add_suspends(inquiry, section);
  return section;
}

Section heat_section(Inquiry& inquiry) {
  const Heat heat(inquiry.model);
  const Interval range{inquiry.selector.from(), inquiry.selector.to()};
  std::vector<std::string> zones;
  for (const Heat::Temperature& peak : heat.peaks_in(range)) {
    if (zones.size() < most_parts_named)
      zones.push_back(fmt::format("{} at {} °C", peak.zone, peak.millidegrees / 1000));
  }
  const std::vector<std::string_view> cooling = heat.cooling_in(range);
  Section section{.command = fmt::format("zonetrace counters FILE{}{}",
                                         zones.empty() ? "" : " --name '* Temperature'",
                                         cooling.empty() ? "" : " --name '* Cooling Device'")};
  std::vector<std::string> gist;
  if (!zones.empty()) gist.push_back("The hottest zone was " + zones.front());
  if (!cooling.empty())
    gist.push_back(text::format_count(std::ssize(cooling), "cooling device") + " came on");
  if (gist.empty()) return {};
  section.sentences.push_back(fmt::format("{}.", fmt::join(gist, "; ")));
  if (zones.size() > 1)
    section.sentences.push_back(
        fmt::format("Next came {}.", fmt::join(zones.begin() + 1, zones.end(), ", ")));
  if (!cooling.empty()) {
    section.sentences.push_back(
        fmt::format("Cooling: {}{}.",
                    fmt::join(std::span(cooling).first(std::min(cooling.size(), most_parts_named)), ", "),
                    cooling.size() > most_parts_named ? ", ..." : ""));
  }
  return section;
}

}  // namespace zonetrace::trace
