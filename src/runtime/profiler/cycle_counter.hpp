#pragma once

#include <cstdint>
#include <string_view>

#if defined(_MSC_VER) && defined(_M_X64)
#include <intrin.h>
#elif defined(__x86_64__)
#include <cpuid.h>
#endif

// The cheapest clock of each architecture.
namespace zonetrace::zones::cycle_counter {

#if defined(_MSC_VER) && defined(_M_X64)

constexpr std::string_view name = "rdtsc";
inline std::uint64_t read() { return __rdtsc(); }
inline bool is_steady() {
  int registers[4];
  __cpuid(registers, 0x80000007);
  return (registers[3] & 1 << 8) != 0;
}

#elif defined(__x86_64__)

constexpr std::string_view name = "rdtsc";
inline std::uint64_t read() { return __builtin_ia32_rdtsc(); }
inline bool is_steady() {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  return __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) != 0 && (edx & 1U << 8) != 0;
}

#elif defined(__aarch64__)

constexpr std::string_view name = "cntvct_el0";
inline std::uint64_t read() {
  std::uint64_t ticks;
  asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
}
inline bool is_steady() { return true; }

#else

// 32-bit Arm kernels may forbid the counter, and reading it then kills the process.
constexpr std::string_view name = "none";
inline std::uint64_t read() { return 0; }
inline bool is_steady() { return false; }

#endif

}  // namespace zonetrace::zones::cycle_counter
