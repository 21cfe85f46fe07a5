#pragma once

// Not part of the public API: what the macros of profiler.hpp work out while they are compiled.

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace zonetrace::detail {

constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9;
  return bits ^ bits >> 32;
}

/// A zone is known by this hash of its name. An address would differ between two uses of one name,
/// and would come to mean another name when a library is reloaded.
constexpr std::uint64_t zone_key(std::string_view name) {
  const auto byte = [&](std::size_t at) { return std::uint64_t{static_cast<unsigned char>(name[at])}; };
  const auto four = [&](std::size_t at) {
    return byte(at) | byte(at + 1) << 8 | byte(at + 2) << 16 | byte(at + 3) << 24;
  };
  std::uint64_t key = (name.size() + 1) * 0xd6e8feb86659fd93;
  std::size_t at = 0;
  for (; name.size() - at >= 8; at += 8) key = scramble(key ^ four(at) ^ four(at + 4) << 32);
  std::uint64_t rest = 0;
  for (; at < name.size(); ++at) rest = rest << 8 | byte(at);
  return scramble(key ^ rest);
}

struct ZoneName {
  constexpr explicit ZoneName(std::string_view name) : key(zone_key(name)), text(name) {}
  std::uint64_t key;
  std::string_view text;
};

/// "World::step" from the compiler's "void World::step(float)" and "step".
constexpr std::string_view qualified_name(std::string_view signature, std::string_view bare) {
  for (std::size_t end = bare.size(); end < signature.size(); ++end) {
    if (signature[end] != '(' || signature.substr(end - bare.size(), bare.size()) != bare) continue;
    std::size_t begin = end - bare.size();
    for (int brackets = 0; begin > 0; --begin) {
      const char c = signature[begin - 1];
      if (brackets == 0 && (c == ' ' || c == '*' || c == '&')) break;
      brackets += (c == '>' || c == ')') - (c == '<' || c == '(');
    }
    return signature.substr(begin, end - begin);
  }
  // GCC's signature of a lambda does not hold "operator()", but it does say where the lambda is.
  return bare == "operator()" ? signature : bare;
}

}  // namespace zonetrace::detail

#define ZT_DETAIL_PASTE(a, b) a##b
#define ZT_DETAIL_JOIN(a, b) ZT_DETAIL_PASTE(a, b)
/// Uses an expression without running it, so that its variables earn no warning.
#define ZT_DETAIL_UNEVALUATED(expression) (true ? static_cast<void>(0) : static_cast<void>(expression))

#if defined(__GNUC__)
#define ZT_DETAIL_FUNCTION_NAME ::zonetrace::detail::qualified_name(__PRETTY_FUNCTION__, __func__)
#define ZT_DETAIL_INLINE [[gnu::always_inline]]
#else
#define ZT_DETAIL_INLINE
#define ZT_DETAIL_FUNCTION_NAME __FUNCTION__
#endif
