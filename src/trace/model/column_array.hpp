#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "trace/model/column_memory.hpp"

namespace zonetrace::trace {

/// The values of one column, contiguous. Unlike a vector, it never holds two copies while it grows.
template <class T>
class ColumnArray {
  static_assert(std::is_trivially_copyable_v<T> && 4096 % sizeof(T) == 0);

 public:
  using value_type = T;

  void push_back(T value) {
    if (end_ == limit_) [[unlikely]] {
      grow();
    }
    *end_++ = value;
  }

  /// Adds `get(row)` for each of `rows`.
  template <class Rows, class Get>
  void append(const Rows& rows, Get get) {
    while (static_cast<std::size_t>(limit_ - end_) < rows.size()) grow();
    end_ = std::transform(rows.begin(), rows.end(), end_, get);
  }

  std::size_t size() const { return static_cast<std::size_t>(end_ - begin()); }
  bool empty() const { return size() == 0; }
  T& operator[](std::size_t row) { return static_cast<T*>(memory_.data())[row]; }
  const T& operator[](std::size_t row) const { return begin()[row]; }
  const T* begin() const { return static_cast<const T*>(memory_.data()); }
  const T* end() const { return end_; }

 private:
  [[gnu::noinline]] void grow() {
    const std::size_t rows = size();
    memory_.grow();
    end_ = static_cast<T*>(memory_.data()) + rows;
    limit_ = static_cast<T*>(memory_.data()) + memory_.size() / sizeof(T);
  }

  T* end_ = nullptr;
  T* limit_ = nullptr;
  ColumnMemory memory_;
};

}  // namespace zonetrace::trace
