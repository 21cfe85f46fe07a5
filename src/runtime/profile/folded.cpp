#include "runtime/profile/folded.hpp"

#include <vector>

#include "runtime/text/escape.hpp"

namespace zonetrace::profiles {
namespace {

std::int64_t rounded_up(std::int64_t value, std::int64_t unit) { return value / unit + (value % unit != 0); }

/// JavaScript ends a line at the last two, so speedscope would drop the stack.
bool breaks_line(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x2028 || code == 0x2029;
}

}  // namespace

Weight chosen_weight(const CallTree& tree, Weight weight) {
  if (weight != Weight::automatic) return weight;
  return tree.sum(&Measures::samples) > 0 ? Weight::samples : Weight::milliseconds;
}

std::int64_t weight_of(const Measures& measures, Weight weight) {
  if (weight == Weight::samples) return measures.samples;
  if (weight == Weight::calls) return measures.calls;
  if (weight == Weight::milliseconds) return rounded_up(measures.self, 1'000'000);
  if (weight == Weight::microseconds) return rounded_up(measures.self, 1000);
  return measures.self;
}

std::string folded_name(std::string_view name) {
  std::string safe;
  while (!name.empty()) {
    const text::Character c = text::first_character(name);
    if (!c.valid || breaks_line(c.code)) {
      safe += '_';
    } else {
      safe += c.code == ';' ? ":" : name.substr(0, c.size);
    }
    name.remove_prefix(c.size);
  }
  if (safe.empty()) return "(unnamed)";

  // Readers trim spaces, and flamegraph.pl takes a last number for the first weight of a diff.
  for (char* edge : {&safe.front(), &safe.back()}) {
    if (*edge == ' ') *edge = '_';
  }
  const std::size_t before_number = safe.find_last_not_of("0123456789.");
  if (before_number != std::string::npos && safe[before_number] == ' ') safe[before_number] = '_';

  // A comment or a prompt, a separator, and the marks of kernel, waker, inlined and compiled frames.
  const std::size_t word = std::min(safe.find(' '), safe.size());
  const std::string_view first(safe.data(), word);
  const bool like_a_prompt =
      (first.ends_with('$') || first.ends_with('#')) && first.find(':') != std::string_view::npos;
  if (first == "$" || like_a_prompt || first.find_first_not_of('#') == std::string_view::npos)
    safe.replace(word, 1, "_");
  if (safe.starts_with("```")) safe.insert(0, "_");
  if (safe == "-" || safe == "--") safe += '_';
  for (const std::string_view mark : {"_[k]", "_[w]", "_[i]", "_[j]"}) {
    if (safe.ends_with(mark)) safe += '_';
  }
  return safe;
}

std::string folded_text(const CallTree& tree, Weight weight) {
  weight = chosen_weight(tree, weight);
  std::string out;
  std::string stack;
  std::vector<std::size_t> size_at_level{0};
  for (const CallTree::Id id : tree.depth_first()) {
    const CallTree::Node& node = tree[id];
    size_at_level.resize(node.level);
    stack.resize(size_at_level.back());
    stack.append(node.level > 1 ? ";" : "").append(folded_name(node.name));
    size_at_level.push_back(stack.size());
    if (const std::int64_t own = weight_of(node.measures, weight); own > 0) {
      out.append(stack).append(" ").append(std::to_string(own)).append("\n");
    }
  }
  return out;
}

}  // namespace zonetrace::profiles
