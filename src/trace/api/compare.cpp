#include "zonetrace/compare.hpp"

#include <fmt/format.h>

#include "trace/analysis/diff/diff.hpp"
#include "trace/api/zones_of_run.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace {
namespace {

std::string name_of_run(const Run& run, const std::string& fallback) {
  const auto* path = std::get_if<std::string>(&run.source);
  return !run.name.empty() ? run.name : path != nullptr ? *path : fallback;
}

Result<Comparison> compare_sides(const std::array<std::span<const Run>, 2>& sides, const ZoneOptions& options,
                                 const DiffRules& rules, bool sets) {
  if (options.view == ZoneView::bottom_up)
    return Error{"a diff has the views top-down and flat", ErrorKind::bad_argument};
  if (!(rules.fail_above.value_or(0) >= 0 && rules.min_share >= 0))
    return Error{"the threshold and the least share are percentages, such as 10", ErrorKind::bad_argument};

  trace::DiffBuilder builder({rules, options.weight, options.view == ZoneView::flat, sets, options.filter});
  std::vector<std::string> notes, warnings;
  for (std::size_t side = 0; side < 2; ++side) {
    for (std::size_t i = 0; i < sides[side].size(); ++i) {
      const std::string name =
          name_of_run(sides[side][i], fmt::format("{} run {}", trace::diffing::side_names[side], i + 1));
      if (options.load.cancelled && options.load.cancelled()) return Error{"cancelled"};
      const auto run = trace::zones_of(sides[side][i], options);
      const auto set_aside = builder.add(side, name, run);
      if (!set_aside) return set_aside.error();
      if (*set_aside) continue;
      for (const std::string& warning : run->warnings)
        warnings.push_back(fmt::format("{}: {}", name, warning));
      if (sets) continue;
      for (const std::string& note : run->notes) notes.push_back(fmt::format("{}: {}", name, note));
    }
  }
  Result<trace::Diff> diff = builder.finish();
  if (!diff) {
    Error error = diff.error();
    for (const SetAside& run : builder.set_aside())
      error.message += fmt::format("\nset aside {}: {}", run.name, run.reason);
    return error;
  }
  for (std::string& note : notes) diff->table.add_note(std::move(note));
  diff->warnings.insert(diff->warnings.begin(), warnings.begin(), warnings.end());
  return static_cast<Comparison&&>(*diff);
}

}  // namespace

Result<HotSpotReport> hot_spots(const Run& run, const ZoneOptions& options, double min_share) {
  return trace::without_throwing<HotSpotReport>([&]() -> Result<HotSpotReport> {
    const auto zones = trace::zones_of(run, options);
    const auto found =
        zones ? hot_spots_of(*zones, options.weight,
                             {.view = options.view, .min_share = min_share, .for_drawing = false})
              : zones.error();
    if (!found) return found.error();
    return HotSpotReport{found->table, zones->warnings};
  });
}

Result<Comparison> diff(const Run& before, const Run& after, const ZoneOptions& options,
                        const DiffRules& rules) {
  return trace::without_throwing<Comparison>([&] {
    return compare_sides({std::span(&before, 1), std::span(&after, 1)}, options, rules, false);
  });
}

Result<Comparison> diff_sets(const std::vector<Run>& before, const std::vector<Run>& after,
                             const ZoneOptions& options, const DiffRules& rules) {
  return trace::without_throwing<Comparison>([&] {
    return compare_sides({before, after}, options, rules, true);
  });
}

}  // namespace zonetrace
