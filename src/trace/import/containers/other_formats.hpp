#pragma once

#include <string_view>

#include "trace/model/failure.hpp"

// For a file that is no trace: what it is instead, from its first bytes.
namespace zonetrace::trace {

/// The input is of another kind altogether, and not a trace that is empty or damaged.
class NoTrace : public Failure {
 public:
  using Failure::Failure;
};

/// Throws a Failure that says what this is, unless it is text of no known kind.
void refuse_other_format(std::string_view head);

}  // namespace zonetrace::trace
