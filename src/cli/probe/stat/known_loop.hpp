#pragma once

#include <cstdint>
#include <optional>

namespace zonetrace::cli::probe {

/// Runs a loop of two instructions, and gives the number of them. Empty where none is written.
inline std::optional<std::uint64_t> run_known_loop(std::uintptr_t rounds) {
  [[maybe_unused]] const std::uint64_t instructions = 2 * std::uint64_t{rounds};
#if defined(__GNUC__) && (defined(__x86_64__) || defined(__i386__))
  __asm__ volatile("1: dec %0\n jnz 1b" : "+r"(rounds) : : "cc");
  return instructions;
#elif defined(__GNUC__) && (defined(__aarch64__) || defined(__arm__))
  __asm__ volatile("1: subs %0, %0, #1\n bne 1b" : "+r"(rounds) : : "cc");
  return instructions;
#else
  return std::nullopt;
#endif
}

}  // namespace zonetrace::cli::probe
