#pragma once

#include <functional>
#include <optional>

#include "trace/import/containers/byte_stream.hpp"

// Each function takes a stream that starts with its container, and gives what is inside.
// The report must outlive the result.
namespace zonetrace::trace {

/// The same bytes, which the limit counts as the input's own.
Input counted_as_input(Input input, SizeLimit& limit);

/// The same bytes, or a Failure once they pass the limit.
Input held_to(const SizeLimit& limit, Input unpacked);

bool is_zlib(std::string_view head);

/// Where the data of `atrace -z` begins.
struct AtraceZ {
  std::size_t start = 0;
  /// What adb's terminal made of each line feed, here and inside the compressed data.
  std::string_view line_end;
};

std::optional<AtraceZ> find_atrace_z(std::string_view head);

/// A gzip file or a bare zlib stream, and any more that follow it. Text after them, such as a `ps` listing,
/// is passed on.
Input inflated(Input input, ContainerReport& report);

/// Says from its first bytes whether a member of an archive may be a trace.
using MemberTest = std::function<bool(std::string_view head)>;

/// zip, tar, xz, zstd, bzip2 or lz4.
bool is_archive(std::string_view head);

/// Of an archive's members, it gives the first trace that `report.wanted_member` allows.
Input unpacked(Input input, MemberTest is_trace, ContainerReport& report);

/// UTF-16 with a byte order mark, as UTF-8.
Input from_utf16(Input input, ContainerReport& report);

/// With every `line_end` turned into a line feed.
Input with_line_feeds(Input input, std::string line_end);

/// With spaces for the no-break spaces of a web page, and without a terminal's colour codes.
Input without_decoration(Input input);

/// The data blocks of a systrace page. Other lines become blank, so line numbers are those of the file.
Input systrace_html_text(Input input, ContainerReport& report);

/// The kernel text and process listing inside Chrome's JSON; empty if there are none.
/// Its own events go to `report.chrome_events`.
std::string kernel_text_in_json(std::string json, ContainerReport& report);

/// simdjson's limit.
inline constexpr std::size_t json_size_limit = (std::size_t{4095} << 20);

}  // namespace zonetrace::trace
