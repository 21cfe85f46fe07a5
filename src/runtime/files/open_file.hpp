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

inline std::string utf8_name(const std::filesystem::path& path) {
  const std::u8string name = path.u8string();
  return {name.begin(), name.end()};
}

enum class OpenMode { overwrite, create_new };

/// Opens a file for binary writing, by its Unicode name on Windows too. Null, with errno set, on failure.
std::FILE* open_for_writing(const std::filesystem::path& path, OpenMode mode);

/// Opens a file with no name, for writing and reading back. It vanishes with the process, however that ends.
/// Null where the system or the folder has no such files.
std::FILE* open_unnamed(const std::filesystem::path& folder, std::filesystem::perms permissions);

/// False, with errno set, on failure.
bool give_name(std::FILE* unnamed, const std::filesystem::path& path);

}  // namespace zonetrace::files
