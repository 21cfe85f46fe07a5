#pragma once

#include <string>

#include "trace/analysis/diff/changes.hpp"

namespace zonetrace::trace::diffing {

struct Judgement {
  Verdict verdict = Verdict::passed;
  /// Unless it passed: what grew, or why that cannot be told and what would settle it.
  std::string sentence;
  bool old_hung = false;
};

/// One for each change. The rules have a threshold.
std::vector<Judgement> judge(const Runs& runs, const std::vector<Change>& changes, const DiffRules& rules);

/// Sentences on what keeps the gate from judging any row, or from passing although every row did.
std::vector<std::string> doubts_of_runs(const Runs& runs, const DiffRules& rules);
std::vector<std::string> doubts_of_unusable_runs(const Runs& runs);
std::vector<std::string> doubts_of_lengths(const Runs& runs, const std::vector<Change>& changes,
                                           const DiffRules& rules);

}  // namespace zonetrace::trace::diffing
