#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>

#include "trace/import/perfetto/message.hpp"
#include "trace/import/perfetto/sequences.hpp"
#include "trace/kernel/event_type.hpp"
#include "trace/kernel/sched_text.hpp"

namespace zonetrace::trace::perfetto {

/// Reads kernel events' messages into typed fields, and prints them as the kernel would have. It learns from
/// a trace's packets, and is then safe from any thread.
class EventText {
 public:
  void set_kernel_release(std::string_view release);
  void add_symbol(std::uint32_t generation, std::uint64_t iid, std::string_view message) {
    symbols_.add({generation, 0, iid}, message);
  }
  /// A kind that the recorder had no message for, and describes in the trace.
  void describe(std::string_view generic_descriptor);

  /// Not of a generic event, which holds its own name.
  std::string name(std::uint32_t number) const;
  /// How to read the message that has this number in FtraceEvent.
  const kernel::EventType& type(std::uint32_t number) const;
  void read(const kernel::EventType& type, std::string_view message, std::uint32_t generation,
            kernel::Values& values) const;
  /// False if the generic event's fields are not those of the type, as where a conversion cut them out of
  /// text.
  static bool read_generic(const kernel::EventType& type, std::string_view message, kernel::Values& values);
  /// `event` is the field of FtraceEvent that holds the message.
  void append(std::string& out, const Field& event, std::uint32_t generation) const;
  kernel::EndState end_state(std::uint64_t bits) const;

 private:
  struct Described {
    kernel::EventType own;
    /// The declared type of that name, with this one's numbers.
    kernel::EventType declared;
  };

  InternedMessages symbols_;
  std::map<std::uint32_t, Described> described_;
  /// Their names and formats.
  std::deque<std::string> texts_;
  /// What the bit 0x40 means, if the kernel's version tells.
  State state_0x40_ = State::unknown;
};

/// Without the line end and the padding that a string from the kernel may have.
inline std::string_view kernel_string(std::string_view bytes) {
  while (!bytes.empty() && static_cast<unsigned char>(bytes.back()) <= ' ') bytes.remove_suffix(1);
  return bytes;
}

}  // namespace zonetrace::trace::perfetto
