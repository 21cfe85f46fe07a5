#include <set>

#include "runtime/cpu/designs/cpuid.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {
namespace {

// The bits of XCR0 that a feature's registers need.
constexpr std::uint32_t any_state = 0;
constexpr std::uint32_t x87_state = 0x1;
constexpr std::uint32_t avx_state = 0x6;
constexpr std::uint32_t avx512_state = 0xe6;
constexpr std::uint32_t amx_state = 0x60000;
constexpr std::uint32_t apx_state = 0x80000;

constexpr std::uint32_t extended_features = 0x80000001;

struct CpuidFeature {
  std::uint32_t leaf;
  std::uint8_t subleaf;
  CpuidRegister which;
  std::uint8_t bit;
  std::uint32_t state;
  std::string_view name;
  std::string_view meaning;
};

constexpr CpuidFeature cpuid_features[] = {
    {1, 0, edx, 4, any_state, "tsc", "time-stamp counter"},
    {1, 0, edx, 15, any_state, "cmov", "conditional moves"},
    {1, 0, edx, 23, any_state, "mmx", "64-bit integer SIMD"},
    {1, 0, edx, 25, any_state, "sse", "128-bit single-precision SIMD"},
    {1, 0, edx, 26, any_state, "sse2", "128-bit double-precision and integer SIMD"},
    {1, 0, ecx, 0, any_state, "pni", "SSE3: horizontal adds"},
    {1, 0, ecx, 9, any_state, "ssse3", "byte shuffles"},
    {1, 0, ecx, 19, any_state, "sse4_1", "blends, rounding and dot products"},
    {1, 0, ecx, 20, any_state, "sse4_2", "string compares and CRC-32C"},
    {extended_features, 0, ecx, 6, any_state, "sse4a", "AMD's bit-field extract and insert"},
    {1, 0, ecx, 1, any_state, "pclmulqdq", "64-bit carry-less multiply"},
    {1, 0, ecx, 13, any_state, "cx16", "128-bit compare and swap"},
    {1, 0, ecx, 22, any_state, "movbe", "byte-swapping loads and stores"},
    {1, 0, ecx, 23, any_state, "popcnt", "count of set bits"},
    {1, 0, ecx, 25, any_state, "aes", "AES rounds"},
    {1, 0, ecx, 26, x87_state, "xsave", "saving of extended register state"},
    {1, 0, ecx, 30, any_state, "rdrand", "hardware random numbers"},
    {1, 0, ecx, 31, any_state, "hypervisor", "runs under a hypervisor"},
    {extended_features, 0, edx, 27, any_state, "rdtscp", "ordered read of the time-stamp counter"},
    {extended_features, 0, edx, 29, any_state, "lm", "64-bit mode"},
    {extended_features, 0, ecx, 0, any_state, "lahf_lm", "LAHF and SAHF in 64-bit mode"},
    {extended_features, 0, ecx, 5, any_state, "abm", "count of leading zeros (LZCNT)"},
    {extended_features, 0, ecx, 8, any_state, "3dnowprefetch", "prefetch for writing"},
    {1, 0, ecx, 28, avx_state, "avx", "256-bit floating-point SIMD"},
    {1, 0, ecx, 12, avx_state, "fma", "fused multiply-add"},
    {1, 0, ecx, 29, avx_state, "f16c", "half-precision conversions"},
    {extended_features, 0, ecx, 11, avx_state, "xop", "AMD's extended SIMD operations"},
    {extended_features, 0, ecx, 16, avx_state, "fma4", "four-operand fused multiply-add"},
    {7, 0, ebx, 5, avx_state, "avx2", "256-bit integer SIMD and gathers"},
    {7, 1, eax, 4, avx_state, "avx_vnni", "8- and 16-bit dot products without AVX-512"},
    {7, 1, eax, 23, avx_state, "avx_ifma", "52-bit integer multiply-add without AVX-512"},
    {7, 1, edx, 4, avx_state, "avx_vnni_int8", "8-bit dot products of any signedness"},
    {7, 0, ebx, 3, any_state, "bmi1", "bit manipulation: ANDN, BEXTR, TZCNT"},
    {7, 0, ebx, 8, any_state, "bmi2", "bit manipulation: PDEP, PEXT, MULX"},
    {7, 0, ebx, 9, any_state, "erms", "fast REP MOVSB and STOSB"},
    {7, 0, edx, 4, any_state, "fsrm", "fast short REP MOVSB"},
    {7, 0, ebx, 11, any_state, "rtm", "hardware transactions"},
    {7, 0, ebx, 18, any_state, "rdseed", "hardware random seeds"},
    {7, 0, ebx, 19, any_state, "adx", "add with two carry chains"},
    {7, 0, ebx, 23, any_state, "clflushopt", "unordered cache-line flush"},
    {7, 0, ebx, 24, any_state, "clwb", "cache-line write-back"},
    {7, 0, ebx, 29, any_state, "sha_ni", "SHA-1 and SHA-256 hashing"},
    {7, 1, eax, 0, avx_state, "sha512", "SHA-512 hashing"},
    {7, 0, ecx, 4, any_state, "ospke", "memory protection keys"},
    {7, 0, ecx, 5, any_state, "waitpkg", "timed waits in user mode"},
    {7, 0, ecx, 8, any_state, "gfni", "Galois-field byte arithmetic"},
    {7, 0, ecx, 9, avx_state, "vaes", "AES rounds on wide vectors"},
    {7, 0, ecx, 10, avx_state, "vpclmulqdq", "carry-less multiply on wide vectors"},
    {7, 0, ecx, 22, any_state, "rdpid", "read of the CPU's number"},
    {7, 0, ecx, 27, any_state, "movdiri", "direct stores"},
    {7, 0, ecx, 28, any_state, "movdir64b", "64-byte direct stores"},
    {7, 0, edx, 14, any_state, "serialize", "serialising instruction"},
    {7, 0, ebx, 16, avx512_state, "avx512f", "512-bit SIMD with masks"},
    {7, 0, ebx, 17, avx512_state, "avx512dq", "AVX-512 on 32- and 64-bit integers"},
    {7, 0, ebx, 21, avx512_state, "avx512ifma", "52-bit integer multiply-add"},
    {7, 0, ebx, 28, avx512_state, "avx512cd", "conflict detection"},
    {7, 0, ebx, 30, avx512_state, "avx512bw", "AVX-512 on bytes and words"},
    {7, 0, ebx, 31, avx512_state, "avx512vl", "AVX-512 on 128- and 256-bit vectors"},
    {7, 0, ecx, 1, avx512_state, "avx512vbmi", "byte permutes"},
    {7, 0, ecx, 6, avx512_state, "avx512_vbmi2", "byte compress and expand"},
    {7, 0, ecx, 11, avx512_state, "avx512_vnni", "8- and 16-bit dot products"},
    {7, 0, ecx, 12, avx512_state, "avx512_bitalg", "bit counts of bytes and words"},
    {7, 0, ecx, 14, avx512_state, "avx512_vpopcntdq", "bit counts of 32- and 64-bit elements"},
    {7, 0, edx, 8, avx512_state, "avx512_vp2intersect", "set intersection"},
    {7, 0, edx, 23, avx512_state, "avx512_fp16", "half-precision arithmetic"},
    {7, 1, eax, 5, avx512_state, "avx512_bf16", "bfloat16 dot products"},
    {7, 1, edx, 19, avx512_state, "avx10", "the converged AVX-512 set"},
    {7, 0, edx, 24, amx_state, "amx_tile", "matrix tiles; on Linux, ask for them with arch_prctl first"},
    {7, 0, edx, 22, amx_state, "amx_bf16", "bfloat16 matrix multiply"},
    {7, 0, edx, 25, amx_state, "amx_int8", "8-bit matrix multiply"},
    {7, 1, eax, 21, amx_state, "amx_fp16", "half-precision matrix multiply"},
    {7, 1, edx, 21, apx_state, "apx", "32 general registers"},
};

}  // namespace

std::vector<Feature> x86_features(const CpuidLeaves& leaves, std::string_view flags) {
  std::set<std::string, std::less<>> listed;
  while (!flags.empty()) listed.insert(lower_case(take_word(flags)));
  const std::uint32_t saved = leaves.at(xcr0_leaf)[eax];
  std::vector<Feature> features;
  features.reserve(std::size(cpuid_features));
  for (const CpuidFeature& row : cpuid_features) {
    const bool usable =
        leaves.bit(row.leaf, row.subleaf, row.which, row.bit) && (saved & row.state) == row.state;
    if (usable || listed.contains(row.name)) features.push_back({std::string(row.name), row.meaning});
  }
  return features;
}

}  // namespace zonetrace::cpu
