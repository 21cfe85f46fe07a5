#pragma once

#include "trace/model/model.hpp"

namespace zonetrace::fuzz {

/// A table's columns are equally long, each id names a row, and times ascend. The analyses index with these.
void check_columns(const trace::Model& model);

/// What the builder adds to that: slices nest, and all lies within the trace's span.
void check_structure(const trace::Model& model);

}  // namespace zonetrace::fuzz
