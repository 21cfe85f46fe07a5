#pragma once

#include <optional>

#include "trace/import/containers/byte_stream.hpp"

// Each function takes a stream that starts with its container, and gives what is inside. Containers are found
// by their content, never by a file's name, and know nothing of formats. The report must outlive the result.
namespace zonetrace::trace {

/// What a member of an archive may be. A later kind is preferred to an earlier one.
enum class MemberKind { other, log, bugreport, trace };
/// Says that from its name and its first bytes.
using MemberTest = MemberKind (*)(std::string_view name, std::string_view head);

inline bool is_gzip(std::string_view head) { return head.starts_with("\x1f\x8b"); }
bool is_zlib(std::string_view head);

/// Where the data of `atrace -z` begins.
struct AtraceZ {
  std::size_t start = 0;
  /// What adb's terminal made of each line feed, here and inside the compressed data (catapult's
  /// atrace_agent.py, strip_and_decompress_trace).
  std::string_view line_end;
};

std::optional<AtraceZ> find_atrace_z(std::string_view head);

/// A gzip file or a bare zlib stream, and any more that follow it. Text after them, such as a `ps` listing,
/// is passed on.
Input inflated(Input input, ContainerReport& report);

/// zip, tar, xz, zstd, bzip2 or lz4.
bool is_archive(std::string_view head);

/// Of an archive's members, it gives the first trace that `report.wanted_member` allows, or failing that, a
/// log.
Input unpacked(Input input, MemberTest kind_of, ContainerReport& report);

inline bool is_utf16(std::string_view head) {
  return head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff");
}

/// UTF-16 with a byte order mark, as UTF-8.
Input from_utf16(Input input, ContainerReport& report);

/// With every `line_end`, a literal, turned into a line feed.
Input with_line_feeds(Input input, std::string_view line_end);

/// With spaces for the no-break spaces of a web page, and without a terminal's colour codes.
Input without_decoration(Input input);

}  // namespace zonetrace::trace
