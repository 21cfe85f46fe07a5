#pragma once

#include <functional>
#include <memory>

#include "trace/analysis/why/slice_diagnoses.hpp"
#include "trace/tables/schema.hpp"

// The answers of `why`, each for a list of subjects.
namespace zonetrace::trace {

struct Subjects {
  /// Slowest first, unless the user listed them.
  std::vector<Subject> list;
  std::vector<std::string> notes;
};

/// An Explainer that keeps its model alive, for tables that make their text on demand.
std::shared_ptr<Explainer> shared_explainer(const std::shared_ptr<const Model>& model);

/// Keeps its explainer alive, and shares what it can with `other`.
std::shared_ptr<SliceDiagnoses> shared_diagnoses(const std::shared_ptr<Explainer>& explainer,
                                                 const SliceDiagnoses* other = nullptr);

/// For an answer that goes over each segment of its subject, slices that all overlap take the square of their
/// number.
void refuse_too_much_overlap(Explainer& explainer, const Subjects& subjects);

/// The time of one thread that went to one cause and one other thread.
struct ChainStep {
  Utid utid;
  /// In time order, and within those of the step before.
  std::vector<Interval> spans;
  std::int64_t dur;
  Share largest;
  /// The trace does not prove this step, or one before it.
  bool unsure;
};

/// From the subject's thread, along the threads that it waited for, to the work that held it up.
std::vector<ChainStep> chain_of(Explainer& explainer, const Subject& subject);

TableSchema causes_schema();
TableSchema chain_schema();
TableSchema typical_schema();
TableSchema diagnosis_schema();
Table causes_table(const std::shared_ptr<const Model>& model,
                   const std::shared_ptr<SliceDiagnoses>& diagnoses, const Subjects& subjects);
Table chain_table(Explainer& explainer, const Subjects& subjects);
Table subjects_table(const Model& model, const Subjects& subjects);
/// Gives a function that compares slices with the typical instance of their name, and remembers those.
std::function<Table(const Subjects&)> typical_comparer(const std::shared_ptr<Explainer>& explainer);

/// The cause that took most of the parts in all, and the words for its largest share. It is unknown if the
/// time that the trace does not show could have made it another.
struct MainCause {
  Value cause;
  Value detail;
};
MainCause main_cause(Explainer& explainer, std::span<const Subject> parts);
inline MainCause unknown_cause(std::string_view detail) { return {name_of(Cause::unknown), detail}; }
/// For something that was only seen in part: unknown, with the cause of that part in its words.
MainCause cause_so_far(MainCause main);

}  // namespace zonetrace::trace
