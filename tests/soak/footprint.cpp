#include "footprint.hpp"

#include <malloc.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#ifdef __has_feature
#if __has_feature(thread_sanitizer) || __has_feature(address_sanitizer)
#include <sanitizer/allocator_interface.h>
#define ZONETRACE_SANITIZER_OWNS_HEAP
#endif
#endif

Footprint Footprint::now() {
#ifdef ZONETRACE_SANITIZER_OWNS_HEAP
  const std::size_t heap = __sanitizer_get_current_allocated_bytes();
#else
  const std::size_t heap = mallinfo2().uordblks + mallinfo2().hblkhd;
#endif
  std::int64_t mapped_pages = 0, resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return {static_cast<std::int64_t>(heap), resident_pages * getpagesize(),
          std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {})};
}
