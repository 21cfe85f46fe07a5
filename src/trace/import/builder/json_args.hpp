#pragma once

#include <string>
#include <string_view>

namespace zonetrace::trace {

/// The members of two valid JSON objects as one. Where both have a key, the later value stands.
std::string merge_json_objects(std::string_view earlier, std::string_view later);

}  // namespace zonetrace::trace
