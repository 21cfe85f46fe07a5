#pragma once

#include <string>

#include "trace/import/perfetto/message.hpp"
#include "trace/import/perfetto/sequences.hpp"

namespace zonetrace::trace::perfetto {

/// Writes the arguments of one track event at a time as a JSON object.
class DebugAnnotations {
 public:
  explicit DebugAnnotations(const InternedMessages& interned) : interned_(interned) {}

  void start(std::uint32_t generation);
  /// Takes any field of the event, and ignores those that are no arguments.
  void add(const Field& part);
  /// Empty if there are none, or if they pass the limits of size and nesting.
  std::string_view finish();
  /// The events so far whose arguments passed those limits.
  std::int64_t oversized() const { return oversized_; }

 private:
  bool has_room(int depth);
  void begin_item();
  void add_key(std::string_view key);
  void add_member(std::string_view annotation, int depth);
  void add_value(std::string_view annotation, int depth);
  void add_nested_value(std::string_view value, int depth);
  void add_real(double value);
  void add_source(std::string_view location);

  const InternedMessages& interned_;
  std::uint32_t generation_ = 0;
  std::string json_;
  bool too_large_ = false;
  std::int64_t oversized_ = 0;
};

}  // namespace zonetrace::trace::perfetto
