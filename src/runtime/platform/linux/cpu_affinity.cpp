#include <sched.h>

#include <array>
#include <bit>
#include <climits>
#include <system_error>

#include "runtime/cpu/platform.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu::platform {
namespace {

constexpr int cpus_per_word = CHAR_BIT * sizeof(unsigned long);

/// cpu_set_t holds 1,024 CPUs, or 32 on 32-bit Android, and the kernel refuses a mask that is too small.
struct alignas(cpu_set_t) WideMask {
  std::array<unsigned long, cpu_limit / cpus_per_word> words{};

  cpu_set_t* as_set() { return reinterpret_cast<cpu_set_t*>(words.data()); }
};

}  // namespace

Result<CpuList> thread_affinity() {
  WideMask mask;
  if (sched_getaffinity(0, sizeof mask, mask.as_set()) != 0) {
    return Error{"cannot read the thread's affinity: " + std::generic_category().message(errno)};
  }
  CpuList cpus;
  int first = 0;
  for (unsigned long word : mask.words) {
    for (; word != 0; word &= word - 1) cpus.push_back(first + std::countr_zero(word));
    first += cpus_per_word;
  }
  return cpus;
}

Result<void> set_thread_affinity(std::span<const int> cpus) {
  WideMask mask;
  for (const int cpu : cpus) mask.words[cpu / cpus_per_word] |= 1UL << cpu % cpus_per_word;
  if (sched_setaffinity(0, sizeof mask, mask.as_set()) == 0) return {};
  if (errno == EINVAL) return Error{"none is online and in this process's cpuset"};
  return Error{std::generic_category().message(errno)};
}

std::optional<int> running_cpu() {
  const int cpu = sched_getcpu();
  return cpu >= 0 ? std::optional(cpu) : std::nullopt;
}

}  // namespace zonetrace::cpu::platform
