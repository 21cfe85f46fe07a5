#pragma once

#include <memory>

#include "trace/analysis/why/diagnosis/diagnostician.hpp"
#include "trace/analysis/why/families.hpp"

namespace zonetrace::trace {

struct StartupCost;

/// Diagnoses the subjects of `why`, each against the typical slice of its name.
class SliceDiagnoses {
 public:
  /// Each thread needs one of its own, and may share the families of `other`.
  explicit SliceDiagnoses(Explainer& explainer, const SliceDiagnoses* other = nullptr)
      : diagnostician_(explainer),
        families_(other != nullptr ? other->families_ : std::make_shared<Families>(explainer.model())),
        typical_(families_->size()) {}

  Explainer& explainer() const { return diagnostician_.explainer(); }
  /// For the marker of an app's start, it is that of the table `startup`.
  Verdict verdict(const Subject& subject);
  std::string_view advice(const Subject& subject, const Verdict& verdict);
  /// One for each share that Explainer::explain() gave, appended to `out`.
  void of_shares(const Subject& subject, std::span<const Share> shares, std::vector<Diagnosis>& out);

 private:
  struct Starts;

  const Typical& typical_for(const Subject& subject);
  /// Null unless the subject marks a start.
  const StartupCost* main_cost_of_start(const Subject& subject);

  Diagnostician diagnostician_;
  std::shared_ptr<const Families> families_;
  /// By family, once it has been asked for.
  std::vector<std::optional<Typical>> typical_;
  std::shared_ptr<Starts> starts_;
};

}  // namespace zonetrace::trace
