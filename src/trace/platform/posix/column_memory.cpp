#include "trace/model/column_memory.hpp"

#include <cstdlib>
#include <new>

namespace zonetrace::trace {

ColumnMemory::~ColumnMemory() { std::free(data_); }

void ColumnMemory::grow() {
  reserved_ = usable_ == 0 ? 4096 : usable_ * 2;
  void* grown = std::realloc(data_, reserved_);
  if (grown == nullptr) throw std::bad_alloc();
  data_ = grown;
  usable_ = reserved_;
}

}  // namespace zonetrace::trace
