#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/profile/call_tree.hpp"
#include "runtime/profiler/node.hpp"
#include "zonetrace/detail/zone_name.hpp"

namespace zonetrace::zones {

/// Owns a ThreadState's nodes, and finds one by its parent and key in the same time however many there are.
/// Only newest() is for other threads.
class PathTable {
 public:
  PathTable() {
    // A leave with nothing open arrives here.
    root_.needs_slow_path = true;
    rebuild_index();
  }

  PathTable(const PathTable&) = delete;
  PathTable& operator=(const PathTable&) = delete;

  ~PathTable() {
    for (Node* node = newest(); node != &root_;) delete std::exchange(node, node->older);
  }

  /// Nearly always the node, if there is one, and never null: an empty slot holds the root.
  Node* first_guess(const Node* parent, std::uint64_t key) const {
    return slots_[first_slot(parent, key) & mask_];
  }

  Node* find(const Node* parent, std::uint64_t key) const {
    for (std::size_t slot = first_slot(parent, key);; ++slot) {
      Node* const node = slots_[slot & mask_];
      if (node == &root_) return nullptr;
      if (node->key == key && node->parent == parent) return node;
    }
  }

  Node* add(Node* parent, std::uint64_t key, std::string_view name, bool with_histogram) {
    Node* node = make(parent, name, with_histogram);
    node->key = key;
    if (++named_count_ * slots_per_path > slots_.size()) {
      rebuild_index();
    } else {
      index(node);
    }
    return node;
  }

  Node* overflow_of(Node* parent, bool with_histogram) {
    if (parent->overflow_child == nullptr) {
      parent->overflow_child = make(parent, profiles::overflow_name, with_histogram);
      parent->overflow_child->is_overflow = true;
    }
    return parent->overflow_child;
  }

  /// Frees every node but `innermost` and its ancestors.
  void keep_only(Node* innermost) {
    Node* next_kept = innermost;
    for (Node* node = newest(); node != &root_;) {
      Node* const older = node->older;
      if (node == next_kept) {
        next_kept = node->older = node->parent;
        node->index = node->level;
        node->overflow_child = nullptr;
      } else {
        delete node;
      }
      node = older;
    }
    root_.overflow_child = nullptr;
    if (innermost->is_overflow) innermost->parent->overflow_child = innermost;
    newest_.set(innermost);
    named_count_ = innermost->level - (innermost->is_overflow ? 1 : 0);
    rebuild_index();
  }

  /// Without the overflow nodes.
  std::size_t named_count() const { return named_count_; }
  Node* root() { return &root_; }
  /// Node::older leads from here to every other node, and last to the root.
  Node* newest() const { return newest_.acquire(); }

 private:
  /// A second probe is a mispredicted branch, which costs as much as the rest of a zone.
  static constexpr std::size_t slots_per_path = 8;

  static std::size_t first_slot(const Node* parent, std::uint64_t key) {
    return static_cast<std::size_t>(key) ^ parent->salt;
  }

  /// From now on other threads may read all of it but `key` and `is_overflow`.
  Node* make(Node* parent, std::string_view name, bool with_histogram) {
    Node* node = new Node;
    node->parent = parent;
    node->level = parent->level + 1;
    node->name = name;
    node->salt = static_cast<std::uint32_t>(detail::scramble(reinterpret_cast<std::uintptr_t>(node)));
    node->has_histogram = with_histogram;
    if (with_histogram) node->histogram = std::make_unique<Histogram>();
    node->older = newest();
    node->index = node->older->index + 1;
    newest_.set(node);
    return node;
  }

  void index(Node* node) {
    std::size_t slot = first_slot(node->parent, node->key);
    while (slots_[slot & mask_] != &root_) ++slot;
    slots_[slot & mask_] = node;
  }

  void rebuild_index() {
    slots_.assign(std::bit_ceil(std::max<std::size_t>(named_count_, 16) * slots_per_path), &root_);
    mask_ = slots_.size() - 1;
    for (Node* node = newest(); node != &root_; node = node->older) {
      if (!node->is_overflow) index(node);
    }
  }

  std::vector<Node*> slots_;
  std::size_t mask_ = 0;
  std::size_t named_count_ = 0;
  Published<Node*> newest_{&root_};
  Node root_;
};

}  // namespace zonetrace::zones
