#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

namespace zonetrace::files {

/// On Windows, a path made straight from a std::string takes its bytes for some code page's.
inline std::filesystem::path utf8_path(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

enum class OpenMode { overwrite, create_new };

/// Opens a file for binary writing, by its Unicode name on Windows too. Null, with errno set, on failure.
std::FILE* open_for_writing(const std::filesystem::path& path, OpenMode mode);

}  // namespace zonetrace::files
