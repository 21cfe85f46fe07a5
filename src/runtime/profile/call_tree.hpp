#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "runtime/profile/measures.hpp"

namespace zonetrace::profiles {

constexpr std::string_view overflow_name = "_overflow";

/// Paths as a tree. A parent's id is always below its children's, so nothing here recurses.
class CallTree {
 public:
  using Id = std::uint32_t;
  /// The parent of the outermost zones. It has no name and is no path.
  static constexpr Id root = 0;
  static constexpr std::size_t no_cap = std::numeric_limits<std::size_t>::max();

  struct Node {
    std::string name;
    Id parent = root;
    /// 1 for a child of the root.
    std::uint32_t level = 0;
    Measures measures;
  };

  /// Finds or adds a child. Once there are `cap` paths, a new name gets the parent's `_overflow`.
  Id child(Id parent, std::string_view name, std::size_t cap = no_cap);

  /// Paths have the ids 1 to path_count().
  std::size_t path_count() const { return nodes_.size() - 1; }
  const Node& operator[](Id id) const { return nodes_[id]; }
  Measures& measures(Id id) { return nodes_[id].measures; }

  /// Adds the paths of `other` below `parent`.
  void merge(const CallTree& other, std::size_t cap = no_cap, Id parent = root);
  /// Works out self times from totals, and raises a total that is below the sum of its children.
  void settle();

  /// Every path, each followed by its children: in the order they were added, or by `before`.
  std::vector<Id> depth_first(const std::function<bool(Id, Id)>& before = {}) const;
  /// The `count` paths with the most of that time, largest first.
  std::vector<Id> hottest(std::size_t count, std::int64_t Measures::*time = &Measures::self) const;
  /// "a;b", with a colon for each semicolon within a name.
  std::string path(Id id) const;
  /// One number of every path, added up.
  std::int64_t sum(std::int64_t Measures::*number) const;

 private:
  std::vector<Node> nodes_{1};
  std::unordered_multimap<std::size_t, Id> by_hash_;
};

}  // namespace zonetrace::profiles
