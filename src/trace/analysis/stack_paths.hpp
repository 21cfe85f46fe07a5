#pragma once

#include <string>
#include <vector>

#include "runtime/profile/call_tree.hpp"
#include "trace/model/model.hpp"

namespace zonetrace::trace {

/// Finds the paths of a model's call stacks in call trees.
class StackPaths {
 public:
  using CallTree = profiles::CallTree;

  explicit StackPaths(const Model& model) : model_(model) {}

  /// `place` is any number that stands for this tree and `below`.
  CallTree::Id path_of(StackId stack, std::uint32_t place, CallTree& tree,
                       CallTree::Id below = CallTree::root) {
    if (stack == none) return tree.child(below, "[no stack]");
    const auto key = [place](StackId id) { return std::uint64_t{place} << 32 | id; };
    std::vector<StackId> unseen;
    for (; stack != none && paths_.find(key(stack)) == none; stack = model_.stacks[stack].caller) {
      unseen.push_back(stack);
    }
    CallTree::Id path = stack == none ? below : paths_.find(key(stack));
    for (; !unseen.empty(); unseen.pop_back()) {
      if (tree[path].level < deepest_frame) {
        path = tree.child(path, name_of(model_.stacks[unseen.back()]));
      } else if (tree[path].level == deepest_frame) {
        path = tree.child(path, profiles::overflow_name);
      }
      paths_.put(key(unseen.back()), path);
    }
    return path;
  }

 private:
  /// Each path is printed whole, so output grows with the square of the depth.
  static constexpr std::uint32_t deepest_frame = 2048;

  /// A frame with no symbol goes by its library, as in `[libm.so.6]`.
  std::string name_of(const StackFrame& frame) const {
    if (frame.function != none) return std::string(model_.strings[frame.function]);
    if (frame.module == none) return "[unknown]";
    std::string_view file = model_.strings[frame.module];
    file.remove_prefix(file.rfind('/') + 1);
    return file.starts_with('[') ? std::string(file) : "[" + std::string(file) + "]";
  }

  const Model& model_;
  FlatMap<std::uint64_t> paths_;
};

}  // namespace zonetrace::trace
