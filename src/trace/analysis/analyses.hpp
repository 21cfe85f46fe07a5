#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "trace/model/model.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::trace {

/// A table that is worked out when it is asked for. Listing one makes it known to Trace::table() and to SQL.
struct Analysis {
  std::string_view name;
  Table (*run)(const std::shared_ptr<const Model>& model, const Filter& filter);
};

std::span<const Analysis> analyses();

}  // namespace zonetrace::trace
