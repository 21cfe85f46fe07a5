#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

#include "trace/model/hash.hpp"

namespace zonetrace::trace {

/// No row: the NULL of every id.
inline constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

inline std::uint64_t hash_of(std::integral auto key) { return mix(static_cast<std::uint64_t>(key), 0); }
inline std::uint64_t hash_of(std::string_view key) { return hash_bytes(key); }

/// Maps keys to ids in one array, with no allocation per entry. A key type brings its own hash_of().
template <class Key>
class FlatMap {
 public:
  /// The id, or `none`.
  std::uint32_t find(const Key& key) const { return slots_[slot_of(key)].id; }

  /// Gives the id that this replaces, or `none`.
  std::uint32_t put(const Key& key, std::uint32_t id) {
    Slot& slot = slots_[slot_of(key)];
    const std::uint32_t replaced = std::exchange(slot, {key, id}).id;
    if (replaced == none && ++size_ * 2 > slots_.size()) grow();
    return replaced;
  }

  /// Removes the key, and gives its id or `none`.
  std::uint32_t take(const Key& key) {
    std::size_t hole = slot_of(key);
    const std::uint32_t id = slots_[hole].id;
    if (id == none) return none;
    // Later entries of the run move up, unless that would put them before their own home.
    for (std::size_t at = (hole + 1) & mask_; slots_[at].id != none; at = (at + 1) & mask_) {
      if (((at - hash_of(slots_[at].key)) & mask_) < ((at - hole) & mask_)) continue;
      slots_[std::exchange(hole, at)] = slots_[at];
    }
    slots_[hole].id = none;
    --size_;
    return id;
  }

 private:
  struct Slot {
    Key key{};
    std::uint32_t id = none;
  };

  std::size_t slot_of(const Key& key) const {
    std::size_t at = hash_of(key) & mask_;
    while (slots_[at].id != none && !(slots_[at].key == key)) at = (at + 1) & mask_;
    return at;
  }

  void grow() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots_.size() * 4));
    mask_ = slots_.size() - 1;
    for (const Slot& slot : old) {
      if (slot.id != none) slots_[slot_of(slot.key)] = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  std::size_t mask_ = 15;
  std::size_t size_ = 0;
};

}  // namespace zonetrace::trace
