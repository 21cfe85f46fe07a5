#pragma once

#include <string>
#include <string_view>

// For a file that is no trace: what it is instead, from its first bytes.
namespace zonetrace::trace {

/// The whole message. Empty for text of no known kind.
std::string describe_other_format(std::string_view head);

}  // namespace zonetrace::trace
