#pragma once

#include <deque>
#include <string>

#include "trace/import/containers/byte_stream.hpp"

// Kernel text that stands in JSON as one string, which may be most of the file.
namespace zonetrace::trace::chrome {

/// Each piece holds whole lines.
using TextPieces = std::deque<std::string>;

/// Appends the string that comes next. If the input ends first, only its whole lines, and the result is
/// false.
bool read_text_string(PeekStream& input, std::size_t piece_size, TextPieces& pieces);

/// The first and last piece, and between them the lines that contain `wanted`.
std::string excerpt_of(const TextPieces& pieces, std::string_view wanted);

}  // namespace zonetrace::trace::chrome
