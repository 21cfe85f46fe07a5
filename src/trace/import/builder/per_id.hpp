#pragma once

#include <cstddef>
#include <vector>

namespace zonetrace::trace {

/// A tracker's own state for each thread or track, made when it is first asked for.
/// Asking for a new id invalidates references.
template <class T>
class PerId {
 public:
  PerId() = default;
  explicit PerId(T blank) : blank_(blank) {}

  T& operator[](std::size_t id) {
    if (id >= size_) [[unlikely]] {
      items_.resize(size_ = id * 2 + 16, blank_);
    }
    return items_[id];
  }

  /// At least the highest id that was asked for.
  std::size_t size() const { return size_; }

 private:
  T blank_{};
  std::vector<T> items_;
  std::size_t size_ = 0;
};

}  // namespace zonetrace::trace
