#include <map>
#include <tuple>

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
  std::ranges::stable_sort(sorted, std::greater(), [](const Difference& d) { return d.dur - d.typical_dur; });
  return sorted;
}

/// Instances are alike if they have one base name and one process or, where that is unknown, one thread.
using FamilyKey = std::tuple<std::uint32_t, Upid, Utid>;
struct Family {
  std::vector<RowId> instances;
  /// The instance of median duration and its shares, which are worked out on first use.
  RowId typical = none;
  std::vector<Share> shares;
};
using Families = std::map<FamilyKey, Family>;

FamilyKey family_key(const Explainer& explainer, RowId slice) {
  const SliceTrack& track = explainer.model().slice_track(slice);
  const Upid upid = explainer.model().process_of(track);
  return {explainer.base_names().id_of(slice), upid, upid == none ? track.utid : none};
}

/// Null if it has too few of its kind.
const Family* family_of(Explainer& explainer, Families& families, RowId slice) {
  const Model& m = explainer.model();
  if (slice == none || m.slice_track(slice).kind != SliceKind::thread) return nullptr;
  Family& family = families[family_key(explainer, slice)];
  auto& [instances, typical, shares] = family;
  if (instances.size() < fewest_instances) return nullptr;
  if (typical != none) return &family;

  const auto middle = instances.begin() + static_cast<std::ptrdiff_t>((instances.size() - 1) / 2);
  std::ranges::nth_element(instances, middle, {},
                           [&](RowId one) { return std::pair(m.slices.dur[one].extent(), one); });
  typical = *middle;
  shares = explainer.explain({typical, m.slice_track(typical).utid, reach_of_slice(m, typical)});
  return &family;
}

Table typical_table(Explainer& explainer, Families& families, const Subjects& subjects) {
  static const std::vector<Column> columns = typical_schema().result_columns();
  TableBuilder rows(columns);
  for (const Subject& subject : subjects.list) {
    const Family* family = family_of(explainer, families, subject.slice);
    if (family == nullptr) continue;
    for (const Difference& d : differences(explainer, explainer.explain(subject), family->shares)) {
      rows.add_row({subject.slice, family->typical, family->instances.size(),
                    explainer.base_names()[d.base_name], name_of(d.cause), d.dur, d.typical_dur,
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

}  // namespace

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

std::function<Table(const Subjects&)> typical_comparer(const std::shared_ptr<Explainer>& explainer) {
  const Model& m = explainer->model();
  const auto families = std::make_shared<Families>();
  for (RowId slice = 0; slice < m.slices.ts.size(); ++slice) {
    if (m.slice_track(slice).kind == SliceKind::thread && m.slices.dur[slice].is_known())
      (*families)[family_key(*explainer, slice)].instances.push_back(slice);
  }
  return [=](const Subjects& subjects) { return typical_table(*explainer, *families, subjects); };
}

}  // namespace zonetrace::trace
