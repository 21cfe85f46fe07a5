#include "trace/model/gaps.hpp"

namespace zonetrace::trace {
namespace {

void add_stretch(std::vector<Interval>& stretches, Interval gap) {
  if (!stretches.empty() && gap.from <= stretches.back().to) {
    stretches.back().to = std::max(stretches.back().to, gap.to);
  } else {
    stretches.push_back(gap);
  }
}

}  // namespace

std::optional<GapReason> gap_reason_named(std::string_view name) {
  const auto* found = std::ranges::find(gap_reason_names, name);
  if (found == std::end(gap_reason_names)) return std::nullopt;
  return static_cast<GapReason>(found - std::begin(gap_reason_names));
}

GapIndex::GapIndex(std::span<const Gap> gaps) {
  for (const Gap& gap : gaps) {
    if (gap.span().length() == 0) continue;
    add_stretch(any_, gap.span());
    add_stretch(by_cpu_[gap.cpu], gap.span());
    if (gap.hides_all_events()) add_stretch(hiding_all_, gap.span());
  }
}

std::optional<Interval> GapIndex::first_on(std::uint32_t cpu, Interval span) const {
  std::optional<Interval> first;
  for (const std::uint32_t key : {cpu, none}) {
    const auto stretches = by_cpu_.find(key);
    const auto gap = stretches == by_cpu_.end() ? std::nullopt : first_of(stretches->second, span);
    if (gap && (!first || gap->from < first->from)) first = gap;
  }
  return first;
}

}  // namespace zonetrace::trace
