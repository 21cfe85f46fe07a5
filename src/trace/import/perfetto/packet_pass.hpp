#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/import/common/format.hpp"
#include "trace/import/perfetto/bundle.hpp"
#include "trace/import/text/stored_text.hpp"

namespace zonetrace::trace::perfetto {

struct Packet {
  std::string_view bytes;
  /// Of its kernel events. If they can be read from the file again, the address is their offset there.
  std::optional<BundleOutline> outline;
  /// Otherwise this is their bundle.
  std::vector<PackedText::Piece> packed_bundle;
};

struct PacketsRead {
  std::uint64_t bytes = 0;
  std::int64_t damaged = 0;
  /// Why the packets stop early; empty if they do not.
  std::string cut;
};

/// Cuts a trace into packets, unpacking and outlining them on all threads. `take` gets them in file order,
/// and may throw Damage.
PacketsRead read_packets(PeekStream& stream, bool can_reread, const ReadSettings& settings,
                         const std::function<void(Packet&)>& take);

/// There is no magic number, only packets: the byte 0a, a length, and that many bytes.
bool starts_with_packets(std::string_view head);

}  // namespace zonetrace::trace::perfetto
