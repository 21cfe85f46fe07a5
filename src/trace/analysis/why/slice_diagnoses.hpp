#pragma once

#include <memory>

#include "trace/analysis/why/diagnosis/diagnostician.hpp"
#include "trace/analysis/why/families.hpp"

namespace zonetrace::trace {

/// Diagnoses the subjects of `why`, each against the typical slice of its name.
class SliceDiagnoses {
 public:
  /// Each thread needs one of its own, and may share the families of `other`.
  explicit SliceDiagnoses(Explainer& explainer, const SliceDiagnoses* other = nullptr)
      : diagnostician_(explainer),
        families_(other != nullptr ? other->families_ : std::make_shared<Families>(explainer.model())),
        typical_(families_->size()) {}

  Explainer& explainer() const { return diagnostician_.explainer(); }
  Verdict verdict(const Subject& subject);
  /// One for each share that Explainer::explain() gave, appended to `out`.
  void of_shares(const Subject& subject, std::span<const Share> shares, std::vector<Diagnosis>& out);

 private:
  const Typical& typical_for(const Subject& subject);

  Diagnostician diagnostician_;
  std::shared_ptr<const Families> families_;
  /// By family, once it has been asked for.
  std::vector<std::optional<Typical>> typical_;
};

}  // namespace zonetrace::trace
