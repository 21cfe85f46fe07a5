#include "trace/analysis/why/slice_diagnoses.hpp"

#include "trace/analysis/results.hpp"
#include "trace/analysis/why/why.hpp"

namespace zonetrace::trace {

const Typical& SliceDiagnoses::typical_for(const Subject& subject) {
  static const Typical nothing;
  const std::uint32_t family = families_->family_of(subject.slice);
  if (family == none) return nothing;
  if (typical_[family]) return *typical_[family];
  const Model& m = diagnostician_.model();
  const std::vector<RowId> instances = families_->instances(family);
  std::vector<Work> sample;
  for (const std::size_t rank : typical_ranks(instances.size())) {
    const RowId slice = instances[rank];
    sample.push_back({{{slice, m.slice_track(slice).utid, reach_of_slice(m, slice)}}});
  }
  return typical_[family].emplace(diagnostician_.mean_of(sample));
}

Verdict SliceDiagnoses::verdict(const Subject& subject) {
  Verdict verdict = diagnostician_.verdict({{subject}}, typical_for(subject));
  if (subject.slice == none || is_whole_so_far(diagnostician_.model(), subject.slice) ||
      verdict.diagnosis == Diagnosis::unknown)
    return verdict;
  verdict.diagnosis = Diagnosis::unknown;
  verdict.evidence.insert(0, "the trace holds only a part of it, in which ");
  return verdict;
}

void SliceDiagnoses::of_shares(const Subject& subject, std::span<const Share> shares,
                               std::vector<Diagnosis>& out) {
  diagnostician_.of_shares(subject, shares, typical_for(subject), out);
}

TableSchema diagnosis_schema() {
  TableSchema t("why_diagnosis", "a slice, with what made it slower than the typical one of its base name");
  t.add("slice_id", as::slice, "the slice");
  t.add("dur", as::duration, "its duration");
  t.add("diagnosis", as::label, "such as `little_core` or `timed_sleep`");
  t.add("cost", as::duration, "the time that this added; all its time, if the slice is no slower than usual");
  t.add("detail", as::text, "the evidence, in words");
  t.add("advice", as::text, "what to do");
  return t;
}

std::shared_ptr<SliceDiagnoses> shared_diagnoses(const std::shared_ptr<Explainer>& explainer,
                                                 const SliceDiagnoses* other) {
  return {new SliceDiagnoses(*explainer, other),
          [explainer](const SliceDiagnoses* diagnoses) { delete diagnoses; }};
}

}  // namespace zonetrace::trace
