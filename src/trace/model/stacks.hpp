#pragma once

#include <cstdint>
#include <vector>

#include "trace/model/flat_map.hpp"
#include "trace/model/string_pool.hpp"

namespace zonetrace::trace {

/// A call stack, named by its innermost frame.
using StackId = std::uint32_t;

struct StackFrame {
  /// A smaller id, or `none` for the outermost frame.
  StackId caller = none;
  StringId function = none;
  /// The library or program, or `none`.
  StringId module = none;

  bool operator==(const StackFrame&) const = default;
  friend std::uint64_t hash_of(const StackFrame& frame) {
    return mix(std::uint64_t{frame.caller} << 32 | frame.function, frame.module);
  }
};

/// The call stacks of samples, as a tree that holds each once. For one thread at a time.
class Stacks {
 public:
  StackId intern(const StackFrame& frame) {
    StackId id = ids_.find(frame);
    if (id == none) {
      id = static_cast<StackId>(frames_.size());
      frames_.push_back(frame);
      ids_.put(frame, id);
    }
    return id;
  }

  /// For a reader of stacks that are a tree already. None may be interned afterwards.
  void push_back(const StackFrame& frame) { frames_.push_back(frame); }
  StackFrame& operator[](StackId id) { return frames_[id]; }

  const StackFrame& operator[](StackId id) const { return frames_[id]; }
  std::size_t size() const { return frames_.size(); }

 private:
  std::vector<StackFrame> frames_;
  FlatMap<StackFrame> ids_;
};

}  // namespace zonetrace::trace
