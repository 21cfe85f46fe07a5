#include <map>

#include "trace/analysis/view_maker.hpp"
#include "trace/analysis/why/why.hpp"

namespace zonetrace::trace {
namespace {

constexpr std::size_t fewest_instances = 3;

/// Instances are alike if they have one base name and one process or, where that is unknown, one thread.
using Family = std::tuple<std::uint32_t, Upid, Utid>;

Family family_of(const Explainer& explainer, RowId slice) {
  const Lane& lane = explainer.model().lane_of(slice);
  const Upid upid = explainer.model().process_of(lane);
  return {explainer.group_of(slice), upid, upid == none ? lane.utid : none};
}

struct Typical {
  std::vector<RowId> instances;
  /// The one of median duration.
  RowId slice = none;
};

std::map<Family, Typical> typical_instances(const Explainer& explainer, const Subjects& subjects) {
  const Model& m = explainer.model();
  std::map<Family, Typical> families;
  for (const Subject& subject : subjects.list) {
    if (subject.slice != none) families[family_of(explainer, subject.slice)];
  }
  for (RowId slice = 0; slice < m.slices.ts.size(); ++slice) {
    if (m.lane_of(slice).kind != SliceKind::thread || !m.slices.dur[slice].is_known()) continue;
    const auto family = families.find(family_of(explainer, slice));
    if (family != families.end()) family->second.instances.push_back(slice);
  }
  for (auto& [family, typical] : families) {
    if (typical.instances.size() < fewest_instances) continue;
    const auto middle =
        typical.instances.begin() + static_cast<std::ptrdiff_t>((typical.instances.size() - 1) / 2);
    std::nth_element(typical.instances.begin(), middle, typical.instances.end(), [&](RowId a, RowId b) {
      return std::pair(m.slices.dur[a].extent(), a) < std::pair(m.slices.dur[b].extent(), b);
    });
    typical.slice = *middle;
  }
  return families;
}

struct Difference {
  std::uint32_t group;
  Cause cause;
  std::int64_t dur = 0;
  std::int64_t typical_dur = 0;
};

/// By innermost slice and cause, with what grew most first.
std::vector<Difference> differences(Explainer& explainer, const Subject& subject, RowId typical) {
  const Model& m = explainer.model();
  std::map<std::pair<std::uint32_t, Cause>, Difference> parts;
  const auto add = [&](Utid utid, Interval span, std::int64_t Difference::*side) {
    explainer.for_each_part(utid, span, [&](const Segment& segment, Interval part) {
      if (part.length() == 0 || segment.slice == none) return;
      const Difference empty{explainer.group_of(segment.slice), explainer.reason(segment.reason).cause};
      parts.try_emplace({empty.group, empty.cause}, empty).first->second.*side += part.length();
    });
  };
  add(subject.utid, subject.span, &Difference::dur);
  add(m.lane_of(typical).utid, reach_of_slice(m, typical), &Difference::typical_dur);
  std::vector<Difference> sorted;
  sorted.reserve(parts.size());
  for (const auto& [key, difference] : parts) sorted.push_back(difference);
  std::stable_sort(sorted.begin(), sorted.end(), [](const Difference& a, const Difference& b) {
    return a.dur - a.typical_dur > b.dur - b.typical_dur;
  });
  return sorted;
}

}  // namespace

Table typical_table(Explainer& explainer, const Subjects& subjects) {
  const Model& m = explainer.model();
  const std::map<Family, Typical> families = typical_instances(explainer, subjects);
  TableBuilder rows({{"slice_id"},
                     {"typical_id"},
                     {"instances"},
                     {"in_slice"},
                     {"cause"},
                     {"dur", Unit::duration},
                     {"typical_dur", Unit::duration},
                     {"extra_dur", Unit::duration}});
  for (const Subject& subject : subjects.list) {
    if (subject.slice == none || m.lane_of(subject.slice).kind != SliceKind::thread) continue;
    const Typical& typical = families.at(family_of(explainer, subject.slice));
    if (typical.slice == none) continue;
    for (const Difference& d : differences(explainer, subject, typical.slice)) {
      rows.add_row({subject.slice, typical.slice, typical.instances.size(), explainer.group_name(d.group),
                    name_of(d.cause), d.dur, d.typical_dur, d.dur - d.typical_dur});
    }
  }
  Table table = with_notes(std::move(rows).finish(), subjects.notes);
  if (table.empty() && !subjects.list.empty()) {
    table.add_note(
        "there is nothing to compare with: that takes three finished thread slices of one name in one "
        "process");
  }
  return table;
}

}  // namespace zonetrace::trace
