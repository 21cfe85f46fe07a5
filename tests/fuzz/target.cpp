#include "fuzz/target.hpp"

#include <algorithm>
#include <cstdlib>
#include <iostream>

namespace zonetrace::fuzz {

bool is_turn_of(std::string_view check, std::size_t period, std::string_view input) {
  const std::hash<std::string_view> hash;
  return is_replay || (hash(input) + hash(check)) % period == 0;
}

void require(bool holds, std::string_view promise, std::string_view detail) {
  if (holds) return;
  std::cerr << "broken promise: " << promise << '\n' << detail << '\n';
  std::abort();
}

void require_same(std::string_view a, std::string_view b, std::string_view promise) {
  if (a == b) return;
  constexpr std::size_t margin = 150;
  const std::size_t same = std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
  const std::size_t from = same - std::min(same, margin);
  require(
      false, promise,
      std::string(a.substr(from, 2 * margin)).append("\n-- against --\n").append(b.substr(from, 2 * margin)));
}

std::map<std::string, std::string> files_in(std::string_view input) {
  constexpr std::string_view mark = "\n== ";
  const auto take_until = [&](std::string_view end) {
    const std::string_view piece = input.substr(0, input.find(end));
    input.remove_prefix(std::min(input.size(), piece.size() + end.size()));
    return std::string(piece);
  };
  std::map<std::string, std::string> files{{"", take_until(mark)}};
  while (!input.empty()) {
    std::string& content = files[take_until("\n")];
    content = take_until(mark);
  }
  return files;
}

}  // namespace zonetrace::fuzz
