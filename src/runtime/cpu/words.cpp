#include "runtime/cpu/words.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace zonetrace::cpu {
namespace {

template <class Integer>
std::optional<Integer> parse_whole(std::string_view text) {
  const bool hexadecimal = text.size() > 2 && same_letters(text.substr(0, 2), "0x");
  if (hexadecimal) text.remove_prefix(2);
  Integer value = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value, hexadecimal ? 16 : 10);
  if (error != std::errc() || end != last) return std::nullopt;
  return value;
}

}  // namespace

bool same_letters(std::string_view a, std::string_view b) {
  return a.size() == b.size() && std::equal(a.begin(), a.end(), b.begin(), [](char x, char y) {
           return text::to_lower(x) == text::to_lower(y);
         });
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::transform(lower.begin(), lower.end(), lower.begin(), text::to_lower);
  return lower;
}

std::string single_spaced(std::string_view text) {
  std::string words;
  for (std::string_view word; !(word = take_word(text)).empty();)
    words.append(words.empty() ? "" : " ").append(word);
  return words;
}

std::string lines_where(std::string_view text, bool (*keep)(std::string_view line)) {
  std::string kept;
  while (!text.empty()) {
    if (const std::string_view line = take_line(text); keep(line)) kept.append(line).append("\n");
  }
  return kept;
}

std::optional<std::int64_t> parse_integer(std::string_view text, std::int64_t least, std::int64_t most) {
  const auto value = parse_whole<std::int64_t>(text);
  return value && *value >= least && *value <= most ? value : std::nullopt;
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text) {
  return parse_whole<std::uint64_t>(text);
}

std::optional<CpuList> parse_cpu_list(std::string_view text) {
  CpuList cpus;
  for (std::string_view word; !(word = take_word(text)).empty();) {
    while (!word.empty()) {
      const std::string_view range = take_until(word, ',');
      const std::size_t dash = range.find('-');
      const auto first = parse_cpu_number(range.substr(0, dash));
      const auto last = dash == std::string_view::npos ? first : parse_cpu_number(range.substr(dash + 1));
      if (!first || !last || *last < *first || cpus.size() >= cpu_limit) return std::nullopt;
      for (int cpu = *first; cpu <= *last; ++cpu) cpus.push_back(cpu);
    }
  }
  std::sort(cpus.begin(), cpus.end());
  cpus.erase(std::unique(cpus.begin(), cpus.end()), cpus.end());
  return cpus;
}

std::string format_cpu_list(std::span<const int> cpus) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] - 1 == cpus[last]) ++last;
    if (!text.empty()) text += ',';
    text += std::to_string(cpus[first]);
    if (last > first) text.append("-").append(std::to_string(cpus[last]));
  }
  return text;
}

std::string name_cpus(std::span<const int> cpus) {
  return (cpus.size() == 1 ? "CPU " : "CPUs ") + format_cpu_list(cpus);
}

std::string format_hex(std::uint64_t value, int digits) {
  std::array<char, 16> buffer{};
  char* end = std::to_chars(buffer.data(), buffer.data() + buffer.size(), value, 16).ptr;
  const auto padding = std::max<std::ptrdiff_t>(0, digits - (end - buffer.data()));
  return std::string("0x").append(padding, '0').append(buffer.data(), end);
}

std::string format_khz(std::int64_t khz) {
  if (khz < 999'500) return std::to_string((khz + 500) / 1000) + " MHz";
  const std::int64_t hundredths = (khz + 5000) / 10'000;
  return std::to_string(hundredths / 100) + "." + std::to_string(100 + hundredths % 100).substr(1) + " GHz";
}

}  // namespace zonetrace::cpu
