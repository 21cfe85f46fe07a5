#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <span>
#include <utility>
#include <vector>

namespace example {

using Keys = std::span<std::uint64_t>;

inline void insertion_sort(Keys keys) {
  for (std::size_t next = 1; next < keys.size(); ++next) {
    const std::uint64_t key = keys[next];
    std::size_t place = next;
    for (; place > 0 && keys[place - 1] > key; --place) keys[place] = keys[place - 1];
    keys[place] = key;
  }
}

inline void standard_sort(Keys keys) { std::sort(keys.begin(), keys.end()); }

inline void radix_sort(Keys keys) {
  thread_local std::vector<std::uint64_t> spare;
  if (spare.size() < keys.size()) spare.resize(keys.size());
  Keys other(spare.data(), keys.size());
  for (int shift = 0; shift < 64; shift += 8) {
    std::array<std::uint32_t, 256> places{};
    for (const std::uint64_t key : keys) ++places[key >> shift & 255];
    std::uint32_t total = 0;
    for (std::uint32_t& place : places) total += std::exchange(place, total);
    for (const std::uint64_t key : keys) other[places[key >> shift & 255]++] = key;
    std::swap(keys, other);
  }
}

/// Arrays of 8 to 4,095 random keys. Each power of two of the size has the same share of all keys.
inline std::vector<std::vector<std::uint64_t>> mixed_arrays(std::mt19937_64& random, int count) {
  std::discrete_distribution<int> doublings({256, 128, 64, 32, 16, 8, 4, 2, 1});
  std::vector<std::vector<std::uint64_t>> arrays(count);
  for (std::vector<std::uint64_t>& keys : arrays) {
    const std::size_t least = std::size_t{8} << doublings(random);
    keys.resize(least + random() % least);
    for (std::uint64_t& key : keys) key = random();
  }
  return arrays;
}

}  // namespace example
