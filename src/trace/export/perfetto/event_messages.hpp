#pragma once

#include <string>
#include <string_view>

#include "trace/export/kernel_events.hpp"
#include "trace/export/perfetto/packets.hpp"
#include "trace/kernel/event_type.hpp"

namespace zonetrace::trace::exporting {

/// Writes kernel events as Perfetto's messages for them, by their declarations.
/// Text that fits none becomes a generic event, which Perfetto lists but does not interpret.
class EventMessages {
 public:
  /// New kernel symbols are appended to `interned`, as fields of InternedData.
  explicit EventMessages(std::string& interned) : interned_(interned) {}

  /// False if the event became a generic one.
  bool add(Proto& event, const KernelEvent& source);
  /// The fields as bytes that last until the next call; a missing one is left out. Empty if one has no
  /// number.
  std::optional<std::string_view> encode(const kernel::EventType& type, const kernel::Values& values);
  static void add_generic(Proto& event, std::string_view name, std::string_view payload);

 private:
  std::uint64_t symbol_id(std::string_view symbol);

  std::string& interned_;
  StringPool symbols_;
  std::string message_;
  kernel::Values values_;
};

}  // namespace zonetrace::trace::exporting
