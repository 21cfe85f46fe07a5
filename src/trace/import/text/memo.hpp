#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "trace/import/text/scan.hpp"
#include "trace/model/hash.hpp"

namespace zonetrace::trace {

/// Remembers what short pieces of text decoded to. A trace repeats a few thousand task columns, event names
/// and markers, so one careful decoder can be fast too. It belongs to one thread, and forgets when it is
/// full. Keys lie in a padded buffer. One of up to `longest` bytes is found with no branch on its length.
template <class Value, std::size_t longest>
class Memo {
 public:
  /// Valid until the next call.
  template <class Decode>
  [[gnu::always_inline]] const Value& get(std::string_view text, Decode decode) {
    if (text.size() > longest) [[unlikely]] {
      return too_long_ = decode(text);
    }
    Key key;
    const char* keep = keep_first.data() + longest - text.size();
    Chunk sum = {0, 0};
#pragma GCC unroll 8
    for (std::size_t i = 0; i < chunks; ++i) {
      key[i] = load_chunk(text.data() + sizeof(Chunk) * i) & load_chunk(keep + sizeof(Chunk) * i);
      sum += (sum << 13) + key[i];
    }
    const std::uint64_t hash = mix(sum[0], sum[1]);
    for (std::size_t at = hash & mask_; slots_[at] != 0; at = (at + 1) & mask_) {
      const Entry& entry = entries_[slots_[at] - 1U];
      Chunk difference = {0, 0};
#pragma GCC unroll 8
      for (std::size_t i = 0; i < chunks; ++i) difference |= entry.key[i] ^ key[i];
      if ((difference[0] | difference[1]) == 0 && entry.size == text.size()) [[likely]] {
        return entry.value;
      }
    }
    return remember(text, static_cast<std::uint16_t>(hash), decode);
  }

 private:
  using Chunk = std::uint64_t __attribute__((vector_size(16)));
  static constexpr std::size_t chunks = longest / sizeof(Chunk);
  static_assert(longest % sizeof(Chunk) == 0 && longest <= scan::padding);
  using Key = std::array<Chunk, chunks>;

  static Chunk load_chunk(const char* bytes) {
    Chunk chunk;
    std::memcpy(&chunk, bytes, sizeof chunk);
    return chunk;
  }

  struct Entry {
    Key key;
    Value value;
    std::uint16_t size;
    std::uint16_t hash;
  };

  static constexpr std::size_t most_entries = 8192;
  static constexpr std::size_t slots_per_entry = 8;
  static constexpr auto keep_first = [] {
    std::array<char, 2 * longest> bytes{};
    std::fill_n(bytes.begin(), longest, static_cast<char>(0xff));
    return bytes;
  }();

  template <class Decode>
  [[gnu::noinline]] const Value& remember(std::string_view text, std::uint16_t hash, Decode decode) {
    Entry entry{{}, decode(text), static_cast<std::uint16_t>(text.size()), hash};
    text.copy(reinterpret_cast<char*>(entry.key.data()), longest);
    if (entries_.size() * slots_per_entry == slots_.size()) {
      if (entries_.size() == most_entries) entries_.clear();
      slots_.assign(entries_.empty() ? slots_.size() : slots_.size() * 2, 0);
      mask_ = slots_.size() - 1;
      for (std::size_t i = 0; i < entries_.size(); ++i) link(i);
    }
    entries_.push_back(entry);
    link(entries_.size() - 1);
    return entries_.back().value;
  }

  void link(std::size_t index) {
    std::size_t at = entries_[index].hash & mask_;
    while (slots_[at] != 0) at = (at + 1) & mask_;
    slots_[at] = static_cast<std::uint16_t>(index + 1);
  }

  std::vector<Entry> entries_;
  std::vector<std::uint16_t> slots_ = std::vector<std::uint16_t>(256);
  std::size_t mask_ = 255;
  Value too_long_{};
};

}  // namespace zonetrace::trace
