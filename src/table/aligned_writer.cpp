#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "runtime/text/escape.hpp"
#include "runtime/text/quantities.hpp"
#include "table/writers.hpp"

namespace zonetrace::table {
namespace {

constexpr std::size_t gutter = 2;
constexpr std::size_t narrowest_cut_column = 8;
// One very long name must not push every other row of a file apart.
constexpr std::size_t widest_padding = 120;

/// Terminal cells: none for a combining mark, two for East Asian scripts and emoji.
std::size_t cells_of(char32_t code) {
  const auto within = [code](char32_t first, char32_t last) { return code >= first && code <= last; };
  if (code < 0x300) return 1;
  if (within(0x300, 0x36f) || within(0x200b, 0x200f) || within(0xfe00, 0xfe0f)) return 0;
  const bool wide = within(0x1100, 0x115f) || within(0x2e80, 0xa4cf) || within(0xac00, 0xd7a3) ||
                    within(0xf900, 0xfaff) || within(0xff00, 0xff60) || within(0x1f300, 0x1faff) ||
                    within(0x20000, 0x3fffd);
  return wide ? 2 : 1;
}

struct Prefix {
  std::size_t bytes = 0;
  std::size_t cells = 0;
};

Prefix prefix_within(std::string_view shown, std::size_t most_cells = SIZE_MAX) {
  if (std::ranges::all_of(shown, [](char c) { return static_cast<unsigned char>(c) < 0x80; })) {
    const std::size_t size = std::min(shown.size(), most_cells);
    return {size, size};
  }
  Prefix prefix;
  while (prefix.bytes < shown.size()) {
    const text::Character c = text::first_character(shown.substr(prefix.bytes));
    if (prefix.cells + cells_of(c.code) > most_cells) break;
    prefix.bytes += c.size;
    prefix.cells += cells_of(c.code);
  }
  return prefix;
}

void show_integer(std::string& out, std::int64_t value, Unit unit, const Layout& layout) {
  if (unit == Unit::timestamp) {
    out += text::format_timestamp(value, layout.nanosecond_digits);
  } else if (unit == Unit::duration) {
    out += text::format_duration(value);
  } else if (unit == Unit::bytes) {
    out += text::format_bytes(value);
  } else {
    append_number(out, value);
    if (unit == Unit::percent) out += '%';
  }
}

void show_real(std::string& out, double value, Unit unit) {
  constexpr double largest_integer = 9e18;
  if (unit == Unit::percent) {
    out += fmt::format("{:.1f}%", value);
  } else if (unit == Unit::duration && std::abs(value) < largest_integer) {
    out += text::format_duration(std::llround(value));
  } else if (unit == Unit::bytes && std::abs(value) < largest_integer) {
    out += text::format_bytes(std::llround(value));
  } else {
    out += fmt::format("{:.15g}", value);
  }
}

void show(std::string& out, const Cell& cell, Unit unit, const Layout& layout) {
  out.clear();
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
    show_integer(out, *integer, unit, layout);
  } else if (const auto* real = std::get_if<double>(&cell)) {
    show_real(out, *real, unit);
  } else if (const auto* words = std::get_if<std::string_view>(&cell)) {
    text::append_printable(out, *words);
  } else {
    out += '-';
  }
}

std::string heading(const Column& column) {
  std::string shown = column.name;
  for (char& c : shown) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return text::printable(shown);
}

void measure(const Table& table, std::size_t column, Layout& layout) {
  const Unit unit = table.columns()[column].unit;
  layout.width = std::max(layout.width, prefix_within(heading(table.columns()[column])).cells);
  std::string scratch;
  std::string shown;
  for (std::size_t row = 0; unit == Unit::timestamp && !layout.nanosecond_digits && row < table.row_count();
       ++row) {
    const Cell cell = table.cell(row, column, scratch);
    const auto* ts = std::get_if<std::int64_t>(&cell);
    layout.nanosecond_digits = ts != nullptr && *ts % 1000 != 0;
  }
  for (std::size_t row = 0; row < table.row_count(); ++row) {
    const Cell cell = table.cell(row, column, scratch);
    layout.has_text = layout.has_text || std::holds_alternative<std::string_view>(cell);
    show(shown, cell, unit, layout);
    if (shown.size() > layout.width) layout.width = std::max(layout.width, prefix_within(shown).cells);
  }
}

/// Narrows the widest text columns until the rows fit. Numbers are never cut.
void fit(std::vector<Layout>& layouts, std::size_t width) {
  std::size_t total = gutter * (layouts.size() - 1);
  for (Layout& layout : layouts) {
    if (layout.has_text) layout.width = std::min(layout.width, std::max(width, narrowest_cut_column));
    total += layout.width;
  }
  for (; total > width; --total) {
    Layout& widest = *std::ranges::max_element(
        layouts, {}, [](const Layout& one) { return std::pair(one.has_text, one.width); });
    if (!widest.has_text || widest.width <= narrowest_cut_column) return;
    --widest.width;
  }
}

void append_aligned(std::string& out, std::string_view shown, const Layout& layout, bool cut, bool last) {
  Prefix prefix = prefix_within(shown);
  const bool too_long = cut && prefix.cells > layout.width;
  if (too_long) prefix = prefix_within(shown, layout.width - 1);
  const std::size_t padded = cut ? layout.width : std::min(layout.width, widest_padding);
  const std::size_t padding = padded - std::min(padded, prefix.cells + (too_long ? 1 : 0));
  if (!layout.has_text) out.append(padding, ' ');
  out += shown.substr(0, prefix.bytes);
  if (too_long) out += "\xe2\x80\xa6";
  if (!last) out.append(gutter + (layout.has_text ? padding : 0), ' ');
}

}  // namespace

void write_aligned(const Table& table, const WriteOptions& options, std::vector<Layout>& measured,
                   OutputBuffer& out) {
  const std::size_t count = table.columns().size();
  if (count == 0) return;
  const bool with_headings = measured.empty();
  measured.resize(count);
  for (std::size_t column = 0; column < count; ++column) measure(table, column, measured[column]);
  std::vector<Layout> layouts = measured;
  const bool cut = options.width != 0;
  if (cut) fit(layouts, options.width);

  std::string& line = out.text();
  if (with_headings) {
    if (options.colour) line += "\x1b[1m";
    for (std::size_t column = 0; column < count; ++column) {
      append_aligned(line, heading(table.columns()[column]), layouts[column], cut, column + 1 == count);
    }
    line += options.colour ? "\x1b[0m\n" : "\n";
  }

  std::string scratch;
  std::string shown;
  for (std::size_t row = 0; row < table.row_count() && out.end_row(); ++row) {
    for (std::size_t column = 0; column < count; ++column) {
      show(shown, table.cell(row, column, scratch), table.columns()[column].unit, layouts[column]);
      append_aligned(line, shown, layouts[column], cut, column + 1 == count);
    }
    line += '\n';
  }
}

}  // namespace zonetrace::table
