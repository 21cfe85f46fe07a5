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
  /// Makes more bytes usable, always a multiple of 4,096, and says how many there are now. May move the data.
  std::size_t grow();

 private:
  void* data_ = nullptr;
  std::size_t usable_ = 0;
  std::size_t reserved_ = 0;
};

}  // namespace zonetrace::trace
