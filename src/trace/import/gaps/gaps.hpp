#pragma once

#include "trace/model/model.hpp"

namespace zonetrace::trace {

/// The last step of every load. It completes Model::gaps, and takes its duration from each row that a gap
/// may have changed, so that no analysis or writer has to remember. A second call changes nothing.
void settle_gaps(Model& model);

}  // namespace zonetrace::trace
