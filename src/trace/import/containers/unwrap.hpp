#pragma once

#include "trace/import/format.hpp"

// Containers are found by their content, never by a file's name.
namespace zonetrace::trace {

/// Takes off what any file can be wrapped in: compression, an archive, UTF-16, a byte order mark.
Input unwrap(Input input, ContainerReport& report);

/// Takes lines of text out of a systrace page or a paste, and refuses what is no trace by name.
Input plain_text(Input input, ContainerReport& report);

}  // namespace zonetrace::trace
