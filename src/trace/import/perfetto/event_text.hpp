#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "trace/import/perfetto/ftrace_events.hpp"
#include "trace/import/perfetto/message.hpp"
#include "trace/import/perfetto/sequences.hpp"
#include "trace/import/text/sched_payloads.hpp"

namespace zonetrace::trace::perfetto {

/// Prints kernel events as the kernel would have. It learns from a trace's packets, and is then safe from any
/// thread. An `event` is the field of FtraceEvent that holds the kind's own message.
class EventText {
 public:
  void set_kernel_release(std::string_view release);
  void add_symbol(std::uint32_t generation, std::uint64_t iid, std::string_view message);
  /// A kind that the recorder had no message for, and describes in the trace.
  void describe(std::string_view generic_descriptor);

  /// Not of a generic event, which holds its own name.
  std::string name(std::uint32_t number) const;
  void append(std::string& out, const Field& event, std::uint32_t generation) const;
  EndState end_state(std::uint64_t bits) const;

 private:
  struct Described {
    std::string name;
    std::string pattern;
  };

  std::string_view pattern_of(std::uint32_t number) const;
  void append_value(std::string& out, char letter, const Field& value, std::uint32_t generation) const;

  InternedMessages symbols_;
  std::map<std::uint32_t, Described> described_;
  /// What the bit 0x40 means, if the kernel's version tells.
  State state_0x40_ = State::unknown;
};

/// Without the line end and the padding that a string from the kernel may have.
inline std::string_view kernel_string(std::string_view bytes) {
  while (!bytes.empty() && static_cast<unsigned char>(bytes.back()) <= ' ') bytes.remove_suffix(1);
  return bytes;
}

}  // namespace zonetrace::trace::perfetto
