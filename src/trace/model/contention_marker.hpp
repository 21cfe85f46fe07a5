#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// The slices that Android's runtime and C library write while a thread waits for a lock.
namespace zonetrace::trace {

/// A place in Java or Kotlin code. What the marker does not say is empty.
struct CodePlace {
  /// With its package and class, but no types: `android.os.MessageQueue.next`.
  std::string_view method;
  std::string_view file;
  std::optional<std::int32_t> line;

  /// `MessageQueue.next`.
  std::string_view short_method() const;
  /// `MessageQueue.next(MessageQueue.java:337)`, or as much of that as is known.
  std::string in_words() const;
};

/// The lock of a `synchronized` block or method.
inline constexpr std::string_view monitor_lock = "monitor";

/// Its text is part of the name that it was read from.
struct ContentionMarker {
  /// `monitor_lock`, `pthread mutex`, or the runtime's name for one of its own, such as `thread list lock`.
  std::string_view lock;
  /// 0 if it is not given.
  std::int32_t owner_id = 0;
  /// A monitor's marker has the kernel's id on some releases, and the runtime's own small number on others.
  bool owner_id_is_tid = false;
  /// As Java knows it: in full, and `main` for the main thread.
  std::string_view owner_name;
  /// Where the owner took the lock, and where this thread wants it.
  CodePlace owner;
  CodePlace blocked;
  /// The threads that were waiting already.
  std::optional<std::int32_t> waiters;
};

/// Nothing for any other name. A marker that was cut short gives the parts that are whole.
std::optional<ContentionMarker> parse_contention_marker(std::string_view name);

}  // namespace zonetrace::trace
