#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace zonetrace::trace::perfetto {

/// A kind of kernel event, and how the kernel would have printed its message.
struct EventForm {
  /// Of its field in FtraceEvent.
  std::uint32_t number = 0;
  /// The kernel's name, which several kinds may share.
  std::string_view name;
  /// Text in which `%` and a number stand for that field of the message. A letter follows:
  ///
  ///     s string      d signed      u unsigned    x hexadecimal   a every value, in hexadecimal
  ///     p CPU, as 003 v device      c character   t task state    k kernel symbol
  ///     q softirq     r irq result  b B or E      e begin or end  z B, E or C for 1, 2 or 4
  ///     n a driver's marker's number, which counts as missing where it would be read as part of the name
  ///
  /// A missing field is 0 or empty; a part in braces is left out if its field is missing.
  /// Empty if only the name is known.
  std::string_view pattern = {};
};

/// By ascending number.
std::span<const EventForm> event_forms();

/// Null for a number that is newer than the table.
const EventForm* find_event_form(std::uint32_t number);

}  // namespace zonetrace::trace::perfetto
