#include <algorithm>
#include <array>
#include <utility>

#include "runtime/cpu/detect/detect.hpp"
#include "runtime/cpu/platform.hpp"
#include "runtime/cpu/words.hpp"
#include "runtime/files/open_file.hpp"
#include "zonetrace/cpu.hpp"

namespace zonetrace::cpu {
namespace {

/// What compilers and manuals call a feature, and what Linux does.
constexpr std::pair<std::string_view, std::string_view> feature_aliases[] = {
    {"neon", "asimd"},
    {"asimd", "neon"},
    {"dotprod", "asimddp"},
    {"lse", "atomics"},
    {"lse2", "uscat"},
    {"fp16", "asimdhp"},
    {"rdm", "asimdrdm"},
    {"crc", "crc32"},
    {"bf16", "asimdbf16"},
    {"sse3", "pni"},
    {"sse4.1", "sse4_1"},
    {"sse4.2", "sse4_2"},
    {"lzcnt", "abm"},
    {"bmi", "bmi1"},
    {"sha", "sha_ni"},
    {"pclmul", "pclmulqdq"},
    {"avx512vnni", "avx512_vnni"},
    {"avx512bf16", "avx512_bf16"},
    {"avx512fp16", "avx512_fp16"},
    {"avx512vbmi2", "avx512_vbmi2"},
    {"avxvnni", "avx_vnni"},
};

}  // namespace

std::string_view to_string(CoreClass core_class) {
  return std::array{"efficiency", "performance", "prime"}[static_cast<std::size_t>(core_class)];
}

std::string_view to_string(CacheType type) {
  return std::array{"data", "instruction", "unified"}[static_cast<std::size_t>(type)];
}

const Cpu* Info::find(int id) const {
  const auto found = std::lower_bound(cpus.begin(), cpus.end(), id,
                                      [](const Cpu& cpu, int wanted) { return cpu.id < wanted; });
  return found != cpus.end() && found->id == id ? &*found : nullptr;
}

CpuList Info::cpus_of(CoreClass core_class) const {
  CpuList ids;
  for (const Cpu& cpu : cpus) {
    if (cpu.core_class == core_class) ids.push_back(cpu.id);
  }
  return ids;
}

bool Info::has_feature(std::string_view name) const {
  const auto listed = [this](std::string_view wanted) {
    return std::any_of(features.begin(), features.end(),
                       [&](const Feature& feature) { return same_letters(feature.name, wanted); });
  };
  return listed(name) ||
         std::any_of(std::begin(feature_aliases), std::end(feature_aliases), [&](const auto& alias) {
           return same_letters(alias.first, name) && listed(alias.second);
         });
}

Info detect() { return detect_from(*platform::live_source()).info; }

Result<Info> detect(const std::filesystem::path& root) {
  const auto source = open_root(root);
  if (!source) return source.error();
  auto detection = detect_saved(**source, files::utf8_name(root));
  if (!detection) return detection.error();
  return std::move(detection->info);
}

const Info& info() {
  // Never destroyed: other threads may still ask while the program exits.
  static const Info* const detected = new Info(detect());
  return *detected;
}

}  // namespace zonetrace::cpu
