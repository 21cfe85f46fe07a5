#pragma once

#include <bit>
#include <cstdint>

namespace zonetrace::profiles {

/// Splits each power of two into 2^`bits` equal buckets. Small values get a bucket each.
template <unsigned bits>
struct LogBuckets {
  static constexpr unsigned index_of(std::uint64_t value) {
    const auto shift = static_cast<unsigned>(63 - bits - std::countl_zero(value | 1U << bits));
    return (shift << bits) + static_cast<unsigned>(value >> shift);
  }

  static constexpr std::uint64_t middle_of(unsigned index) {
    if (index < 2U << bits) return index;
    const unsigned shift = (index >> bits) - 1;
    return (std::uint64_t{index - (shift << bits)} * 2 + 1) << (shift - 1);
  }
};

}  // namespace zonetrace::profiles
