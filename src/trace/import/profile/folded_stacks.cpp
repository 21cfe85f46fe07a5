#include <fmt/format.h>

#include <cmath>
#include <optional>
#include <unordered_map>

#include "runtime/profile/folded.hpp"
#include "runtime/text/quantities.hpp"
#include "trace/import/profile/load_profile.hpp"
#include "trace/import/text/line_layout.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace folded_stacks {
namespace {

using profiles::CallTree;

struct Stack {
  std::string_view frames;
  std::int64_t weight = 0;
  /// What follows the weight's decimal point.
  double fraction = 0;
};

/// The next line without its outer blanks, whichever way it ends.
std::string_view take_line(std::string_view& text) {
  const auto end = std::find_if(text.begin(), text.end(), [](char c) { return c == '\n' || c == '\r'; });
  const std::string_view line(text.begin(), end);
  text.remove_prefix(line.size());
  if (!skip_prefix(text, "\r\r\n") && !skip_prefix(text, "\r\n") && !text.empty()) text.remove_prefix(1);
  return trim(line);
}

/// A blank, a comment, a Markdown fence, or the shell's prompt and command.
bool is_no_data(std::string_view line) {
  if (line.empty() || line.starts_with("```")) return true;
  if (line.starts_with("PS "))
    return contains(line, "> ") && (contains(line, ":\\") || line.starts_with("PS /"));
  const std::string_view first = take_word(line);
  const bool names_a_folder = contains(first, ":~") || contains(first, ":/");
  return first == "$" || first.find_first_not_of('#') == npos ||
         (names_a_folder && (first.ends_with('$') || first.ends_with('#')));
}

std::optional<Stack> parse_stack(std::string_view line) {
  const std::size_t gap = line.find_last_of(" \t");
  if (gap == npos) return std::nullopt;
  std::string_view decimals = line.substr(gap + 1);
  const std::string_view whole = take_until(decimals, '.');
  const auto weight = all_digits(whole) ? to_integer<std::int64_t>(whole) : std::nullopt;
  if (!weight || !std::ranges::all_of(decimals, is_digit)) return std::nullopt;
  Stack stack{trim_back(line.substr(0, gap)), *weight};
  double place = 1;
  for (const char digit : decimals) stack.fraction += (digit - '0') * (place /= 10);
  return stack;
}

CallTree::Id add_frames(CallTree& tree, std::string_view frames, std::int64_t line_number) {
  CallTree::Id id = CallTree::root;
  while (!frames.empty()) {
    id = tree.child(id, trim(take_until(frames, ';')));
    if (tree[id].level > deepest_profile) {
      throw Failure(
          fmt::format("line {} has more than {} frames, which is the limit", line_number, deepest_profile));
    }
  }
  return id;
}

/// Weights are whole numbers here. Where that would change the picture, it is better to stop.
void round_fractions(CallTree& tree, const std::unordered_map<CallTree::Id, double>& fractions,
                     LoadedProfile& loaded) {
  if (fractions.empty()) return;
  double error = 0;
  for (const auto& [id, fraction] : fractions) {
    profiles::add_to(tree.measures(id).samples, std::llround(fraction));
    error += std::abs(fraction - std::round(fraction));
  }
  if (error > 0.05 * static_cast<double>(tree.sum(&profiles::Measures::samples))) {
    throw Failure("its weights are fractions too small to round; write them in a smaller unit");
  }
  loaded.warnings.emplace_back("weights with a decimal point were rounded to whole numbers");
}

}  // namespace
}  // namespace folded_stacks

bool is_folded_stacks(std::string_view head, bool is_whole_file) {
  if (contains(head, std::string_view("\0", 1)) || find_event_line(head) != npos) return false;
  int stacks = 0, nested = 0, others = 0;
  while (!head.empty()) {
    const std::string_view line = folded_stacks::take_line(head);
    if (folded_stacks::is_no_data(line) || (head.empty() && !is_whole_file)) continue;
    // A member of a JSON object can end in a number too.
    const bool is_stack = folded_stacks::parse_stack(line) && !line.starts_with('"');
    ++(is_stack ? stacks : others);
    nested += is_stack && contains(line, ";") ? 1 : 0;
  }
  constexpr int title_lines = 3;
  return stacks > others || (nested > 0 && others <= title_lines);
}

LoadedProfile read_folded_stacks(std::string_view text) {
  using namespace folded_stacks;
  LoadedProfile loaded{ProfileSource::folded, {{}, {{"stacks"}}}};
  CallTree& tree = loaded.data.threads[0].tree;
  std::unordered_map<CallTree::Id, double> fractions;
  std::int64_t stacks = 0, with_two_weights = 0, skipped = 0, first_skipped = 0;
  for (std::int64_t line_number = 1; !text.empty(); ++line_number) {
    const std::string_view line = take_line(text);
    if (is_no_data(line)) continue;
    const std::optional<Stack> stack = parse_stack(line);
    if (!stack) {
      if (skipped++ == 0) first_skipped = line_number;
      continue;
    }
    if (stack->frames == profiles::folded_loss_mark) {
      loaded.data.run.losses = {"its recording lost events"};
      continue;
    }
    const CallTree::Id id = add_frames(tree, stack->frames, line_number);
    profiles::add_to(tree.measures(id).samples, stack->weight);
    if (stack->fraction > 0) fractions[id] += stack->fraction;
    ++stacks;
    with_two_weights += parse_stack(stack->frames) ? 1 : 0;
  }
  round_fractions(tree, fractions, loaded);
  if (skipped > 0) {
    loaded.warnings.push_back(
        fmt::format("skipped {} with no weight at the end, as in 'main;draw 12'; the first is line {}",
                    text::format_count(skipped, "line"), first_skipped));
  }
  if (stacks > 1 && with_two_weights == stacks) {
    loaded.warnings.emplace_back(
        "every line ends in two numbers; the first is taken as part of the name. To compare, give the two "
        "files to diff");
  }
  return loaded;
}

}  // namespace zonetrace::trace
