#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/tuner/space.hpp"

namespace zonetrace::tuning {

/// What ZONETRACE_TUNER_FREEZE, ZONETRACE_TUNER_FORCE and ZONETRACE_TUNER_SEED ask of one tuner.
struct Overrides {
  bool frozen = false;
  std::optional<Point> forced;
  std::optional<std::uint64_t> seed;
  /// What could not be obeyed. It has been printed too, as whoever set the variable is waiting for it.
  std::string problem;
};

Overrides overrides_for(std::string_view name, const Space& space);

}  // namespace zonetrace::tuning
