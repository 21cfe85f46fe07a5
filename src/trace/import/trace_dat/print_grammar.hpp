#pragma once

#include <set>
#include <string_view>

namespace zonetrace::trace::trace_dat {

using FieldNames = std::set<std::string_view>;

bool is_name_character(char c);

/// Whether a `print fmt` keeps to the part of C that libtraceevent parses safely. Its parser crashes on a
/// field that is not declared, divides constants by zero, and frees memory twice after some syntax errors.
bool is_in_print_grammar(std::string_view code, const FieldNames& fields);

}  // namespace zonetrace::trace::trace_dat
