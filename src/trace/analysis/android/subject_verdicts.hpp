#pragma once

#include <memory>

#include "trace/analysis/why/why.hpp"

namespace zonetrace::trace {

struct StartupCost;

/// What `why` says of each subject as a whole. The marker of an app's start gets the verdict of the table
/// `startup`, which knows when the main thread was only idle.
class SubjectVerdicts {
 public:
  explicit SubjectVerdicts(SliceDiagnoses& diagnoses) : diagnoses_(diagnoses) {}

  Explainer& explainer() const { return diagnoses_.explainer(); }
  Verdict verdict(const Subject& subject);
  std::string_view advice(const Subject& subject, const Verdict& verdict);

 private:
  struct Starts;

  /// Null unless the subject marks a start.
  const StartupCost* main_cost_of_start(const Subject& subject);

  SliceDiagnoses& diagnoses_;
  std::shared_ptr<Starts> starts_;
};

Table diagnosis_table(SubjectVerdicts& verdicts, const Subjects& subjects);

}  // namespace zonetrace::trace
