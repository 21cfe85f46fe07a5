#include "trace/analysis/device/counter_means.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "trace/model/gpu_names.hpp"

namespace zonetrace::trace {
namespace {

double as_real(const CounterTrack& track, std::int64_t bits) {
  return track.real ? std::bit_cast<double>(bits) : static_cast<double>(bits);
}

}  // namespace

void Spread::add(double value, std::int64_t held) {
  if (held == 0) return;
  low = dur == 0 ? value : std::min(low, value);
  high = dur == 0 ? value : std::max(high, value);
  weighted_sum += value * static_cast<double>(held);
  dur += std::min(held, INT64_MAX - dur);
}

void Spread::add(const Model& m, Rows rows, Interval span) {
  for_each_value(m, rows, span, [&](std::int64_t bits, Interval part) {
    add(as_real(m.counter_track(rows.front()), bits), part.length());
  });
}

void Spread::add_backwards(const Model& m, Rows rows, Interval span) {
  const TimeColumn& times = m.counters.ts;
  for (std::size_t i = std::max<std::size_t>(started_by(rows, times, span.from), 1);
       i < rows.size() && times[rows[i - 1]] < span.to; ++i) {
    const Interval held{times[rows[i - 1]], times[rows[i]]};
    if (!m.gap_index.first_hiding_all(held))
      add(as_real(m.counter_track(rows[i]), m.counters.value[rows[i]]), held.within(span).length());
  }
}

std::string quantity_in_words(double value, std::string_view unit) {
  if (unit == "kHz") return quantity_in_words(value * 1000, "Hz");
  constexpr std::string_view prefixes[] = {"", "k", "M", "G", "T"};
  std::size_t prefix = 0;
  for (; std::abs(value) >= 999.5 && unit != "%" && prefix + 1 < std::size(prefixes); ++prefix) value /= 1000;
  const std::string number = std::abs(value) >= 999.5 && std::abs(value) < 1e9 ? fmt::format("{:.0f}", value)
                                                                               : fmt::format("{:.3g}", value);
  if (unit == "Hz") return fmt::format("{} {}Hz", number, prefixes[prefix]);
  if (unit == "ratio") unit = "";
  if (unit.starts_with("1/")) unit.remove_prefix(1);
  const bool is_joined = unit.empty() || unit.front() == '%' || unit.front() == '/';
  return fmt::format("{}{}{}{}", number, prefixes[prefix], is_joined ? "" : " ", unit);
}

std::string spread_in_words(const Model& m, const CounterTrack& track, const Spread& spread) {
  const std::string_view unit = track.unit == none ? "" : m.strings[track.unit];
  const std::string low = quantity_in_words(spread.low, unit);
  const std::string high = quantity_in_words(spread.high, unit);
  return fmt::format("{} {}{}", m.strings[track.name], quantity_in_words(spread.mean(), unit),
                     low == high ? "" : fmt::format(" ({} to {})", low, high));
}

RecordedCounters::RecordedCounters(const Model& m)
    : m_(m), samples_(samples_by_track(m, [&](const CounterTrack& track) {
        return has_label(m, track, recorded_counter_label);
      })) {
  FlatMap<StringId> places;
  for (std::uint32_t id = 0; id < m.counter_tracks.size(); ++id) {
    if (samples_[id].empty()) continue;
    const CounterTrack& track = m.counter_tracks[id];
    if (places.find(track.name) == none) {
      places.put(track.name, static_cast<std::uint32_t>(shown_.size()));
      shown_.emplace_back();
    }
    std::vector<std::uint32_t>& tracks = shown_[places.find(track.name)];
    if (track.cpu == none) tracks.clear();
    if (tracks.empty() || m.counter_tracks[tracks.front()].cpu != none) tracks.push_back(id);
  }
}

std::string RecordedCounters::describe(Interval span) const {
  constexpr std::size_t most = 6;
  std::vector<std::string> parts;
  for (const std::vector<std::uint32_t>& tracks : shown_) {
    if (parts.size() == most) {
      parts.push_back(fmt::format("and {} more", shown_.size() - most));
      break;
    }
    Spread spread;
    for (const std::uint32_t id : tracks) spread.add(m_, samples_[id], span);
    if (spread.dur == 0) continue;
    // With a range for each, more than a few would not fit a line.
    if (shown_.size() > 2) spread.low = spread.high;
    parts.push_back(spread_in_words(m_, m_.counter_tracks[tracks.front()], spread));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace zonetrace::trace
