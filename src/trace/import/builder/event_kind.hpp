#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "trace/model/failure.hpp"
#include "trace/model/model.hpp"

namespace zonetrace::trace {

/// What Event::kind is for this name. Safe from any thread. Throws Failure past the limit.
inline std::uint16_t event_kind(Model& model, std::string_view name) {
  const StringId id = model.event_names.intern(name);
  if (id > std::numeric_limits<std::uint16_t>::max())
    throw Failure("it has more than 65,536 different event names, which is the limit");
  return static_cast<std::uint16_t>(id);
}

}  // namespace zonetrace::trace
