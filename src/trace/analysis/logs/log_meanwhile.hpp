#pragma once

#include "trace/analysis/why/why.hpp"

namespace zonetrace::trace {

/// Explanation::log: the lines that each subject's process wrote during it.
Table log_meanwhile_table(const Model& model, const Subjects& subjects);

}  // namespace zonetrace::trace
