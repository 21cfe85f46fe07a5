#include "trace/analysis/why/typical.hpp"

#include "trace/analysis/results.hpp"
#include "trace/analysis/why/why.hpp"

namespace zonetrace::trace {
namespace {

constexpr std::size_t fewest_instances = 3;

struct Difference {
  std::uint32_t base_name;
  Cause cause;
  std::int64_t dur = 0;
  std::int64_t typical_dur = 0;
};

/// By innermost slice and cause, with what grew most first.
std::vector<Difference> differences(const Explainer& explainer, const std::vector<Share>& own,
                                    const std::vector<Share>& typical) {
  std::map<std::pair<std::uint32_t, Cause>, Difference> parts;
  const auto add = [&](const std::vector<Share>& shares, std::int64_t Difference::*side) {
    for (const Share& share : shares) {
      if (share.dur == 0 || share.slice == none) continue;
      const Difference empty{explainer.base_names().id_of(share.slice), explainer.reason(share.reason).cause};
      parts.try_emplace({empty.base_name, empty.cause}, empty).first->second.*side += share.dur;
    }
  };
  add(own, &Difference::dur);
  add(typical, &Difference::typical_dur);
  std::vector<Difference> sorted;
  sorted.reserve(parts.size());
  for (const auto& [key, difference] : parts) sorted.push_back(difference);
  std::stable_sort(sorted.begin(), sorted.end(), [](const Difference& a, const Difference& b) {
    return a.dur - a.typical_dur > b.dur - b.typical_dur;
  });
  return sorted;
}

}  // namespace

TypicalInstances::TypicalInstances(Explainer& explainer) : explainer_(explainer) {
  const Model& m = explainer.model();
  for (RowId slice = 0; slice < m.slices.ts.size(); ++slice) {
    if (m.slice_track(slice).kind == SliceKind::thread && m.slices.dur[slice].is_known())
      families_[family_of(slice)].instances.push_back(slice);
  }
}

TypicalInstances::Family TypicalInstances::family_of(RowId slice) const {
  const SliceTrack& track = explainer_.model().slice_track(slice);
  const Upid upid = explainer_.model().process_of(track);
  return {explainer_.base_names().id_of(slice), upid, upid == none ? track.utid : none};
}

const TypicalInstances::Typical* TypicalInstances::typical_for(RowId slice) {
  const Model& m = explainer_.model();
  if (slice == none || m.slice_track(slice).kind != SliceKind::thread) return nullptr;
  const auto family = families_.find(family_of(slice));
  if (family == families_.end() || family->second.instances.size() < fewest_instances) return nullptr;
  Typical& typical = family->second;
  if (typical.slice != none) return &typical;

  const auto middle =
      typical.instances.begin() + static_cast<std::ptrdiff_t>((typical.instances.size() - 1) / 2);
  std::nth_element(typical.instances.begin(), middle, typical.instances.end(), [&](RowId a, RowId b) {
    return std::pair(m.slices.dur[a].extent(), a) < std::pair(m.slices.dur[b].extent(), b);
  });
  explain_subject(explainer_, {*middle, m.slice_track(*middle).utid, reach_of_slice(m, *middle)},
                  typical.shares);
  typical.slice = *middle;
  return &typical;
}

TableSchema typical_schema() {
  TableSchema t("why_typical", "a cause in a slice, against the typical slice of its base name");
  t.add("slice_id", as::slice, "the slice");
  t.add("typical_id", as::slice, "the one of median duration");
  t.add("instances", as::count, "among how many");
  t.add("in_slice", as::label, "the base name of the innermost slice that the time fell in");
  t.add("cause", as::label, "as in `why`");
  t.add("dur", as::duration, "its time in this slice");
  t.add("typical_dur", as::duration, "its time in the typical one");
  t.add("extra_dur", as::duration, "the difference");
  return t;
}

Table TypicalInstances::compare(const Subjects& subjects) {
  static const std::vector<Column> columns = typical_schema().result_columns();
  TableBuilder rows(columns);
  std::vector<Share> shares;
  for (const Subject& subject : subjects.list) {
    const Typical* typical = typical_for(subject.slice);
    if (typical == nullptr) continue;
    shares.clear();
    explain_subject(explainer_, subject, shares);
    for (const Difference& d : differences(explainer_, shares, typical->shares)) {
      rows.add_row({subject.slice, typical->slice, typical->instances.size(),
                    explainer_.base_names()[d.base_name], name_of(d.cause), d.dur, d.typical_dur,
                    d.dur - d.typical_dur});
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

Table typical_table(Explainer& explainer, const Subjects& subjects) {
  return TypicalInstances(explainer).compare(subjects);
}

}  // namespace zonetrace::trace
