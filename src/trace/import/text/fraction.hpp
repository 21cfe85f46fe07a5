#pragma once

#include <cstddef>
#include <cstdint>

#include "trace/model/hash.hpp"

// The end of an event's time, from its point to its colon, read a word at a time from a padded buffer.
namespace zonetrace::trace::fraction {

/// The kernel prints `.dddddd:`, and trace-cmd with -t `.ddddddddd:`.
inline constexpr std::size_t micro_size = 8;
inline constexpr std::size_t nano_size = 11;

inline constexpr std::uint64_t zero_micro = 0x3a3030303030302e;
inline constexpr std::uint64_t zero_nano_tail = 0x3a30303030303030;

inline bool stands_at(const char* point, std::size_t size) {
  const std::uint64_t head = load_word(point) ^ zero_micro;
  const std::uint64_t wrong_in_head = (head | (head + 0x0006060606060600)) & 0xfff0f0f0f0f0f0ff;
  if (size == micro_size) return wrong_in_head == 0;
  const std::uint64_t tail = load_word(point + 3) ^ zero_nano_tail;
  return (wrong_in_head << 8 | ((tail | (tail + 0x0006060606060606)) & 0xfff0f0f0f0f0f0f0)) == 0;
}

inline std::int64_t nanoseconds_at(const char* point, std::size_t size) {
  std::uint64_t digits = (load_word(point) ^ zero_micro) << 8;
  digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
  digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
  const auto whole = static_cast<std::int64_t>((digits * 10000 + (digits >> 32)) & 0xffffffff) * 1000;
  if (size == micro_size) return whole;
  return whole + ((point[7] - '0') * 100 + (point[8] - '0') * 10 + (point[9] - '0'));
}

}  // namespace zonetrace::trace::fraction
