#pragma once

#include <cstdlib>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "zonetrace/table.hpp"

// A Table gives one cell at a time. These put a column's cells side by side, once, in memory that NumPy,
// pandas and Arrow then use as it is.
namespace zonetrace::python {

/// Memory that is not cleared.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t bytes);

  std::size_t size() const { return size_; }
  template <class T>
  T* as() const {
    return static_cast<T*>(data_.get());
  }

 private:
  std::shared_ptr<void> data_;
  std::size_t size_ = 0;
};

struct Gathered {
  /// `mixed` is a column of any type, or reals among integers that no real can hold; it has no values.
  enum class Kind { integer, real, text, mixed };

  Kind kind = Kind::mixed;
  /// int64, where NULL is 0; double, where it is NaN; or int32 indexes of `words`, where it is -1.
  Buffer values;
  /// For numbers, a bool for each row; empty if none is NULL.
  Buffer nulls;
  /// Distinct, ascending, and valid UTF-8.
  std::vector<std::string> words;
};

enum class Mixed { leave, as_text };

/// Every column, on several threads if the table is long.
Result<std::vector<Gathered>> gather(const Table& table, Mixed mixed);

}  // namespace zonetrace::python
