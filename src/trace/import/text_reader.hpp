#pragma once

#include <memory>

#include "trace/import/format.hpp"

namespace zonetrace::trace {

/// Reads ftrace text.
std::unique_ptr<Model> read_text(TraceBytes bytes);

}  // namespace zonetrace::trace
