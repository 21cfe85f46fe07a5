#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "zonetrace/result.hpp"

// What is asked of a file's name before anything is written under it.
namespace zonetrace::files {

/// Such an output is written where it stands, and never replaced.
inline bool names_stdout(std::string_view path) {
  return path == "-" || path == "/dev/stdout" || path == "/dev/fd/1" || path == "/proc/self/fd/1";
}

/// A name for an input that still holds after a change of directory. "-" is standard input.
std::filesystem::path lasting_path(std::string_view input);

/// Fails if both are the same regular file, under whatever names and links. A folder as input is a copy of
/// a machine's root, of which proc/ and sys/ are read.
Result<void> spare_input(const std::filesystem::path& output, const std::filesystem::path& input);

/// Fails if the file exists and is read-only. Neither a rename over it nor root would notice that.
Result<void> spare_read_only(const std::filesystem::path& output);

/// The format that the ending of `path` promises, such as "csv" or "perfetto", whether or not zonetrace
/// writes it. Empty for endings that promise nothing, such as ".txt" and ".trace".
std::string_view format_of_ending(std::string_view path);

/// Fails if the ending promises a format that is not among `writable`.
Result<void> check_ending(std::string_view path, std::span<const std::string> writable);

}  // namespace zonetrace::files
