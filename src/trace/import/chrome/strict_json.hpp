#pragma once

#include <string>
#include <string_view>

namespace zonetrace::trace::chrome {

/// Appends an object as valid JSON with no blanks, whatever printf made of it. `inf` and `nan` become null,
/// other bare words become strings, a stray backslash is kept as one, and a comma too many is dropped.
/// What is past repair becomes `{"unparsed":"TEXT"}`. The text is valid UTF-8.
void append_strict_json(std::string& out, std::string_view object);

}  // namespace zonetrace::trace::chrome
