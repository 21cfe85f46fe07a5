#pragma once

#include <cstdio>
#include <filesystem>

namespace zonetrace::files {

enum class OpenMode { overwrite, create_new };

/// Opens a file for binary writing, by its Unicode name on Windows too. Null, with errno set, on failure.
std::FILE* open_for_writing(const std::filesystem::path& path, OpenMode mode);

}  // namespace zonetrace::files
