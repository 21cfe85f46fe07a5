#include "runtime/cpu/source/process_files.hpp"

#include <array>

#include "runtime/cpu/designs/cpuid.hpp"
#include "runtime/cpu/platform.hpp"
#include "runtime/cpu/words.hpp"

#ifdef _MSC_VER
#include <intrin.h>
#endif

namespace zonetrace::cpu {
namespace {

#if defined(__x86_64__) || defined(_M_X64)
constexpr std::string_view own_architecture = "x86_64";
#elif defined(__i386__) || defined(_M_IX86)
constexpr std::string_view own_architecture = "x86";
#elif defined(__aarch64__) || defined(_M_ARM64)
constexpr std::string_view own_architecture = "arm64";
#elif defined(__arm__)
constexpr std::string_view own_architecture = "arm";
#else
constexpr std::string_view own_architecture;
#endif

/// Answers zeros on other architectures.
CpuidRegisters run_cpuid([[maybe_unused]] std::uint32_t leaf, [[maybe_unused]] std::uint32_t subleaf) {
  CpuidRegisters r{};
#if defined(_MSC_VER) && (defined(_M_X64) || defined(_M_IX86))
  if (leaf == xcr0_leaf) return {static_cast<std::uint32_t>(_xgetbv(0))};
  __cpuidex(reinterpret_cast<int*>(r.data()), static_cast<int>(leaf), static_cast<int>(subleaf));
#elif defined(__x86_64__) || defined(__i386__)
  if (leaf == xcr0_leaf) {
    __asm__ volatile("xgetbv" : "=a"(r[eax]), "=d"(r[edx]) : "c"(0));
  } else {
    __asm__ volatile("cpuid"
                     : "=a"(r[eax]), "=b"(r[ebx]), "=c"(r[ecx]), "=d"(r[edx])
                     : "a"(leaf), "c"(subleaf));
  }
#endif
  return r;
}

std::optional<std::string> cpuid_brand() {
  if (run_cpuid(0x80000000, 0)[eax] < 0x80000004) return std::nullopt;
  std::string brand;
  for (std::uint32_t leaf = 0x80000002; leaf <= 0x80000004; ++leaf) {
    const CpuidRegisters letters = run_cpuid(leaf, 0);
    brand.append(reinterpret_cast<const char*>(letters.data()), sizeof letters);
  }
  return brand.substr(0, brand.find('\0'));
}

}  // namespace

std::optional<std::string> read_on_cpu(std::string_view number, std::optional<std::string> (*read)()) {
  const auto cpu = parse_cpu_number(number);
  const auto before = allowed_cpus();
  if (!cpu || !before || !platform::set_thread_affinity(std::array{*cpu})) return std::nullopt;
  std::optional<std::string> answer = read();
  // This fails only if the system took those CPUs away meanwhile, and then it has moved the thread itself.
  (void)platform::set_thread_affinity(*before);
  return answer;
}

std::optional<std::string> make_process_file(std::string_view path) {
  if (path == process_file::architecture && !own_architecture.empty()) return std::string(own_architecture);
  if (path == process_file::affinity) {
    if (const auto cpus = allowed_cpus()) return format_cpu_list(*cpus);
  }
  if (!own_architecture.starts_with("x86")) return std::nullopt;
  if (path == process_file::cpuid) return CpuidLeaves::of_machine(run_cpuid).to_bytes();
  if (path == process_file::cpuid_brand) return cpuid_brand();
  if (path.starts_with(process_file::cpuid_on)) {
    return read_on_cpu(path.substr(process_file::cpuid_on.size()),
                       [] { return std::optional(CpuidLeaves::of_this_cpu(run_cpuid).to_bytes()); });
  }
  return std::nullopt;
}

}  // namespace zonetrace::cpu
