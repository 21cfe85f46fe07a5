#pragma once

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <istream>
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

/// Gives an errno value, or 0. A stream that failed to open has just left its own.
inline int read_whole(std::istream& in, std::string& bytes, std::size_t size_limit) {
  bytes.clear();
  for (std::array<char, 4096> block{}; in && bytes.size() <= size_limit;) {
    in.read(block.data(), block.size());
    bytes.append(block.data(), static_cast<std::size_t>(in.gcount()));
  }
  if (bytes.size() > size_limit) return EFBIG;
  if (in.eof()) return 0;
  return errno != 0 ? errno : EIO;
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
