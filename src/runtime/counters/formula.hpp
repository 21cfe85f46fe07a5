#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "runtime/cpu/words.hpp"

namespace zonetrace::counters {

/// Arithmetic over counters: numbers, words, + - * / and brackets.
class Formula {
 public:
  struct Step {
    enum Kind : char { number = 'n', input = 'i', add = '+', subtract = '-', multiply = '*', divide = '/' };
    Kind kind = number;
    std::uint32_t index = 0;
    double value = 0;
  };

  /// `resolve` says what a word stands for. Empty if the text is no formula.
  static std::optional<Formula> parse(std::string_view text,
                                      const std::function<Step(std::string_view word)>& resolve) {
    Formula formula;
    std::string waiting;
    std::size_t depth = 0;
    const auto apply_while = [&](std::string_view operators) {
      for (; !waiting.empty() && operators.find(waiting.back()) != std::string_view::npos;
           waiting.pop_back()) {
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

  /// In postfix order.
  const std::vector<Step>& steps() const { return steps_; }

  /// Empty if a divisor is 0.
  template <class ValueOf>
  std::optional<double> evaluate(ValueOf value_of) const {
    std::array<double, deepest> stack{};
    std::size_t size = 0;
    for (const Step& step : steps_) {
      if (step.kind == Step::number || step.kind == Step::input) {
        stack[size++] = step.kind == Step::number ? step.value : value_of(step.index);
        continue;
      }
      const double right = stack[--size];
      double& left = stack[size - 1];
      if (step.kind == Step::divide && right == 0) return std::nullopt;
      left = step.kind == Step::add        ? left + right
             : step.kind == Step::subtract ? left - right
             : step.kind == Step::multiply ? left * right
                                           : left / right;
    }
    return stack[0];
  }

 private:
  static constexpr std::size_t deepest = 8;

  std::vector<Step> steps_;
};

}  // namespace zonetrace::counters
