#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// For pieces that are compressed within a file. Memory grows with what comes out, whatever size is claimed.
namespace zonetrace::trace {

/// Each appends what `packed` holds, as far as it can be read, and says whether that was all of it.
/// It stops once `out` is longer than `limit`.
bool unpack_zlib(std::string_view packed, std::string& out, std::size_t limit);
bool unpack_zstd(std::string_view packed, std::string& out, std::size_t limit);

}  // namespace zonetrace::trace
