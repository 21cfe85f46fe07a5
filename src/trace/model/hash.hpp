#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace zonetrace::trace {

inline std::uint64_t load_word(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// Folds the 128-bit product, so that every input bit reaches every output bit.
inline std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  const auto product = static_cast<unsigned __int128>(a ^ 0x9e3779b97f4a7c15) * (b ^ 0xd1b54a32d192ed03);
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

inline std::uint64_t hash_bytes(std::string_view text) {
  std::uint64_t hash = text.size();
  for (; text.size() >= 16; text.remove_prefix(16)) {
    hash = mix(load_word(text.data()) ^ hash, load_word(text.data() + 8));
  }
  char rest[16] = {};
  text.copy(rest, sizeof rest);
  return mix(load_word(rest) ^ hash, load_word(rest + 8));
}

}  // namespace zonetrace::trace
