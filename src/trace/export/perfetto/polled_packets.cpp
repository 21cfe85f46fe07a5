#include "trace/export/perfetto/polled_packets.hpp"

#include <bit>

#include "trace/import/perfetto/polled_counters.hpp"
#include "trace/model/device_counters.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::exporting {
namespace {

namespace polled = perfetto::polled;
using Home = PolledWriter::Home;

Home home_in_group(const Model& model, const CounterTrack& track, std::string_view name,
                   std::string_view unit) {
  using Owner = polled::Group::Owner;
  const Owner owner = track.upid != none ? Owner::process : track.cpu != none ? Owner::cpu : Owner::device;
  const std::int64_t id = owner == Owner::process ? model.processes[track.upid].pid
                          : owner == Owner::cpu   ? std::int64_t{track.cpu}
                                                  : -1;
  if (owner == Owner::process && (id <= 0 || track.cpu != none)) return {};
  for (const polled::Group& group : polled::groups) {
    for (const auto& [number, quantity] : group.fields) {
      if (group.owner == owner && quantity.name == name && quantity.unit == unit)
        return {.packet = group.packet,
                .entry = group.entry,
                .value_field = number,
                .scale = quantity.scale,
                .id = id};
    }
  }
  if (owner != Owner::cpu || name != polled::cpu_clocks.quantity.name) return {};
  return {.packet = field::packet::sys_stats,
          .value_field = polled::cpu_clocks.number,
          .layout = Home::Layout::cpu_clock};
}

Home home_in_list(std::string_view name, std::string_view unit) {
  const auto entry = [](std::uint32_t number, std::int64_t scale) {
    return Home{field::packet::sys_stats, number, field::polled_entry::value, scale, Home::Layout::keyed};
  };
  for (const polled::List& list : polled::lists) {
    const auto found = std::ranges::find(list.names, name);
    if (found == list.names.end() || list.unit != unit) continue;
    Home home = entry(list.entry, list.scale);
    home.id = found - list.names.begin() + 1;
    return home;
  }
  for (const polled::NamedList& list : polled::named_lists) {
    const auto device = CounterFamily{"", list.quantity.name}.part_in(name);
    if (!device || list.quantity.unit != unit) continue;
    Home home = entry(list.entry, list.quantity.scale);
    home.name_field = list.name_field;
    home.name = *device;
    return home;
  }
  const auto& [number, clock] = polled::gpu_clocks;
  if (name != clock.name) return {};
  return {.packet = field::packet::sys_stats, .value_field = number, .scale = clock.scale};
}

Home home_in_battery(std::string_view name) {
  for (const auto& [number, quantity] : polled::battery_fields) {
    if (!name.ends_with(quantity.name)) continue;
    std::string_view battery = name.substr(0, name.size() - quantity.name.size());
    if (battery.size() == 1 || (!battery.empty() && !battery.ends_with('.'))) continue;
    battery.remove_suffix(battery.empty() ? 0 : 1);
    return {.packet = field::packet::battery,
            .value_field = number,
            .name_field = battery.empty() ? 0 : std::uint32_t{field::battery::name},
            .name = battery};
  }
  return {};
}

Home home_of_track(const Model& model, const CounterTrack& track, std::int64_t index) {
  if (!track.polled) return {};
  std::string_view name = model.strings[track.name];
  const std::string_view unit = track.unit == none ? "" : model.strings[track.unit];
  const Home in_group = home_in_group(model, track, name, unit);
  if (in_group.packet != 0 || track.upid != none || track.cpu != none) return in_group;
  if (unit == rail_unit && rail_counters.part_in(name))
    return {field::packet::power_rails,
            field::power_rails::energy,
            field::rail_energy::microwatt_seconds,
            1,
            Home::Layout::rail,
            index};
  return skip_prefix(name, polled::battery_prefix) ? home_in_battery(name) : home_in_list(name, unit);
}

bool is_battery_percent(const Home& home) {
  return home.packet == field::packet::battery && home.value_field == field::battery::percent;
}

/// The fields of one message.
bool share_an_entry(const Home& a, const Home& b) {
  return a.layout == Home::Layout::field && b.layout == a.layout && a.entry == b.entry && a.id == b.id;
}

}  // namespace

