#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/tuner/state.hpp"

namespace zonetrace::tuning {

/// "size 64-127, key "shadows", efficiency cores"; empty for the plain context.
std::string describe(const ContextName& name);

/// An option beside its context's best.
struct Standing {
  const OptionState* option;
  /// The share by which it costs more, and the standard error of that. Empty where nothing is known.
  std::optional<double> behind;
  std::optional<double> error;
};

/// The best first, then by cost; a budget's by value, downwards.
std::vector<Standing> standings(const State& state, const ContextState& context);

std::string explain(const State& state);

}  // namespace zonetrace::tuning
