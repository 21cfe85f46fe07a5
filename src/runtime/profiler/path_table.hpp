#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "runtime/profiler/node.hpp"

namespace zonetrace::zones {

/// Owns a ThreadState's nodes, and finds one by its parent and key in the same time however many there are.
/// Only newest() is for other threads.
class PathTable {
 public:
  PathTable();
  PathTable(const PathTable&) = delete;
  PathTable& operator=(const PathTable&) = delete;
  ~PathTable();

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

  Node* add(Node* parent, std::uint64_t key, std::string_view name, bool with_histogram);
  Node* overflow_of(Node* parent, bool with_histogram);
  /// Frees every node but `innermost` and its ancestors.
  void keep_only(Node* innermost);

  /// Without the overflow nodes.
  std::size_t named_count() const { return named_count_; }
  Node* root() { return &root_; }
  /// Node::older leads from here to every other node, and last to the root.
  Node* newest() const { return newest_.acquire(); }

 private:
  static std::size_t first_slot(const Node* parent, std::uint64_t key) {
    return static_cast<std::size_t>(key) ^ parent->salt;
  }

  Node* make(Node* parent, std::string_view name, bool with_histogram);
  void publish(Node* node);
  void index(Node* node);
  void rebuild_index();

  std::vector<Node*> slots_;
  std::size_t mask_ = 0;
  std::size_t named_count_ = 0;
  Published<Node*> newest_{&root_};
  Node root_;
};

}  // namespace zonetrace::zones
