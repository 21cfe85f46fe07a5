#include "runtime/counters/formula.hpp"

#include <string>

#include "runtime/cpu/words.hpp"

namespace zonetrace::counters {

std::optional<Formula> Formula::parse(std::string_view text,
                                      const std::function<Step(std::string_view word)>& resolve) {
  Formula formula;
  std::string waiting;
  std::size_t depth = 0;
  const auto apply_while = [&](std::string_view operators) {
    for (; !waiting.empty() && operators.find(waiting.back()) != std::string_view::npos; waiting.pop_back()) {
      formula.steps_.push_back({static_cast<Step::Kind>(waiting.back())});
      --depth;
    }
  };

  bool wants_operand = true;
  for (text = cpu::trim(text); !text.empty(); text = cpu::trim(text)) {
    const std::string_view word = text.substr(0, text.find_first_of(" +-*/()"));
    const char sign = text.front();
    text.remove_prefix(word.empty() ? 1 : word.size());
    if (wants_operand != (!word.empty() || sign == '(')) return std::nullopt;
    if (!word.empty()) {
      const auto whole = cpu::parse_unsigned(word);
      formula.steps_.push_back(whole ? Step{.value = static_cast<double>(*whole)} : resolve(word));
      if (++depth > deepest) return std::nullopt;
    } else if (sign == ')') {
      apply_while("+-*/");
      if (waiting.empty()) return std::nullopt;
      waiting.pop_back();
    } else {
      if (sign != '(') apply_while(sign == '+' || sign == '-' ? "+-*/" : "*/");
      waiting.push_back(sign);
    }
    wants_operand = word.empty() && sign != ')';
  }
  if (wants_operand) return std::nullopt;
  apply_while("+-*/");
  if (!waiting.empty()) return std::nullopt;
  return formula;
}

}  // namespace zonetrace::counters
