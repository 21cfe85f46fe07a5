#pragma once

#include "trace/import/containers/byte_stream.hpp"

// Containers are found by their content, never by a file's name.
namespace zonetrace::trace {

/// Takes off what any file can be wrapped in: compression, an archive, UTF-16, a byte order mark.
Input unwrap(Input input, ContainerReport& report);

/// After unwrap(): takes kernel text out of HTML or JSON, and refuses binary formats by name.
Input kernel_text(Input input, ContainerReport& report);

}  // namespace zonetrace::trace
