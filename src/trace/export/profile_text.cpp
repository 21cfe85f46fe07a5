#include "trace/export/profile_text.hpp"

#include "runtime/profile/folded.hpp"

namespace zonetrace::trace {
namespace {

Weight folded_weight(const LoadedProfile& profile, const profiles::CallTree& tree, Metric metric,
                     const ProfileTextOptions& options) {
  // Unless told otherwise, a saved profile gives what Profile::folded() does.
  if (!options.metric && !options.unit && has_metric(tree, Metric::samples)) metric = Metric::samples;
  if (unit_of(metric) != Unit::duration) return metric == Metric::calls ? Weight::calls : Weight::samples;
  if (!options.unit) {
    return profiles::unit_that_keeps_shares(
        tree, profile.source == ProfileSource::trace ? Weight::microseconds : Weight::milliseconds);
  }
  const std::string& unit = *options.unit;
  return unit == "ms" ? Weight::milliseconds : unit == "us" ? Weight::microseconds : Weight::nanoseconds;
}

/// Folded stacks have one number and no unit, so bytes are written as samples are, and CPU time as time is.
void move_weights_for_folding(profiles::CallTree& tree, Metric metric) {
  const auto place = measure_of(metric == Metric::cpu            ? Metric::time
                                : unit_of(metric) == Unit::bytes ? Metric::samples
                                                                 : metric);
  for (profiles::CallTree::Id id = 1; id <= tree.path_count(); ++id)
    tree.measures(id).*place = tree.measures(id).*measure_of(metric);
}

}  // namespace

Result<std::string> profile_text(const LoadedProfile& profile, ProfileFormat format,
                                 const ProfileTextOptions& options) {
  profiles::CallTree tree = profile.data.merged();
  if (tree.path_count() == 0) return Error{"there are no zones to convert"};
  const auto metric = choose_metric(tree, options.metric);
  if (!metric) return metric.error();
  if (format == ProfileFormat::folded) {
    move_weights_for_folding(tree, *metric);
    return profiles::folded_text(tree, folded_weight(profile, tree, *metric, options),
                                 !profile.data.run.losses.empty());
  }
  if (format == ProfileFormat::speedscope) return speedscope_json(profile.data, *metric, options.title);
  if (format == ProfileFormat::svg) return flame_graph_svg(weigh(std::move(tree), *metric), options.title);
  return Profile(profile.data).json();
}

}  // namespace zonetrace::trace
