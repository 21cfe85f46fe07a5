#pragma once

#include <string>

#include "runtime/cpu/source/source.hpp"

namespace zonetrace::cpu {

/// Raised only for a dump that an older zonetrace would misread.
constexpr unsigned dump_version = 1;
constexpr const char* dump_version_file = "zonetrace/dump_version";

/// What detection reads, and what it might have read, less all that identifies the device.
FileMap collect_dump(Source& source);

/// The same, as a tar archive.
std::string make_dump(Source& source);

}  // namespace zonetrace::cpu
