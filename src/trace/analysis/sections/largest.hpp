#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace zonetrace::trace {

/// Each amount with what it is of.
using NamedAmounts = std::vector<std::pair<std::int64_t, std::string>>;

/// The types of a C++ function's parameters can fill several lines.
inline std::string without_parameters(std::string function) {
  const std::size_t last = function.rfind(')');
  if (last == std::string::npos || function.find("::", last) != std::string::npos) return function;
  int depth = 0;
  for (std::size_t at = last; at > 0; --at) {
    depth += function[at] == ')' ? 1 : function[at] == '(' ? -1 : 0;
    if (depth == 0) return function.substr(0, at);
  }
  return function;
}

/// "a (3 MiB), b (2 MiB) and c (1 MiB)". Empty if no amount is above 0.
inline std::string list_largest(NamedAmounts amounts, std::string (*format)(std::int64_t)) {
  constexpr std::size_t most_listed = 3;
  std::erase_if(amounts, [](const auto& one) { return one.first <= 0; });
  std::ranges::sort(amounts, std::greater());
  amounts.resize(std::min(amounts.size(), most_listed));
  std::string words;
  for (std::size_t i = 0; i < amounts.size(); ++i) {
    words += i == 0 ? "" : i + 1 == amounts.size() ? " and " : ", ";
    words += amounts[i].second + " (" + format(amounts[i].first) + ")";
  }
  return words;
}

}  // namespace zonetrace::trace
