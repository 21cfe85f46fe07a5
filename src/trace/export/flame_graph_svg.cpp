#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "runtime/text/escape.hpp"
#include "runtime/text/quantities.hpp"
#include "trace/export/profile_text.hpp"
#include "zonetrace/detail/zone_name.hpp"

namespace zonetrace::trace {
namespace flame_svg {
namespace {

using profiles::CallTree;

constexpr double page_width = 1200;
constexpr double margin = 12;
constexpr double heading_height = 58;
constexpr double row_height = 20;
/// Of a 12 px monospace font.
constexpr double letter_width = 7.25;
constexpr double narrowest_frame = 0.1;

std::string xml_text(std::string_view name) {
  const std::string printable = text::printable(name);
  std::string out;
  for (std::string_view rest = printable; !rest.empty();) {
    const text::Character c = text::first_character(rest);
    if (c.code == '<' || c.code == '>' || c.code == '&') {
      out += c.code == '<' ? "&lt;" : c.code == '>' ? "&gt;" : "&amp;";
    } else {
      // XML has no way to write these two.
      out += c.code == 0xfffe || c.code == 0xffff ? "?" : rest.substr(0, c.size);
    }
    rest.remove_prefix(c.size);
  }
  return out;
}

/// As much of the name as fits. Anything past the Latin, Greek and Cyrillic letters is given two places.
std::string label_within(std::string_view name, double width) {
  const std::string printable = text::printable(name);
  const double places = (width - 6) / letter_width;
  if (places < 3) return {};
  std::size_t size = 0, before_dots = 0;
  for (double used = 0; size < printable.size();) {
    const text::Character c = text::first_character(std::string_view(printable).substr(size));
    used += c.code < 0x1100 ? 1 : 2;
    if (used > places) return xml_text(printable.substr(0, before_dots)) + "\xe2\x80\xa6";
    size += c.size;
    if (used <= places - 1) before_dots = size;
  }
  return xml_text(printable);
}

/// Warm and light, and the same for a name in every graph.
std::string colour_of(std::string_view name) {
  const std::uint64_t bits = detail::zone_key(name);
  return fmt::format("#{:02x}{:02x}{:02x}", 232 + bits % 24, 130 + (bits >> 16) % 90, 70 + (bits >> 32) % 50);
}

std::string tooltip_of(const WeighedTree& tree, CallTree::Id id, std::string_view name) {
  std::string out = fmt::format("{}\n{} ({:.1f}%)", xml_text(name),
                                format_weight(tree.total[id], tree.metric), tree.share_of(tree.total[id]));
  if (id == CallTree::root) return out;
  const profiles::Measures& measures = tree.paths[id].measures;
  out += fmt::format(", of which {} in itself", format_weight(tree.self[id], tree.metric));
  if (tree.metric == Metric::time && measures.total_is_unknown) out += "; the time of lost calls is missing";
  if (tree.metric == Metric::time && measures.estimated) out += "; estimated from samples";
  if (tree.metric != Metric::calls && measures.calls > 0)
    out += "\n" + text::format_count(measures.calls, "call");
  if (const auto longest = measures.spread.max()) out += ", the longest " + text::format_duration(*longest);
  return out;
}

}  // namespace
}  // namespace flame_svg

std::string flame_graph_svg(const WeighedTree& tree, std::string_view title) {
  using namespace flame_svg;
  const auto width_of = [&](CallTree::Id id) {
    return tree.share_of(tree.total[id]) / 100 * (page_width - 2 * margin);
  };
  std::vector<CallTree::Id> drawn = tree.heaviest_first();
  drawn.insert(drawn.begin(), CallTree::root);
  std::erase_if(drawn, [&](CallTree::Id id) { return width_of(id) < narrowest_frame; });
  std::uint32_t levels = 0;
  for (const CallTree::Id id : drawn) levels = std::max(levels, tree.paths[id].level + 1);

  const double bottom = heading_height + levels * row_height;
  std::string out = fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" font-family="monospace" font-size="12" fill="#1c1917">
<style>g:hover rect {{ stroke: #1c1917 }} text {{ pointer-events: none }}</style>
<rect width="{0}" height="{1}" fill="#fafaf9"/>
<text x="{2}" y="26" font-size="16" font-weight="bold">{3}</text>
<text x="{2}" y="44" fill="#57534e">{4} in all. Width is {5}, a zone stands on its caller, and the widest comes first.</text>
)",
      page_width, bottom + margin, margin, xml_text(title), format_weight(tree.whole(), tree.metric),
      name_of(tree.metric));

  // Where the next child of each path begins.
  std::vector<double> next_left(tree.total.size(), margin);
  for (const CallTree::Id id : drawn) {
    const CallTree::Node& node = tree.paths[id];
    const bool is_root = id == CallTree::root;
    const std::string_view name = is_root ? std::string_view("(all)") : node.name;
    const double left = next_left[id] = next_left[node.parent];
    const double width = width_of(id);
    const double top = bottom - (node.level + 1) * row_height;
    if (!is_root) next_left[node.parent] += width;
    fmt::format_to(
        std::back_inserter(out),
        R"(<g><title>{}</title><rect x="{:.2f}" y="{}" width="{:.2f}" height="{}" rx="2" fill="{}"/>)",
        tooltip_of(tree, id, name), left, top, width > 3 ? width - 1 : width, row_height - 1,
        is_root ? "#d6d3d1" : colour_of(name));
    if (const std::string label = label_within(name, width); !label.empty()) {
      fmt::format_to(std::back_inserter(out), R"(<text x="{:.2f}" y="{}">{}</text>)", left + 3, top + 14,
                     label);
    }
    out += "</g>\n";
  }
  return out += "</svg>\n";
}

}  // namespace zonetrace::trace
