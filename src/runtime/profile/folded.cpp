#include "runtime/profile/folded.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "runtime/text/escape.hpp"

namespace zonetrace::profiles {
namespace {

/// The most of the whole, from 0 to 1, that rounding may move between paths before a finer unit is taken.
constexpr double tolerated_shift = 0.025;

/// Each path's own weight, by its id. What rounding takes from one path goes to the next, so a thousand tiny
/// paths weigh together what they took, and so does every subtree.
std::vector<std::int64_t> own_weights(const CallTree& tree, Weight weight) {
  const std::int64_t unit = weight == Weight::milliseconds   ? 1'000'000
                            : weight == Weight::microseconds ? 1000
                                                             : 1;
  const auto number = weight == Weight::samples ? &Measures::samples
                      : weight == Weight::calls ? &Measures::calls
                                                : &Measures::self;
  std::vector<std::int64_t> weights(tree.path_count() + 1);
  std::int64_t carried = unit / 2;
  // The sum is rounded up, and that goes to the rounded path whose share it changes least.
  CallTree::Id heaviest = CallTree::root;
  for (const CallTree::Id id : tree.depth_first()) {
    const std::int64_t own = tree[id].measures.*number;
    if (own % unit != 0 && own > tree[heaviest].measures.*number) heaviest = id;
    add_to(carried, own);
    weights[id] = carried / unit;
    carried %= unit;
  }
  if (carried > unit / 2) ++weights[heaviest];
  return weights;
}

bool keeps_shares(const CallTree& tree, Weight unit) {
  const auto time = static_cast<double>(tree.sum(&Measures::self));
  if (time == 0) return true;
  const std::vector<std::int64_t> weights = own_weights(tree, unit);
  const double whole = std::accumulate(weights.begin(), weights.end(), 0.0);
  double gained = 0;
  for (CallTree::Id id = 1; id <= tree.path_count(); ++id) {
    gained += std::max(
        static_cast<double>(weights[id]) / whole - static_cast<double>(tree[id].measures.self) / time, 0.0);
  }
  return gained <= tolerated_shift;
}

/// JavaScript ends a line at the last two, so speedscope would drop the stack.
bool breaks_line(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x2028 || code == 0x2029;
}

}  // namespace

Weight unit_that_keeps_shares(const CallTree& tree, Weight coarsest) {
  if (coarsest == Weight::milliseconds && keeps_shares(tree, coarsest)) return coarsest;
  return keeps_shares(tree, Weight::microseconds) ? Weight::microseconds : Weight::nanoseconds;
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

std::string folded_text(const CallTree& tree, Weight weight, bool has_losses) {
  if (weight == Weight::automatic) {
    weight = tree.sum(&Measures::samples) > 0 ? Weight::samples
                                              : unit_that_keeps_shares(tree, Weight::milliseconds);
  }
  const std::vector<std::int64_t> weights = own_weights(tree, weight);
  std::string out;
  std::string stack;
  std::vector<std::size_t> size_at_level{0};
  for (const CallTree::Id id : tree.depth_first()) {
    const CallTree::Node& node = tree[id];
    size_at_level.resize(node.level);
    stack.resize(size_at_level.back());
    stack.append(node.level > 1 ? ";" : "").append(folded_name(node.name));
    size_at_level.push_back(stack.size());
    if (weights[id] > 0) out.append(stack).append(" ").append(std::to_string(weights[id])).append("\n");
  }
  if (has_losses) out.append(folded_loss_mark).append(" 0\n");
  return out;
}

}  // namespace zonetrace::profiles
