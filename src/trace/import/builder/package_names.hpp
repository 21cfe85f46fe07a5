#pragma once

#include "trace/model/model.hpp"

namespace zonetrace::trace {

/// Gives app processes their whole package name back, where Android's launch markers spell it out.
void complete_package_names(Model& model);

}  // namespace zonetrace::trace
