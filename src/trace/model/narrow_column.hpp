#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "trace/model/column_memory.hpp"

namespace zonetrace::trace {

/// Ids in as few bytes as the largest one needs. Each is kept plus one, so that `none` is the smallest.
template <class T>
class NarrowColumn {
  static_assert(std::is_unsigned_v<T> && sizeof(T) <= 4 && std::endian::native == std::endian::little);

 public:
  using value_type = T;

  void push_back(T value) {
    const Word word = word_of(value);
    if (word > largest_ || size_ == capacity_) [[unlikely]] {
      make_room(word, 1);
    }
    std::memcpy(bytes() + size_++ * width_, &word, sizeof word);
  }

  /// Adds `get(row)` for each of `rows`.
  template <class Rows, class Get>
  void append(const Rows& rows, Get get) {
    for (Word bits = 0;;) {
      if (bits > largest_ || size_ + rows.size() > capacity_) make_room(bits, rows.size());
      const std::size_t width = width_;
      char* to = bytes() + size_ * width;
      for (const auto& row : rows) {
        const Word word = word_of(get(row));
        std::memcpy(to, &word, sizeof word);
        to += width;
        bits |= word;
      }
      if (bits <= largest_) break;
    }
    size_ += rows.size();
  }

  /// To a value that is no larger than the one that it replaces.
  void lower(std::size_t row, T value) {
    const Word word = word_of(value);
    std::memcpy(bytes() + row * width_, &word, width_);
  }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T operator[](std::size_t row) const { return static_cast<T>(word_at(row) - 1); }

 private:
  /// Rows are read and written a whole word at a time, with no branch on their width.
  using Word = std::uint32_t;

  static Word word_of(T value) { return static_cast<T>(value + 1U); }
  char* bytes() const { return static_cast<char*>(memory_.data()); }

  Word word_at(std::size_t row) const {
    Word word = 0;
    std::memcpy(&word, bytes() + row * width_, sizeof word);
    return word & largest_;
  }

  [[gnu::noinline]] void make_room(Word word, std::size_t more_rows) {
    const auto width = static_cast<std::size_t>(std::bit_width(word | largest_) + 7) / 8;
    while (memory_.size() < (size_ + more_rows) * width + sizeof word) memory_.grow();
    capacity_ = (memory_.size() - sizeof word) / width;
    if (width == width_) return;
    for (std::size_t row = size_; row-- > 0;) {
      const Word moved = word_at(row);
      std::memcpy(bytes() + row * width, &moved, width);
    }
    width_ = width;
    largest_ = static_cast<Word>((std::uint64_t{1} << 8 * width) - 1);
  }

  ColumnMemory memory_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
  std::size_t width_ = 1;
  Word largest_ = 0xff;
};

}  // namespace zonetrace::trace
