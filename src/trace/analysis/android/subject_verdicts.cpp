#include "trace/analysis/android/subject_verdicts.hpp"

#include <map>

#include "trace/analysis/android/startups.hpp"
#include "trace/analysis/results.hpp"

namespace zonetrace::trace {

struct SubjectVerdicts::Starts {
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

const StartupCost* SubjectVerdicts::main_cost_of_start(const Subject& subject) {
  if (subject.slice == none || explainer().model().slice_track(subject.slice).kind != SliceKind::async)
    return nullptr;
  if (!starts_) starts_ = std::make_shared<Starts>(explainer());
  const auto start = starts_->by_marker.find(subject.slice);
  if (start == starts_->by_marker.end()) return nullptr;
  const auto [known, is_new] = starts_->main_costs.try_emplace(start->second);
  if (is_new) known->second = main_cost(starts_->costs.of(*start->second));
  return &known->second;
}

Verdict SubjectVerdicts::verdict(const Subject& subject) {
  const StartupCost* cost = main_cost_of_start(subject);
  return cost != nullptr ? cost->verdict : diagnoses_.verdict(subject);
}

std::string_view SubjectVerdicts::advice(const Subject& subject, const Verdict& verdict) {
  const StartupCost* cost = main_cost_of_start(subject);
  return cost != nullptr ? cost->advice : advice_for(verdict);
}

Table diagnosis_table(SubjectVerdicts& verdicts, const Subjects& subjects) {
  refuse_too_much_overlap(verdicts.explainer(), subjects);
  static const std::vector<Column> columns = diagnosis_schema().result_columns();
  TableBuilder rows(columns);
  for (const Subject& subject : subjects.list) {
    const Verdict verdict = verdicts.verdict(subject);
    const bool has_ended =
        subject.slice == none || verdicts.explainer().model().slices.dur[subject.slice].is_known();
    rows.add_row({id_or_null(subject.slice), has_ended ? Value(subject.span.length()) : Value(),
                  name_of(verdict.diagnosis), verdict.cost, verdict.evidence,
                  verdicts.advice(subject, verdict)});
  }
  return with_notes(std::move(rows).finish(), subjects.notes);
}

}  // namespace zonetrace::trace
