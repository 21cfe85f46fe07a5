#pragma once

#include <compare>
#include <cstddef>
#include <iterator>

namespace zonetrace::trace {

/// Lets the standard algorithms read a column whose values are worked out and not stored.
template <class Column>
class RowIterator {
 public:
  using value_type = typename Column::value_type;
  using difference_type = std::ptrdiff_t;
  using reference = value_type;
  using pointer = void;
  using iterator_category = std::random_access_iterator_tag;

  RowIterator() = default;
  RowIterator(const Column& column, std::size_t row)
      : column_(&column), row_(static_cast<difference_type>(row)) {}

  value_type operator*() const { return (*this)[0]; }
  value_type operator[](difference_type rows) const {
    return (*column_)[static_cast<std::size_t>(row_ + rows)];
  }

  RowIterator& operator+=(difference_type rows) {
    row_ += rows;
    return *this;
  }
  RowIterator& operator-=(difference_type rows) { return *this += -rows; }
  RowIterator& operator++() { return *this += 1; }
  RowIterator& operator--() { return *this -= 1; }
  friend RowIterator operator+(RowIterator at, difference_type rows) { return at += rows; }
  friend RowIterator operator-(RowIterator at, difference_type rows) { return at -= rows; }
  friend difference_type operator-(RowIterator a, RowIterator b) { return a.row_ - b.row_; }
  friend bool operator==(RowIterator a, RowIterator b) { return a.row_ == b.row_; }
  friend auto operator<=>(RowIterator a, RowIterator b) { return a.row_ <=> b.row_; }

 private:
  const Column* column_ = nullptr;
  difference_type row_ = 0;
};

}  // namespace zonetrace::trace