PolledWriter::PolledWriter(const Model& model, BufferedWriter& out) : model_(model), out_(out) {
  std::string descriptors;
  std::int64_t rails = 0;
  for (const CounterTrack& track : model.counter_tracks) {
    if (homes_.emplace_back(home_of_track(model, track, rails)).layout != Home::Layout::rail) continue;
    Proto payload(descriptors);
    Proto rail = payload.nest(field::power_rails::descriptor);
    rail.number(field::rail::index, rails++);
    rail.text(field::rail::name, rail_counters.part_in(model.strings[track.name]).value_or(""));
    if (track.description != none) rail.text(field::rail::subsystem, model.strings[track.description]);
  }
  if (rails == 0) return;
  write_packet(out, fact_sequence, [&](Proto& packet) {
    packet.number(field::packet::timestamp, model.first_ts()).text(field::packet::power_rails, descriptors);
  });
}

bool PolledWriter::has_home(RowId row) const {
  const Home& home = home_of(row);
  if (model_.counter_track(row).real) return is_battery_percent(home);
  return home.packet != 0 && model_.counters.value[row] % home.scale == 0;
}

RowId PolledWriter::write_from(RowId first) {
  if (!has_home(first)) return first;
  const TimeColumn& times = model_.counters.ts;
  const Home& home = home_of(first);
  std::uint32_t next_cpu = 0;
  bool has_gpu_clock = false;
  const auto fits = [&](RowId row) {
    const Home& other = home_of(row);
    if (times[row] != times[first] || !has_home(row) || other.packet != home.packet) return false;
    if (home.packet == field::packet::battery) return other.name == home.name;
    // A clock's place in its list says whose it is.
    if (other.layout == Home::Layout::cpu_clock) {
      const std::uint32_t cpu = model_.counter_track(row).cpu;
      return cpu >= std::exchange(next_cpu, cpu + 1);
    }
    return other.entry != 0 || other.value_field != polled::gpu_clocks.number ||
           !std::exchange(has_gpu_clock, true);
  };
  RowId end = first;
  while (end < times.size() && fits(end)) ++end;
  write_packet(out_, fact_sequence, [&](Proto& packet) {
    Proto payload = packet.number(field::packet::timestamp, times[first]).nest(home.packet);
    if (home.packet == field::packet::battery && home.name_field != 0)
      payload.text(home.name_field, home.name);
    add_entries(payload, first, end);
  });
  return end;
}

void PolledWriter::add_value(Proto& message, RowId row) const {
  const Home& home = home_of(row);
  const std::int64_t value = model_.counters.value[row];
  if (is_battery_percent(home)) {
    const double percent =
        model_.counter_track(row).real ? std::bit_cast<double>(value) : static_cast<double>(value);
    message.single(home.value_field, static_cast<float>(percent));
  } else {
    message.number(home.value_field, value / home.scale);
  }
}

void PolledWriter::add_entries(Proto& payload, RowId first, RowId end) const {
  constexpr std::int64_t millisecond = 1'000'000;
  std::uint32_t next_cpu = 0;
  for (RowId row = first; row < end;) {
    const Home& home = home_of(row);
    if (home.layout == Home::Layout::cpu_clock) {
      while (next_cpu++ < model_.counter_track(row).cpu) payload.number(home.value_field, 0);
    }
    if (home.entry == 0) {
      add_value(payload, row++);
      continue;
    }
    Proto entry = payload.nest(home.entry);
    if (home.id >= 0) entry.number(field::polled_entry::id, home.id);
    if (home.name_field != 0) entry.text(home.name_field, home.name);
    if (const Timestamp ts = model_.counters.ts[row];
        home.layout == Home::Layout::rail && ts % millisecond == 0)
      entry.number(field::rail_energy::timestamp_ms, ts / millisecond);
    add_value(entry, row++);
    while (row < end && share_an_entry(home, home_of(row))) add_value(entry, row++);
  }
}

void write_package_list(const Model& model, BufferedWriter& out) {
  if (model.packages.empty()) return;
  write_packet(out, fact_sequence, [&](Proto& packet) {
    namespace f = field::package;
    Proto list = packet.nest(field::packet::packages_list);
    for (const Package& package : model.packages) {
      Proto entry = list.nest(field::packages_list::package);
      entry.text(f::name, model.strings[package.name]).number(f::debuggable, package.debuggable);
      if (package.uid != none) entry.number(f::uid, package.uid);
      if (package.version >= 0) entry.number(f::version, package.version);
    }
  });
}

}  // namespace zonetrace::trace::exporting
