#include "allocations.hpp"

#include <cstdlib>
#include <new>

std::atomic<long> allocations = 0;

#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#define ZONETRACE_SANITIZER_OWNS_NEW
#endif
#endif

#ifdef ZONETRACE_SANITIZER_OWNS_NEW
extern "C" void __sanitizer_malloc_hook(const volatile void* /*memory*/, std::size_t /*size*/) {
  ++allocations;
}
#else
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return std::malloc(size == 0 ? 1 : size);
}
void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
#endif
