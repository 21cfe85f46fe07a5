#pragma once

#include <memory>
#include <string>
#include <vector>

#include "trace/model/model.hpp"
#include "zonetrace/convert.hpp"

namespace zonetrace::trace::exporting {

/// Replays the chosen events through a builder, so a cut is what a reader will make of its file.
/// With no filter and nothing private, gives `source` itself. Throws Failure.
std::shared_ptr<const Model> cut_model(const std::shared_ptr<const Model>& source, const Filter& filter,
                                       const CutOptions& options, std::vector<std::string>& notes);

}  // namespace zonetrace::trace::exporting
