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

/// Gives each change's verdict, and the whole's to `diff`. The rules have a threshold.
std::vector<Judgement> apply_gate(const Runs& runs, const std::vector<Change>& changes,
                                  const DiffRules& rules, Diff& diff);

}  // namespace zonetrace::trace::diffing
