#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

// For pieces that are compressed within a file. Memory grows with what comes out, whatever size is claimed.
namespace zonetrace::trace {

/// Told the size of each step as it comes out. It throws to end the load.
using CountBytes = std::function<void(std::size_t)>;

/// Each appends what `packed` holds, as far as it can be read, and says whether that was all of it.
/// It stops once `out` is longer than `limit`.
bool unpack_zlib(std::string_view packed, std::string& out, std::size_t limit, const CountBytes& count);
bool unpack_zstd(std::string_view packed, std::string& out, std::size_t limit, const CountBytes& count);

}  // namespace zonetrace::trace
