#include <span>

#include "runtime/cpu/designs/designs.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {
namespace {

struct Hwcap {
  /// 0 for AT_HWCAP, 1 for AT_HWCAP2, 2 for AT_HWCAP3.
  std::uint8_t word;
  std::uint8_t bit;
  std::string_view name;
  std::string_view meaning;
};

constexpr Hwcap arm32_hwcaps[] = {
    {0, 0, "swp", "old atomic swap instruction"},
    {0, 1, "half", "16-bit loads and stores"},
    {0, 2, "thumb", "Thumb instruction set"},
    {0, 3, "26bit", "legacy 26-bit addressing"},
    {0, 4, "fastmult", "32x32 multiply with a 64-bit result"},
    {0, 5, "fpa", "legacy floating-point accelerator"},
    {0, 6, "vfp", "hardware floating point"},
    {0, 7, "edsp", "DSP-style multiply and saturate"},
    {0, 8, "java", "Jazelle bytecode execution"},
    {0, 9, "iwmmxt", "XScale SIMD unit"},
    {0, 10, "crunch", "Cirrus floating-point unit, obsolete"},
    {0, 11, "thumbee", "Thumb variant for managed runtimes"},
    {0, 12, "neon", "128-bit SIMD"},
    {0, 13, "vfpv3", "floating point, version 3"},
    {0, 14, "vfpv3d16", "only 16 double registers"},
    {0, 15, "tls", "thread pointer register"},
    {0, 16, "vfpv4", "floating point with fused multiply-add"},
    {0, 17, "idiva", "integer divide in Arm mode"},
    {0, 18, "idivt", "integer divide in Thumb mode"},
    {0, 19, "vfpd32", "32 double registers"},
    {0, 20, "lpae", "40-bit physical addresses and atomic 64-bit loads"},
    {0, 21, "evtstrm", "timer wakes WFE periodically"},
    {0, 22, "fphp", "half-precision scalar arithmetic"},
    {0, 23, "asimdhp", "half-precision SIMD arithmetic"},
    {0, 24, "asimddp", "8-bit dot product"},
    {0, 25, "asimdfhm", "half-precision multiply accumulated in single"},
    {0, 26, "asimdbf16", "bfloat16 SIMD"},
    {0, 27, "i8mm", "8-bit matrix multiply"},
    {1, 0, "aes", "AES rounds"},
    {1, 1, "pmull", "64-bit carry-less multiply"},
    {1, 2, "sha1", "SHA-1 hashing"},
    {1, 3, "sha2", "SHA-256 hashing"},
    {1, 4, "crc32", "CRC-32 and CRC-32C"},
    {1, 5, "sb", "speculation barrier"},
    {1, 6, "ssbs", "control over speculative store bypass"},
};

constexpr Hwcap arm64_hwcaps[] = {
    {0, 0, "fp", "scalar floating point"},
    {0, 1, "asimd", "128-bit SIMD (Neon)"},
    {0, 2, "evtstrm", "timer wakes WFE periodically"},
    {0, 3, "aes", "AES rounds"},
    {0, 4, "pmull", "64-bit carry-less multiply"},
    {0, 5, "sha1", "SHA-1 hashing"},
    {0, 6, "sha2", "SHA-256 hashing"},
    {0, 7, "crc32", "CRC-32 and CRC-32C"},
    {0, 8, "atomics", "single-instruction atomics (LSE)"},
    {0, 9, "fphp", "half-precision scalar arithmetic"},
    {0, 10, "asimdhp", "half-precision SIMD arithmetic"},
    {0, 11, "cpuid", "the kernel emulates reads of ID registers"},
    {0, 12, "asimdrdm", "rounding doubling multiply-accumulate"},
    {0, 13, "jscvt", "double to int32 as JavaScript does it"},
    {0, 14, "fcma", "complex-number multiply-add"},
    {0, 15, "lrcpc", "weaker acquire loads (LDAPR)"},
    {0, 16, "dcpop", "cache clean to persistent memory"},
    {0, 17, "sha3", "SHA-3 building blocks"},
    {0, 18, "sm3", "SM3 hashing"},
    {0, 19, "sm4", "SM4 cipher"},
    {0, 20, "asimddp", "8-bit dot product"},
    {0, 21, "sha512", "SHA-512 hashing"},
    {0, 22, "sve", "scalable vectors"},
    {0, 23, "asimdfhm", "half-precision multiply accumulated in single"},
    {0, 24, "dit", "data-independent timing mode"},
    {0, 25, "uscat", "unaligned atomics within 16 bytes (LSE2)"},
    {0, 26, "ilrcpc", "acquire and release accesses with an offset"},
    {0, 27, "flagm", "condition flag manipulation"},
    {0, 28, "ssbs", "control over speculative store bypass"},
    {0, 29, "sb", "speculation barrier"},
    {0, 30, "paca", "pointer authentication of addresses"},
    {0, 31, "pacg", "generic authentication codes"},
    {0, 32, "gcs", "hardware shadow stack"},
    {0, 33, "cmpbr", "compare and branch in one instruction"},
    {0, 34, "fprcvt", "integer conversions within SIMD registers"},
    {0, 35, "f8mm8", "8-bit float matrix multiply into single"},
    {0, 36, "f8mm4", "8-bit float matrix multiply into half"},
    {0, 37, "svef16mm", "half-precision matrix multiply in SVE"},
    {0, 38, "sveeltperm", "compact and expand of small elements in SVE"},
    {0, 39, "sveaes2", "multi-vector AES in SVE"},
    {0, 40, "svebfscale", "bfloat16 exponent scaling in SVE"},
    {0, 41, "sve2p2", "SVE 2.2"},
    {0, 42, "sme2p2", "SME 2.2"},
    {0, 43, "smesbitperm", "bit permutes in streaming mode"},
    {0, 44, "smeaes", "AES in streaming mode"},
    {0, 45, "smesfexpa", "exponential approximation in streaming mode"},
    {0, 46, "smestmop", "SME sparse outer products"},
    {0, 47, "smesmop4", "SME quarter-tile outer products"},
    {1, 0, "dcpodp", "cache clean to deep persistence"},
    {1, 1, "sve2", "scalable vectors, version 2"},
    {1, 2, "sveaes", "AES in SVE"},
    {1, 3, "svepmull", "128-bit carry-less multiply in SVE"},
    {1, 4, "svebitperm", "bit deposit, extract and group in SVE"},
    {1, 5, "svesha3", "SHA-3 in SVE"},
    {1, 6, "svesm4", "SM4 in SVE"},
    {1, 7, "flagm2", "conversion of floating-point compare flags"},
    {1, 8, "frint", "rounding to the 32- or 64-bit integer range"},
    {1, 9, "svei8mm", "8-bit matrix multiply in SVE"},
    {1, 10, "svef32mm", "single-precision matrix multiply in SVE"},
    {1, 11, "svef64mm", "double-precision matrix multiply in SVE"},
    {1, 12, "svebf16", "bfloat16 in SVE"},
    {1, 13, "i8mm", "8-bit matrix multiply"},
    {1, 14, "bf16", "bfloat16 dot product and matrix multiply"},
    {1, 15, "dgh", "hint to stop merging memory accesses"},
    {1, 16, "rng", "hardware random numbers"},
    {1, 17, "bti", "landing pads for indirect branches"},
    {1, 18, "mte", "memory tagging"},
    {1, 19, "ecv", "self-synchronising counter reads"},
    {1, 20, "afp", "alternative floating-point corner-case behaviour"},
    {1, 21, "rpres", "more precise reciprocal estimates"},
    {1, 22, "mte3", "memory tagging with asymmetric checks"},
    {1, 23, "sme", "scalable matrix unit"},
    {1, 24, "smei16i64", "SME 16-bit products into 64-bit sums"},
    {1, 25, "smef64f64", "SME double precision"},
    {1, 26, "smei8i32", "SME 8-bit products into 32-bit sums"},
    {1, 27, "smef16f32", "SME half products into single sums"},
    {1, 28, "smeb16f32", "SME bfloat16 products into single sums"},
    {1, 29, "smef32f32", "SME single precision"},
    {1, 30, "smefa64", "all instructions allowed in streaming mode"},
    {1, 31, "wfxt", "WFE and WFI with a timeout"},
    {1, 32, "ebf16", "bfloat16 with selectable rounding"},
    {1, 33, "sveebf16", "the same bfloat16 controls in SVE"},
    {1, 34, "cssc", "scalar abs, min, max, popcount and ctz"},
    {1, 35, "rprfm", "prefetch of an address range"},
    {1, 36, "sve2p1", "SVE 2.1"},
    {1, 37, "sme2", "SME, version 2"},
    {1, 38, "sme2p1", "SME 2.1"},
    {1, 39, "smei16i32", "SME 16-bit products into 32-bit sums"},
    {1, 40, "smebi32i32", "SME 1-bit products into 32-bit sums"},
    {1, 41, "smeb16b16", "SME non-widening bfloat16"},
    {1, 42, "smef16f16", "SME non-widening half precision"},
    {1, 43, "mops", "memcpy and memset instructions"},
    {1, 44, "hbc", "conditional branch with a consistency hint"},
    {1, 45, "sveb16b16", "non-widening bfloat16 in SVE"},
    {1, 46, "lrcpc3", "more acquire and release forms"},
    {1, 47, "lse128", "128-bit atomics"},
    {1, 48, "fpmr", "mode register for 8-bit floats"},
    {1, 49, "lut", "lookup with 2- and 4-bit indices"},
    {1, 50, "faminmax", "minimum and maximum of absolute values"},
    {1, 51, "f8cvt", "8-bit float conversions"},
    {1, 52, "f8fma", "8-bit float multiply-add"},
    {1, 53, "f8dp4", "8-bit float 4-way dot product"},
    {1, 54, "f8dp2", "8-bit float 2-way dot product"},
    {1, 55, "f8e4m3", "8-bit float format E4M3"},
    {1, 56, "f8e5m2", "8-bit float format E5M2"},
    {1, 57, "smelutv2", "SME table lookup, version 2"},
    {1, 58, "smef8f16", "SME 8-bit floats into half sums"},
    {1, 59, "smef8f32", "SME 8-bit floats into single sums"},
    {1, 60, "smesf8fma", "8-bit float multiply-add in streaming mode"},
    {1, 61, "smesf8dp4", "8-bit float 4-way dot product in streaming mode"},
    {1, 62, "smesf8dp2", "8-bit float 2-way dot product in streaming mode"},
    {1, 63, "poe", "memory protection keys"},
    {2, 0, "mtefar", "tag bits kept in fault addresses"},
    {2, 1, "mtestoreonly", "tag checks on stores only"},
    {2, 2, "lsfe", "floating-point atomics"},
};

}  // namespace

std::vector<Feature> arm_features(const Hwcaps& hwcaps, bool arm64) {
  std::vector<Feature> features;
  for (const Hwcap& row : arm64 ? std::span<const Hwcap>(arm64_hwcaps) : arm32_hwcaps) {
    if ((hwcaps[row.word] >> row.bit & 1) != 0) features.push_back({std::string(row.name), row.meaning});
  }
  return features;
}

Feature arm_feature(std::string_view name) {
  for (const auto table : {std::span<const Hwcap>(arm64_hwcaps), std::span<const Hwcap>(arm32_hwcaps)}) {
    for (const Hwcap& row : table) {
      if (row.name == name) return {std::string(name), row.meaning};
    }
  }
  return {std::string(name)};
}

}  // namespace zonetrace::cpu
