#pragma once

#include <cstddef>

namespace zonetrace::trace {

/// One block that grows at its end, without copying where the platform can do that.
class ColumnMemory {
 public:
  ColumnMemory() = default;
  ColumnMemory(const ColumnMemory&) = delete;
  ColumnMemory& operator=(const ColumnMemory&) = delete;
  ~ColumnMemory();

  void* data() const { return data_; }
  /// The usable bytes, always a multiple of 4,096.
  std::size_t size() const { return usable_; }
  /// Makes more bytes usable. May move the data.
  void grow();

 private:
  void* data_ = nullptr;
  std::size_t usable_ = 0;
  std::size_t reserved_ = 0;
};

}  // namespace zonetrace::trace
