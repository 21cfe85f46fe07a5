#pragma once

#include "trace/analysis/findings/inquiry.hpp"

namespace zonetrace::trace {

/// What the user saw, as Summary::headline.
Table headline_table(Inquiry& inquiry, const Findings& findings);

}  // namespace zonetrace::trace
