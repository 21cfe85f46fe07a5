#pragma once

#include <string>
#include <string_view>

// For a file that holds no kernel text: what it is instead, from its first bytes.
namespace zonetrace::trace {

/// A trace in a format that has no reader, and how to get text from it. Empty if it is none.
std::string_view other_trace_format(std::string_view head);

/// The whole message. Empty for text of no known kind.
std::string describe_other_format(std::string_view head);

}  // namespace zonetrace::trace
