#include "runtime/tuner/space.hpp"

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "runtime/cpu/words.hpp"
#include "runtime/text/escape.hpp"

namespace zonetrace {

Range::Range(std::string constant, int first, int last, int step) : name(std::move(constant)) {
  const std::int64_t stride = std::abs(std::int64_t{step}) * (last < first ? -1 : 1);
  // One value past the limit is enough for the tuner to refuse the range.
  for (std::int64_t value = first;
       stride != 0 && (stride > 0 ? value <= last : value >= last) && values.size() <= tuning::value_limit;
       value += stride) {
    values.push_back(static_cast<int>(value));
  }
}

Range::Range(std::string constant, std::vector<int> in_order)
    : name(std::move(constant)), values(std::move(in_order)) {}

Range Range::doubling(std::string constant, int first, int last) {
  std::vector<int> doubled;
  for (std::int64_t value = first; value > 0 && value <= last; value *= 2) {
    doubled.push_back(static_cast<int>(value));
  }
  return {std::move(constant), std::move(doubled)};
}

Range Range::starting_at(int value) const {
  Range copy = *this;
  copy.start = value;
  return copy;
}

namespace tuning {
namespace {

template <class T>
bool has_repeats(std::vector<T> items) {
  std::sort(items.begin(), items.end());
  return std::adjacent_find(items.begin(), items.end()) != items.end();
}

/// The length if it is not there.
int place_of(const Range& range, std::int64_t value) {
  return static_cast<int>(std::find(range.values.begin(), range.values.end(), value) - range.values.begin());
}

std::string problem_of(const Range& range) {
  if (range.name.empty() || range.name.find_first_of(" =,") != std::string::npos)
    return "needs a name with no space, comma or =";
  if (range.values.empty()) return "has no values";
  if (range.values.size() > value_limit) return "has over 4,096 values; take longer steps";
  if (has_repeats(range.values)) return "has a value twice";
  if (range.start && place_of(range, *range.start) == std::ssize(range.values))
    return "does not hold its start, " + std::to_string(*range.start);
  return "";
}

}  // namespace

std::string Space::problem() const {
  if (kind == Kind::choice) {
    if (options.empty() || options.size() > option_limit) return "it needs 1 to 256 options";
    const bool named = !has_repeats(options) && std::count(options.begin(), options.end(), "") == 0;
    return named ? "" : "each option needs a name of its own";
  }
  if (kind == Kind::budget && ranges.size() != 1) return "it needs one range";
  if (ranges.empty() || ranges.size() > detail::max_constants) return "it needs 1 to 8 ranges";
  double combinations = 1;
  std::vector<std::string> names;
  for (const Range& range : ranges) {
    if (const std::string wrong = problem_of(range); !wrong.empty())
      return ("the range '" + range.name).append("' ").append(wrong);
    combinations *= static_cast<double>(range.values.size());
    names.push_back(range.name);
  }
  if (has_repeats(names)) return "each range needs a name of its own";
  return combinations > INT_MAX ? "its ranges make over 2^31 combinations; take longer steps" : "";
}

std::size_t Space::size() const {
  std::size_t count = kind == Kind::choice ? options.size() : 1;
  for (const Range& range : ranges) count *= range.values.size();
  return count;
}

Point Space::start() const {
  Places places{};
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    if (kind == Kind::fit) places[i] = (length(i) - 1) / 2;
    if (const std::optional<int> value = ranges[i].start) places[i] = place_of(ranges[i], *value);
  }
  return point_at(places);
}

Places Space::places_of(Point point) const {
  Places places{};
  auto rest = static_cast<int>(point);
  std::size_t i = 0;
  for (; i + 1 < ranges.size(); ++i) {
    places[i] = rest % length(i);
    rest /= length(i);
  }
  places[i] = rest;
  return places;
}

Point Space::point_at(const Places& places) const {
  Point point = 0;
  for (std::size_t i = ranges.size(); i-- > 0;) point = point * length(i) + places[i];
  return point;
}

std::string Space::label(Point point) const {
  if (kind == Kind::choice) return options[point];
  const Places places = places_of(point);
  std::string words;
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    words.append(i > 0 ? " " : "").append(ranges[i].name).append("=");
    words += std::to_string(ranges[i].values[places[i]]);
  }
  return words;
}

Result<Point> Space::find(std::string_view text) const {
  const std::string wanted = text::printable(text);
  const auto unknown = [&] {
    return Error{"'" + wanted + "' is not among " + describe(), ErrorKind::bad_argument};
  };
  if (kind == Kind::choice) {
    auto found = std::find(options.begin(), options.end(), wanted);
    if (found == options.end()) {
      found = std::find_if(options.begin(), options.end(),
                           [&](const std::string& option) { return cpu::same_letters(option, wanted); });
    }
    if (found == options.end()) return unknown();
    return static_cast<Point>(found - options.begin());
  }

  Places places{};
  std::vector<bool> given(ranges.size());
  std::string_view rest = wanted;
  for (std::size_t turn = 0; turn < ranges.size(); ++turn) {
    std::string_view word = cpu::take_word(rest);
    std::size_t i = turn;
    if (cpu::contains(word, "=")) {
      const std::string_view name = cpu::take_until(word, '=');
      for (i = 0; i < ranges.size() && ranges[i].name != name;) ++i;
    }
    const std::optional<std::int64_t> value = cpu::parse_integer(word, INT_MIN, INT_MAX);
    if (i == ranges.size() || given[i] || !value) return unknown();
    given[i] = true;
    places[i] = place_of(ranges[i], *value);
    if (places[i] == length(i)) return unknown();
  }
  if (!cpu::take_word(rest).empty()) return unknown();
  return point_at(places);
}

bool Space::has_labels_of(const Space& other) const {
  const auto same_range = [](const Range& a, const Range& b) {
    return a.name == b.name && a.values == b.values;
  };
  return kind == other.kind &&
         std::is_permutation(options.begin(), options.end(), other.options.begin(), other.options.end()) &&
         std::is_permutation(ranges.begin(), ranges.end(), other.ranges.begin(), other.ranges.end(),
                             same_range);
}

std::string Space::describe() const {
  std::string words;
  for (const std::string& option : options) words.append(words.empty() ? "" : ", ").append(option);
  for (const Range& range : ranges) {
    words.append(words.empty() ? "" : ", ").append(range.name).append(" (");
    words += std::to_string(range.values.size()) + " values, " + std::to_string(range.values.front()) +
             " to " + std::to_string(range.values.back()) + ")";
  }
  return words;
}

}  // namespace tuning
}  // namespace zonetrace
