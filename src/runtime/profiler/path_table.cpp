#include "runtime/profiler/path_table.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/profile/call_tree.hpp"
#include "zonetrace/detail/zone_name.hpp"

namespace zonetrace::zones {
namespace {

/// A second probe is a mispredicted branch, which costs as much as the rest of a zone.
constexpr std::size_t slots_per_path = 8;

}  // namespace

PathTable::PathTable() {
  // A leave with nothing open arrives here.
  root_.needs_slow_path = true;
  rebuild_index();
}

PathTable::~PathTable() {
  for (Node* node = newest(); node != &root_;) delete std::exchange(node, node->older);
}

Node* PathTable::make(Node* parent, std::string_view name, bool with_histogram) {
  Node* node = new Node;
  node->parent = parent;
  node->level = parent->level + 1;
  node->name = name;
  node->salt = static_cast<std::uint32_t>(detail::scramble(reinterpret_cast<std::uintptr_t>(node)));
  node->has_histogram = with_histogram;
  if (with_histogram) node->histogram = std::make_unique<Histogram>();
  return node;
}

void PathTable::publish(Node* node) {
  node->older = newest();
  node->index = node->older->index + 1;
  newest_.set(node);
}

Node* PathTable::add(Node* parent, std::uint64_t key, std::string_view name, bool with_histogram) {
  Node* node = make(parent, name, with_histogram);
  node->key = key;
  publish(node);
  if (++named_count_ * slots_per_path > slots_.size()) {
    rebuild_index();
  } else {
    index(node);
  }
  return node;
}

Node* PathTable::overflow_of(Node* parent, bool with_histogram) {
  if (parent->overflow_child == nullptr) {
    parent->overflow_child = make(parent, profiles::overflow_name, with_histogram);
    parent->overflow_child->is_overflow = true;
    publish(parent->overflow_child);
  }
  return parent->overflow_child;
}

void PathTable::keep_only(Node* innermost) {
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

void PathTable::index(Node* node) {
  std::size_t slot = first_slot(node->parent, node->key);
  while (slots_[slot & mask_] != &root_) ++slot;
  slots_[slot & mask_] = node;
}

void PathTable::rebuild_index() {
  slots_.assign(std::bit_ceil(std::max<std::size_t>(named_count_, 16) * slots_per_path), &root_);
  mask_ = slots_.size() - 1;
  for (Node* node = newest(); node != &root_; node = node->older) {
    if (!node->is_overflow) index(node);
  }
}

}  // namespace zonetrace::zones
