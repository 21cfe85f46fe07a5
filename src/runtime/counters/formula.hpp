#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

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
                                      const std::function<Step(std::string_view word)>& resolve);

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
