#pragma once

#include <memory>

#include "trace/model/model.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::trace {

/// The rows of `log` that pass both.
Table searched_log(const std::shared_ptr<const Model>& model, const Filter& filter, const LogSearch& search);

}  // namespace zonetrace::trace
