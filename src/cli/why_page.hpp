#pragma once

#include "cli/page.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::cli {

/// For each subject a sentence, the causes with bars, the chain of wakers and what was not typical.
/// Unless `every_cause`, the smallest causes share a row.
void add_explanation(Page& page, const Explanation& explanation, bool every_cause);

/// "asleep", "waiting for a CPU".
std::string_view in_words(const Value& cause);

}  // namespace zonetrace::cli
