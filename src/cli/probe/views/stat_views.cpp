#include "cli/probe/views/stat_views.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cli/probe/views/cpu_views.hpp"
#include "runtime/cpu/words.hpp"
#include "runtime/text/quantities.hpp"

namespace zonetrace::cli::probe {
namespace {

/// A counter that a driver has garbled may hold any 64 bits.
std::int64_t rounded(double value) { return std::llround(std::clamp(value, -9e18, 9e18)); }

struct Spread {
  std::optional<double> mean, stddev, min, max;
};

Spread spread_of(const std::vector<double>& values) {
  if (values.empty()) return {};
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const auto [min, max] = std::ranges::minmax(values);
  return {mean, count > 1 ? std::optional(std::sqrt(squares / (count - 1))) : std::nullopt, min, max};
}

Value number_of(std::optional<double> value) {
  if (!value) return {};
  return *value == std::floor(*value) ? Value(rounded(*value)) : Value(*value);
}

using Line = std::vector<std::string>;

/// The first line is the heading. `to_right` has a letter for each column: r or l.
std::string aligned(const std::vector<Line>& lines, std::string_view to_right, bool colour) {
  std::vector<std::size_t> widths(to_right.size());
  for (const Line& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], line[i].size());
  }
  std::string page;
  for (const Line& line : lines) {
    std::string text;
    for (std::size_t i = 0; i < line.size(); ++i) {
      text += to_right[i] == 'r' ? fmt::format("{:>{}}  ", line[i], widths[i])
                                 : fmt::format("{:<{}}  ", line[i], widths[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    page += emphasised(text, colour && page.empty()) + "\n";
  }
  return page;
}

std::string note_on(const StatRow& row, Footnotes& footnotes) {
  if (row.values.empty()) return "unavailable " + footnotes.mark(row.reason, row.remedy);
  std::string note;
  if (row.share < 1)
    note = fmt::format("estimated from {:.0f}% of the time", std::min(100 * row.share, 99.0));
  if (row.reason.empty()) return note;
  return note + (note.empty() ? "" : "; ") + "only in " +
         text::format_count(static_cast<std::int64_t>(row.values.size()), "run") + " " +
         footnotes.mark(row.reason, row.remedy);
}

}  // namespace

void StatRows::add_run(std::span<const counters::Reading> readings) {
  rows.resize(readings.size());
  for (std::size_t i = 0; i < readings.size(); ++i) {
    StatRow& row = rows[i];
    row.name = readings[i].name;
    row.unit = readings[i].unit;
    if (readings[i].value) {
      row.values.push_back(*readings[i].value);
      row.share = std::min(row.share, readings[i].share);
    } else {
      row.reason = readings[i].reason;
      row.remedy = readings[i].remedy;
    }
  }
}

Table stat_table(const StatRows& stats) {
  std::vector<Column> columns = {{"name"}, {"value"}, {"unit"}, {"reason"}, {"remedy"}, {"share"}};
  if (stats.ts) columns.insert(columns.begin(), {"ts", Unit::timestamp});
  if (stats.repeated) columns.insert(columns.end(), {{"runs"}, {"stddev"}, {"min"}, {"max"}});
  TableBuilder table(columns);
  for (const StatRow& row : stats.rows) {
    const Spread spread = spread_of(row.values);
    const bool counted = !row.values.empty();
    std::vector<Value> cells = {row.name,
                                number_of(spread.mean),
                                to_string(row.unit),
                                counted ? Value() : Value(row.reason),
                                counted ? Value() : text_or_null(row.remedy),
                                counted ? number_of(row.share) : Value()};
    if (stats.ts) cells.insert(cells.begin(), *stats.ts);
    if (stats.repeated) {
      cells.insert(cells.end(), {row.values.size(), number_of(spread.stddev), number_of(spread.min),
                                 number_of(spread.max)});
    }
    table.add_row(cells);
  }
  return std::move(table).finish();
}

std::string Footnotes::mark(const std::string& reason, const std::string& remedy) {
  const auto place = std::find(notes_.begin(), notes_.end(), std::pair(reason, remedy)) - notes_.begin();
  if (static_cast<std::size_t>(place) == notes_.size()) notes_.emplace_back(reason, remedy);
  return fmt::format("[{}]", place + 1);
}

std::string Footnotes::take_text() {
  std::string text = shown_ < notes_.size() ? "\n" : "";
  for (; shown_ < notes_.size(); ++shown_) {
    const auto& [reason, remedy] = notes_[shown_];
    text += fmt::format("[{}] {}\n", shown_ + 1, reason);
    if (!remedy.empty()) text += "    remedy: " + remedy + "\n";
  }
  return text;
}

std::string stat_page(const StatRows& stats, Footnotes& footnotes, bool colour) {
  std::vector<Line> lines = {stats.repeated ? Line{"NAME", "MEAN", "STDDEV", "MIN", "MAX"}
                                            : Line{"NAME", "VALUE"}};
  if (stats.ts) lines[0][0] = "UP TO " + text::format_timestamp(*stats.ts) + " s";
  for (const StatRow& row : stats.rows) {
    const auto shown = [&](std::optional<double> value) {
      return value ? format_amount(*value, row.unit) : "-";
    };
    const Spread spread = spread_of(row.values);
    Line& line = lines.emplace_back(Line{row.name, shown(spread.mean)});
    if (stats.repeated) {
      const bool has_spread = spread.stddev && spread.mean != 0;
      line.insert(line.end(), {has_spread ? fmt::format("{:.1f}%", 100 * *spread.stddev / *spread.mean) : "-",
                               shown(spread.min), shown(spread.max)});
    }
    line.push_back(note_on(row, footnotes));
  }
  return aligned(lines, stats.repeated ? "lrrrrl" : "lrl", colour) + footnotes.take_text();
}

Table catalog_table(std::span<const counters::Counter> counters) {
  TableBuilder table(
      {{"name"}, {"unit"}, {"available"}, {"provider"}, {"meaning"}, {"formula"}, {"reason"}, {"remedy"}});
  for (const counters::Counter& one : counters) {
    table.add_row({one.name, to_string(one.unit), one.available(), text_or_null(one.provider), one.meaning,
                   text_or_null(one.formula), text_or_null(one.reason), text_or_null(one.remedy)});
  }
  return std::move(table).finish();
}

std::string catalog_page(const counters::Catalog& catalog, bool colour) {
  Footnotes footnotes;
  std::vector<Line> providers = {{"PROVIDER", "FOUND"}}, lines = {{"NAME", "UNIT", "FROM", "MEANING"}};
  for (const counters::Provider& one : catalog.providers) {
    std::string found = one.device;
    if (found.empty() && one.remedy.empty()) {
      found = one.reason;
    } else if (!one.reason.empty()) {
      found.append(found.empty() ? "" : "; ").append("unavailable " + footnotes.mark(one.reason, one.remedy));
    }
    providers.push_back({one.name, found});
  }
  for (const counters::Counter& one : catalog.counters) {
    lines.push_back({one.name, std::string(to_string(one.unit)),
                     one.available() ? one.provider : "- " + footnotes.mark(one.reason, one.remedy),
                     one.meaning});
  }
  return aligned(providers, "ll", colour) + "\n" + aligned(lines, "llll", colour) + footnotes.take_text();
}

std::string format_amount(double value, counters::Unit unit) {
  const std::int64_t whole = rounded(value);
  switch (unit) {
    case counters::Unit::nanoseconds:
      return text::format_duration(whole);
    case counters::Unit::bytes:
      return text::format_bytes(whole);
    case counters::Unit::hertz:
      return cpu::format_khz(whole / 1000);
    case counters::Unit::percent:
      return fmt::format("{:.1f}%", value);
    case counters::Unit::ratio:
      return fmt::format("{:.2f}", value);
    default:
      return value < 100 && value != std::floor(value) ? fmt::format("{:.1f}", value)
                                                       : text::format_count(whole);
  }
}

}  // namespace zonetrace::cli::probe
