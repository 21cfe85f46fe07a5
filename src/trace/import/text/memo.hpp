#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "trace/import/text/scan.hpp"
#include "trace/model/hash.hpp"

namespace zonetrace::trace {

/// Remembers what short pieces of text decoded to. A trace repeats a few thousand task columns, event names
/// and markers, so one careful decoder can be fast too. It belongs to one thread, and forgets when it is
/// full. Keys lie in a padded buffer. One of up to 8 * `words` bytes is found with no branch on its length.
template <class Value, std::size_t words>
class Memo {
 public:
  template <class Decode>
  [[gnu::always_inline]] Value get(std::string_view text, Decode&& decode) {
    if (text.size() > sizeof(Key)) [[unlikely]] {
      return decode(text);
    }
    Key key;
    const char* keep = keep_first.data() + sizeof(Key) - text.size();
    std::uint64_t hash = text.size();
#pragma GCC unroll 16
    for (std::size_t i = 0; i < words; i += 2) {
      key[i] = load_word(text.data() + 8 * i) & load_word(keep + 8 * i);
      key[i + 1] = load_word(text.data() + 8 * i + 8) & load_word(keep + 8 * i + 8);
      hash += mix(key[i] + i, key[i + 1]);
    }
    for (std::size_t at = hash & mask_; slots_[at] != 0; at = (at + 1) & mask_) {
      const Entry& entry = entries_[slots_[at] - 1U];
      std::uint64_t difference = entry.size ^ text.size();
#pragma GCC unroll 16
      for (std::size_t i = 0; i < words; ++i) difference |= entry.key[i] ^ key[i];
      if (difference == 0) [[likely]] {
        return entry.value;
      }
    }
    return remember(
        {key, decode(text), static_cast<std::uint32_t>(text.size()), static_cast<std::uint32_t>(hash)});
  }

 private:
  static_assert(words % 2 == 0 && 8 * words <= scan::padding);
  using Key = std::array<std::uint64_t, words>;

  struct Entry {
    Key key;
    Value value;
    std::uint32_t size;
    std::uint32_t hash;
  };

  static constexpr std::size_t most_entries = 8192;
  static constexpr std::size_t slots_per_entry = 8;
  static constexpr auto keep_first = [] {
    std::array<char, 2 * sizeof(Key)> bytes{};
    std::fill_n(bytes.begin(), sizeof(Key), static_cast<char>(0xff));
    return bytes;
  }();

  [[gnu::noinline]] Value remember(const Entry& entry) {
    if (entries_.size() * slots_per_entry == slots_.size()) {
      if (entries_.size() == most_entries) entries_.clear();
      slots_.assign(entries_.empty() ? slots_.size() : slots_.size() * 2, 0);
      mask_ = slots_.size() - 1;
      for (std::size_t i = 0; i < entries_.size(); ++i) link(i);
    }
    entries_.push_back(entry);
    link(entries_.size() - 1);
    return entry.value;
  }

  void link(std::size_t index) {
    std::size_t at = entries_[index].hash & mask_;
    while (slots_[at] != 0) at = (at + 1) & mask_;
    slots_[at] = static_cast<std::uint16_t>(index + 1);
  }

  std::vector<Entry> entries_;
  std::vector<std::uint16_t> slots_ = std::vector<std::uint16_t>(256);
  std::size_t mask_ = 255;
};

}  // namespace zonetrace::trace
