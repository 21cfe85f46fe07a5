#include <cstdio>

#include "runtime/cpu/words.hpp"
#include "runtime/files/open_file.hpp"
#include "runtime/profiler/system.hpp"
#include "runtime/text/escape.hpp"
#include "runtime/tuner/impl.hpp"

namespace zonetrace::tuning {
namespace {

std::string variable_text(const char* variable) {
  return std::string(cpu::trim(files::utf8_name(zones::os::path_from_environment(variable))));
}

}  // namespace

Environment::Environment(std::string_view name, const Space& space) {
  const auto complain = [&](const std::string& words) {
    problem = text::printable(words);
    std::fprintf(stderr, "zonetrace: %s\n", problem.c_str());
  };

  const std::string freeze = variable_text("ZONETRACE_TUNER_FREEZE");
  for (std::string_view rest = freeze; !rest.empty();) {
    const std::string_view item = cpu::trim(cpu::take_until(rest, ','));
    for (const std::string_view wanted : {name, {"1"}, {"all"}, {"true"}, {"yes"}, {"on"}}) {
      frozen = frozen || cpu::same_letters(item, wanted);
    }
  }

  const std::string force = variable_text("ZONETRACE_TUNER_FORCE");
  for (std::string_view rest = force; !rest.empty();) {
    std::string_view item = cpu::take_until(rest, ',');
    if (!cpu::contains(item, "=") && !cpu::trim(item).empty()) {
      complain("ZONETRACE_TUNER_FORCE: '" + std::string(item) + "' is not TUNER=OPTION");
    } else if (cpu::same_letters(cpu::trim(cpu::take_until(item, '=')), name)) {
      const Result<Point> point = space.find(cpu::trim(item));
      if (point) forced = *point;
      if (!point) complain("ZONETRACE_TUNER_FORCE: " + std::string(name) + ": " + point.error().message);
    }
  }

  if (const std::string digits = variable_text("ZONETRACE_TUNER_SEED"); !digits.empty()) {
    seed = cpu::parse_unsigned(digits);
    if (!seed) complain("ZONETRACE_TUNER_SEED: '" + digits + "' is no whole number");
  }
}

}  // namespace zonetrace::tuning
