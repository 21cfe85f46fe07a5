#include "runtime/tuner/environment.hpp"

#include <cstdio>

#include "runtime/cpu/words.hpp"
#include "runtime/profiler/system.hpp"
#include "runtime/text/escape.hpp"

namespace zonetrace::tuning {
namespace {

std::string variable_text(const char* variable) {
  const std::u8string value = zones::os::path_from_environment(variable).u8string();
  return std::string(cpu::trim(std::string(value.begin(), value.end())));
}

}  // namespace

Overrides overrides_for(std::string_view name, const Space& space) {
  Overrides overrides;
  const auto complain = [&](const std::string& problem) {
    overrides.problem = text::printable(problem);
    std::fprintf(stderr, "zonetrace: %s\n", overrides.problem.c_str());
  };

  const std::string frozen = variable_text("ZONETRACE_TUNER_FREEZE");
  for (std::string_view rest = frozen; !rest.empty();) {
    const std::string_view item = cpu::trim(cpu::take_until(rest, ','));
    for (const std::string_view wanted : {name, {"1"}, {"all"}, {"true"}, {"yes"}, {"on"}}) {
      overrides.frozen = overrides.frozen || cpu::same_letters(item, wanted);
    }
  }

  const std::string forced = variable_text("ZONETRACE_TUNER_FORCE");
  for (std::string_view rest = forced; !rest.empty();) {
    std::string_view item = cpu::take_until(rest, ',');
    if (!cpu::contains(item, "=") && !cpu::trim(item).empty()) {
      complain("ZONETRACE_TUNER_FORCE: '" + std::string(item) + "' is not TUNER=OPTION");
    } else if (cpu::same_letters(cpu::trim(cpu::take_until(item, '=')), name)) {
      const Result<Point> point = space.find(cpu::trim(item));
      if (point) overrides.forced = *point;
      if (!point) complain("ZONETRACE_TUNER_FORCE: " + std::string(name) + ": " + point.error().message);
    }
  }

  if (const std::string seed = variable_text("ZONETRACE_TUNER_SEED"); !seed.empty()) {
    overrides.seed = cpu::parse_unsigned(seed);
    if (!overrides.seed) complain("ZONETRACE_TUNER_SEED: '" + seed + "' is no whole number");
  }
  return overrides;
}

}  // namespace zonetrace::tuning
