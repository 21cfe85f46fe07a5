#pragma once

#include "trace/model/model.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::trace {

Summary summarise(const Model& model, const Filter& filter);

}  // namespace zonetrace::trace
