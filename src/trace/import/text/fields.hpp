#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "zonetrace/table.hpp"

// The `key=value` fields of a payload. Values hold spaces, so each runs up to the next key.
namespace zonetrace::trace {

std::optional<std::string_view> find_field(std::string_view payload, std::string_view key);

/// What the kernel prints as the `action` of this `vec`.
std::string softirq_name(std::uint64_t vector);

/// One field of any event, as SQL's arg() gives it: an integer where it is a whole number, else text, or
/// NULL. The short forms of scheduler events answer to the keys of the long ones.
Cell event_argument(std::string_view event_name, std::string_view payload, std::string_view key);

}  // namespace zonetrace::trace
