#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#if defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

// Looks at 64 bytes at a time. Every buffer that is scanned has `padding` readable bytes after its text.
namespace zonetrace::trace::scan {

inline constexpr std::size_t block = 64;
inline constexpr std::size_t padding = 2 * block;

static_assert(std::endian::native == std::endian::little, "the scanner reads bytes as little-endian words");

/// Each instruction set gives matches(): bit i says whether bytes[i] is `wanted`, for 16 * `vectors` bytes.
struct Portable {
  template <unsigned vectors>
  static std::uint64_t matches(const char* bytes, char wanted) {
    constexpr std::uint64_t low_bits = 0x7f7f7f7f7f7f7f7f;
    std::uint64_t mask = 0;
    for (unsigned i = 0; i < 16 * vectors; i += 8) {
      std::uint64_t word = 0;
      std::memcpy(&word, bytes + i, sizeof word);
      word ^= std::uint64_t{0x0101010101010101} * static_cast<unsigned char>(wanted);
      const std::uint64_t zero_bytes = ~(((word & low_bits) + low_bits) | word | low_bits);
      mask |= (zero_bytes * 0x0002040810204081 >> 56) << i;
    }
    return mask;
  }
};

#if defined(__SSE2__)
struct Native {
  template <unsigned vectors>
  static std::uint64_t matches(const char* bytes, char wanted) {
    const __m128i equal =
        _mm_cmpeq_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes)), _mm_set1_epi8(wanted));
    const auto first = static_cast<std::uint64_t>(static_cast<unsigned>(_mm_movemask_epi8(equal)));
    if constexpr (vectors == 1) {
      return first;
    } else {
      return first | matches<vectors - 1>(bytes + 16, wanted) << 16;
    }
  }
};
#elif defined(__aarch64__)
struct Native {
  // NEON has no instruction that gathers one bit a byte, so each byte gets a weight and neighbours are added.
  template <unsigned vectors>
  static std::uint64_t matches(const char* bytes, char wanted) {
    const uint8x16_t weights = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
    const auto weighted = [&](unsigned i) {
      if (i >= vectors) return vdupq_n_u8(0);
      const uint8x16_t loaded = vld1q_u8(reinterpret_cast<const std::uint8_t*>(bytes) + 16 * i);
      return vandq_u8(vceqq_u8(loaded, vdupq_n_u8(static_cast<std::uint8_t>(wanted))), weights);
    };
    const uint8x16_t sums =
        vpaddq_u8(vpaddq_u8(weighted(0), weighted(1)), vpaddq_u8(weighted(2), weighted(3)));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
  }
};
#else
using Native = Portable;
#endif

#ifdef ZONETRACE_PORTABLE_SCAN
using Chosen = Portable;
#else
using Chosen = Native;
#endif

/// The offset of the first `wanted` among the next 16 * `vectors` bytes, or 64.
template <unsigned vectors = 4>
inline std::size_t first(const char* bytes, char wanted) {
  return static_cast<std::size_t>(std::countr_zero(Chosen::matches<vectors>(bytes, wanted)));
}

/// The first `wanted` in [from, end), or `end`.
inline const char* find(const char* from, const char* end, char wanted) {
  for (; from < end; from += block) {
    const std::size_t offset = first(from, wanted);
    if (offset < block) return from + offset < end ? from + offset : end;
  }
  return end;
}

}  // namespace zonetrace::trace::scan
