#include "trace/analysis/why/slice_diagnoses.hpp"

#include <map>

#include "trace/analysis/android/startups.hpp"
#include "trace/analysis/results.hpp"
#include "trace/analysis/why/why.hpp"

namespace zonetrace::trace {

struct SliceDiagnoses::Starts {
  explicit Starts(Explainer& explainer)
      : all(find_startups_in_full(explainer.model())), costs(explainer, all) {
    for (const Startup& start : all) {
      for (const RowId marker : start.markers) by_marker[marker] = &start;
    }
  }

  const std::vector<Startup> all;
  StartupCosts costs;
  std::map<RowId, const Startup*> by_marker;
  std::map<const Startup*, StartupCost> main_costs;
};

const StartupCost* SliceDiagnoses::main_cost_of_start(const Subject& subject) {
  const Model& m = diagnostician_.model();
  if (subject.slice == none || m.slice_track(subject.slice).kind != SliceKind::async) return nullptr;
  if (!starts_) starts_ = std::make_shared<Starts>(explainer());
  const auto start = starts_->by_marker.find(subject.slice);
  if (start == starts_->by_marker.end()) return nullptr;
  const auto [known, is_new] = starts_->main_costs.try_emplace(start->second);
  if (is_new) known->second = main_cost(starts_->costs.of(*start->second));
  return &known->second;
}

std::string_view SliceDiagnoses::advice(const Subject& subject, const Verdict& verdict) {
  const StartupCost* cost = main_cost_of_start(subject);
  return cost != nullptr ? cost->advice : advice_for(verdict.diagnosis);
}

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
  if (const StartupCost* cost = main_cost_of_start(subject)) return cost->verdict;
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

Table diagnosis_table(SliceDiagnoses& diagnoses, const Subjects& subjects) {
  refuse_too_much_overlap(diagnoses.explainer(), subjects);
  static const std::vector<Column> columns = diagnosis_schema().result_columns();
  TableBuilder rows(columns);
  for (const Subject& subject : subjects.list) {
    const Verdict verdict = diagnoses.verdict(subject);
    const bool has_ended =
        subject.slice == none || diagnoses.explainer().model().slices.dur[subject.slice].is_known();
    rows.add_row({id_or_null(subject.slice), has_ended ? Value(subject.span.length()) : Value(),
                  name_of(verdict.diagnosis), verdict.cost, verdict.evidence,
                  diagnoses.advice(subject, verdict)});
  }
  return with_notes(std::move(rows).finish(), subjects.notes);
}

std::shared_ptr<SliceDiagnoses> shared_diagnoses(const std::shared_ptr<Explainer>& explainer,
                                                 const SliceDiagnoses* other) {
  return {new SliceDiagnoses(*explainer, other),
          [explainer](const SliceDiagnoses* diagnoses) { delete diagnoses; }};
}

}  // namespace zonetrace::trace
