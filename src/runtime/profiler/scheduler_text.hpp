#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/cpu/words.hpp"

// Linux's files about one thread. Each result is empty where the kernel does not tell.
namespace zonetrace::zones {

/// Nanoseconds spent waiting for a CPU, from /proc/thread-self/schedstat.
inline std::optional<std::int64_t> wait_in_schedstat(std::string_view file) {
  text::take_word(file);
  const std::optional<std::int64_t> wait = cpu::parse_integer(text::take_word(file), 0, INT64_MAX);
  // A kernel that keeps no such counts prints "0 0 0". A running thread has had one time slice or more.
  return cpu::parse_integer(text::take_word(file), 1, INT64_MAX) ? wait : std::nullopt;
}

/// From /proc/thread-self/sched.
inline std::optional<std::int64_t> migrations_in_sched(std::string_view file) {
  file.remove_prefix(std::min(file.find("\nse.nr_migrations "), file.size()));
  text::take_until(file, ':');
  return cpu::parse_integer(text::take_word(file), 0, INT64_MAX);
}

}  // namespace zonetrace::zones
