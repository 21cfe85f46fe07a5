#include "trace/model/column_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace zonetrace::trace {
namespace {

constexpr std::size_t first_step = 4 << 10;
constexpr std::size_t most_per_step = 128 << 10;
constexpr std::size_t huge_page = 2 << 20;
// The last huge page of a column is half empty on average, so short columns do without.
constexpr std::size_t huge_pages_from = 2 * huge_page;
constexpr int populate_for_writing = 23;  // MADV_POPULATE_WRITE, which older C libraries lack

}  // namespace

ColumnMemory::~ColumnMemory() {
  if (data_ != nullptr) munmap(data_, reserved_);
}

// Page faults are a large part of a load. Both madvise calls only make them fewer, and may fail.
void ColumnMemory::grow() {
  if (usable_ == reserved_) {
    const std::size_t size = std::max(reserved_ * 2, most_per_step);
    void* grown = data_ == nullptr
                      ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                      : mremap(data_, reserved_, size, MREMAP_MAYMOVE);
    if (grown == MAP_FAILED) throw std::bad_alloc();
    data_ = grown;
    reserved_ = size;
    if (usable_ == huge_pages_from) madvise(data_, reserved_, MADV_HUGEPAGE);
  }
  const std::size_t step =
      usable_ >= huge_pages_from ? huge_page : std::clamp(usable_, first_step, most_per_step);
  madvise(static_cast<char*>(data_) + usable_, step, populate_for_writing);
  usable_ += step;
}

}  // namespace zonetrace::trace
