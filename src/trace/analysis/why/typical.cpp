#include <map>

#include "trace/analysis/results.hpp"
#include "trace/analysis/why/why.hpp"

namespace zonetrace::trace {
namespace {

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

/// The instance of median duration in a family, and its shares.
struct Median {
  RowId slice;
  std::size_t instances;
  std::vector<Share> shares;
};

class Medians {
 public:
  explicit Medians(Explainer& explainer) : explainer_(explainer), families_(explainer.model()) {}

  /// Null if it has too few of its kind.
  const Median* like(RowId slice) {
    const std::uint32_t family = families_.family_of(slice);
    if (family == none) return nullptr;
    if (!known_.contains(family)) {
      const Model& m = explainer_.model();
      const std::vector<RowId> instances = families_.instances(family);
      const RowId middle = instances[(instances.size() - 1) / 2];
      known_[family] = {middle, instances.size(),
                        explainer_.explain({middle, m.slice_track(middle).utid, reach_of_slice(m, middle)})};
    }
    return &known_[family];
  }

 private:
  Explainer& explainer_;
  Families families_;
  std::map<std::uint32_t, Median> known_;
};

Table typical_table(Explainer& explainer, Medians& medians, const Subjects& subjects) {
  static const std::vector<Column> columns = typical_schema().result_columns();
  TableBuilder rows(columns);
  for (const Subject& subject : subjects.list) {
    const Median* median = medians.like(subject.slice);
    if (median == nullptr) continue;
    for (const Difference& d : differences(explainer, explainer.explain(subject), median->shares)) {
      rows.add_row({subject.slice, median->slice, median->instances, explainer.base_names()[d.base_name],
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
  return [explainer, medians = std::make_shared<Medians>(*explainer)](const Subjects& subjects) {
    return typical_table(*explainer, *medians, subjects);
  };
}

}  // namespace zonetrace::trace
