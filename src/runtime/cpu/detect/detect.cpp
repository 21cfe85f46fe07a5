#include "runtime/cpu/detect/detect.hpp"

#include <tuple>

#include "runtime/cpu/detect/survey.hpp"
#include "runtime/cpu/detect/windows_records.hpp"
#include "runtime/cpu/source/process_files.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {
namespace {

/// Exynos 9810 kernels advertise these, though only its little cores have them. pytorch/cpuinfo
/// makes the same exception for half precision and RDM (src/arm/linux/aarch64-isa.c).
void drop_features_that_big_cores_lack(Info& info) {
  constexpr std::uint32_t exynos_m3 = midr_design(make_midr(0x53, 0, 0x002, 0));
  const auto is_m3 = [](const Cpu& cpu) { return cpu.midr && midr_design(*cpu.midr) == exynos_m3; };
  if (std::none_of(info.cpus.begin(), info.cpus.end(), is_m3)) return;
  for (const char* past_armv8_0 : {"atomics", "fphp", "asimdhp", "asimdrdm", "asimddp", "lrcpc", "dcpop"}) {
    std::erase_if(info.features, [&](const Feature& feature) { return feature.name == past_armv8_0; });
  }
}

}  // namespace

Detection detect_from(Source& source) {
  Survey survey{FactReader(source)};
  Info& info = survey.info;
  info.architecture = survey.reader.text("architecture", process_file::architecture).value_or("");
  survey.cpuid = survey.reader.leaves("features", process_file::cpuid);
  if (source.read(windows_file::logical_processors).missing() &&
      source.read(windows_file::cpu_sets).missing()) {
    survey_linux(survey);
  } else {
    survey_windows(survey);
  }
  drop_features_that_big_cores_lack(info);
  std::stable_sort(info.caches.begin(), info.caches.end(), [](const Cache& a, const Cache& b) {
    return std::tie(a.level, a.type, a.cpus.front()) < std::tie(b.level, b.type, b.cpus.front());
  });

  std::vector<CoreFacts> facts;
  for (const Cpu& cpu : info.cpus) {
    facts.push_back({cpu.id, survey.x86, std::nullopt, cpu.midr, cpu.capacity, cpu.max_khz, cpu.cluster});
    if (survey.may_be_x86) facts.back().max_khz.reset();
    if (survey.ranks.contains(cpu.id)) facts.back().rank = survey.ranks[cpu.id];
  }
  Classification classes = classify(facts, survey.rank_source);
  if (survey.may_be_x86 && classes.evidence.empty())
    survey.reader.note("class", "without /proc/cpuinfo it may be an x86 chip, whose clocks tell nothing");
  info.class_evidence = std::move(classes.evidence);
  for (std::size_t i = 0; i < info.cpus.size(); ++i) {
    info.cpus[i].core_class = classes.verdicts[i].core_class;
    info.cpus[i].class_reason = std::move(classes.verdicts[i].reason);
  }
  info.gaps = survey.reader.take_gaps();
  return {std::move(info), std::move(facts)};
}

Result<Detection> detect_saved(Source& source, const std::string& name) {
  if (const FileContent saved = source.read(dump_version_file);
      saved && parse_unsigned(trim(saved.bytes)) > dump_version) {
    return Error{name + ": dump version " + std::string(trim(saved.bytes)) +
                 " is newer than this zonetrace reads (" + std::to_string(dump_version) +
                 "); upgrade zonetrace"};
  }
  Detection detection = detect_from(source);
  if (!detection.info.cpus.empty()) return detection;
  return Error{"found no CPU in " + name +
               "; name a folder that holds proc/cpuinfo or sys/devices/system/cpu, a dump, or a copy of "
               "/proc/cpuinfo"};
}

}  // namespace zonetrace::cpu
