#include "trace/model/name_pattern.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "trace/model/names.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

std::string_view without_outer_wildcards(std::string_view text) {
  while (skip_prefix(text, "*") || skip_suffix(text, "*")) {
  }
  return text;
}

/// Edits that turn `typed` into `name`, ignoring case. A swap of neighbours counts as two.
std::size_t edit_distance(std::string_view typed, std::string_view name) {
  std::vector<std::size_t> row(name.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char wanted : typed) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (wanted == to_lower(name[i - 1]) ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

NamePattern::NamePattern(std::string text)
    : text_(std::move(text)), is_id_(all_digits(text_)), id_(to_integer<std::int32_t>(text_)) {}

bool matches_wildcards(std::string_view parts, std::string_view name) {
  if (!contains(parts, "*")) return name == parts;
  if (!skip_prefix(name, take_until(parts, '*'))) return false;
  while (contains(parts, "*")) {
    const std::string_view part = take_until(parts, '*');
    const std::size_t at = name.find(part);
    if (at == npos) return false;
    name.remove_prefix(at + part.size());
  }
  return name.ends_with(parts);
}

bool NamePattern::matches(std::string_view name) const { return matches_wildcards(text_, name); }

bool NamePattern::matches_task(std::int32_t id, std::optional<std::string_view> name) const {
  if (is_id_) return id == id_;
  return name && (matches(*name) || is_cut_from(*name, without_outer_wildcards(text_)));
}

std::string suggest_names(std::string_view typed, std::vector<std::string_view> names) {
  constexpr std::size_t longest_compared = 80;
  constexpr std::size_t most_suggested = 3;
  std::string wanted(without_outer_wildcards(typed).substr(0, longest_compared));
  std::transform(wanted.begin(), wanted.end(), wanted.begin(), to_lower);
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());

  // Best is the same but for case, then a name that holds what was typed, then one with a slip.
  const std::size_t allowed =
      wanted.size() < 5 ? wanted.size() / 3 : std::max<std::size_t>(2, wanted.size() / 4);
  std::vector<std::tuple<std::size_t, std::size_t, std::string_view>> near;
  for (const std::string_view name : names) {
    if (find_any_case(name, wanted) != npos) {
      near.emplace_back(0, name.size(), name);
    } else if (name.size() + allowed >= wanted.size()) {
      const std::size_t distance =
          std::min(edit_distance(wanted, name.substr(0, wanted.size() + allowed + 1)),
                   edit_distance(wanted, name.substr(0, wanted.size())) + 1);
      if (distance <= allowed) near.emplace_back(distance, name.size(), name);
    }
  }
  std::sort(near.begin(), near.end());
  near.resize(std::min(near.size(), most_suggested));

  std::string text;
  for (std::size_t i = 0; i < near.size(); ++i) {
    text += i == 0 ? "; did you mean '" : i + 1 == near.size() ? " or '" : ", '";
    text.append(std::get<2>(near[i])).append("'");
  }
  return text.empty() ? text : text + "?";
}

}  // namespace zonetrace::trace
