#pragma once

#include "trace/analysis/why/diagnosis/rule.hpp"
#include "trace/analysis/why/explainer.hpp"

namespace zonetrace::trace {

/// Applies the rules once for each reason in each nest of slices, since they compare names.
class Classifier {
 public:
  explicit Classifier(const Explainer& explainer) : explainer_(explainer) {}

  Diagnosis operator()(Utid utid, ReasonId reason, RowId slice, std::int64_t dur) {
    const Model& m = explainer_.model();
    const Clue clue = clue_for(m, utid, explainer_.reason(reason), slice, dur);
    std::uint64_t key = mix(reason, (clue.serves_calls ? 4U : 0U) + (clue.other_is_in_process ? 2U : 0U) +
                                        (clue.is_long ? 1U : 0U));
    for (int level = 0; slice != none && level < Clue::most_slices; ++level, slice = m.slices.parent[slice])
      key = mix(key, explainer_.base_names().id_of(slice));
    std::uint32_t known = known_.find(key);
    if (known == none) {
      known = static_cast<std::uint32_t>(diagnosis_of(clue));
      known_.put(key, known);
    }
    return static_cast<Diagnosis>(known);
  }

 private:
  const Explainer& explainer_;
  FlatMap<std::uint64_t> known_;
};

}  // namespace zonetrace::trace
