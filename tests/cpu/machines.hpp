#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runtime/cpu/designs/cpuid.hpp"
#include "runtime/cpu/detect/detect.hpp"
#include "runtime/cpu/words.hpp"

// Made-up machines, as the files that they would show.
namespace zonetrace::cpu::test {

constexpr std::uint32_t a53 = 0x410fd034, a55 = 0x411fd050, a73 = 0x410fd092, a76 = 0x414fd0b0,
                        a78 = 0x411fd410, x1 = 0x411fd440, oryon = 0x511f0010, future_core = 0x410fdff0;

inline const std::string sys(cpu_folder);

inline Info detect_files(const FileMap& files) {
  MemorySource source(files);
  return detect_from(source).info;
}

inline std::string shown(const std::string& text) { return text.empty() ? "-" : text; }
inline std::string shown(std::optional<CoreClass> value) {
  return value ? std::string(to_string(*value)) : "-";
}
template <class Number>
std::string shown(const std::optional<Number>& value) {
  return value ? std::to_string(*value) : "-";
}

/// One member of every CPU: "0 0 1 -".
template <class Member>
std::string each(const Info& info, Member Cpu::*member) {
  std::string text;
  for (const Cpu& cpu : info.cpus) text.append(text.empty() ? "" : " ").append(shown(cpu.*member));
  return text;
}

inline std::string reason_for(const std::vector<Gap>& gaps, std::string_view fact) {
  for (const Gap& gap : gaps) {
    if (gap.fact == fact) return gap.reason;
  }
  return "";
}

/// "L1 data 32768 0-1" for each cache.
inline std::vector<std::string> cache_lines(const Info& info) {
  std::vector<std::string> lines;
  for (const Cache& c : info.caches) {
    lines.push_back(std::string("L").append(std::to_string(c.level)).append(" ").append(to_string(c.type)) +
                    " " + shown(c.bytes) + " " + format_cpu_list(c.cpus));
  }
  return lines;
}

inline std::string arm_id_block(std::uint32_t midr) {
  return "CPU implementer\t: " + format_hex(midr >> 24) +
         "\nCPU architecture: 8\nCPU variant\t: " + format_hex(midr >> 20 & 0xf) +
         "\nCPU part\t: " + format_hex(midr >> 4 & 0xfff) +
         "\nCPU revision\t: " + std::to_string(midr & 0xf) + "\n";
}

struct Cluster {
  int count;
  std::uint32_t midr;
  int max_khz;
};

/// A phone with a current kernel, which calls each cluster a package.
inline FileMap phone(const std::vector<Cluster>& clusters = {
                         {2, a55, 1800000}, {2, a78, 2400000}, {1, x1, 2800000}}) {
  FileMap files;
  int id = 0;
  int package = 0;
  for (const Cluster& cluster : clusters) {
    std::string related;
    for (int i = 0; i < cluster.count; ++i) related += std::to_string(id + i) + " ";
    for (int i = 0; i < cluster.count; ++i, ++id) {
      files["proc/cpuinfo"] += "processor\t: " + std::to_string(id) +
                               "\nBogoMIPS\t: 38.40\nFeatures\t: fp asimd aes asimddp\n" +
                               arm_id_block(cluster.midr) + "\n";
      files[cpu_file(id, "cpufreq/cpuinfo_max_freq")] = std::to_string(cluster.max_khz) + "\n";
      files[cpu_file(id, "cpufreq/cpuinfo_min_freq")] = "300000\n";
      files[cpu_file(id, "cpufreq/related_cpus")] = related + "\n";
      files[cpu_file(id, "topology/thread_siblings_list")] = std::to_string(id) + "\n";
      files[cpu_file(id, "topology/physical_package_id")] = std::to_string(package) + "\n";
    }
    ++package;
  }
  files[sys + "present"] = files[sys + "online"] = std::string("0-").append(std::to_string(id - 1)) + "\n";
  return files;
}

inline void add_cache(FileMap& files, int cpu, int index, const char* level, const char* type,
                      const char* size, const std::string& sharers) {
  const std::string folder = cpu_file(cpu, "cache/index" + std::to_string(index) + "/");
  files[folder + "level"] = level;
  files[folder + "type"] = type;
  files[folder + "size"] = size;
  files[folder + "shared_cpu_list"] = sharers;
  files[folder + "coherency_line_size"] = "64";
  files[folder + "ways_of_associativity"] = "4";
}

/// An x86 CPU, as what it answers to cpuid.
struct FakeX86 {
  FakeX86(std::string_view vendor, std::uint32_t signature) {
    const auto word = [&](std::size_t at) {
      std::uint32_t value = 0;
      for (std::size_t i = 4; i-- > 0;) value = value << 8 | static_cast<unsigned char>(vendor[at + i]);
      return value;
    };
    answers[{0, 0}] = {0x20, word(0), word(8), word(4)};
    answers[{1, 0}] = {signature, 0, 0, 1U << 25 | 1U << 26};
    answers[{0x80000000, 0}] = {0x80000026};
  }

  /// Caches have 8 ways and lines of 64 bytes; types are 1 data, 2 instruction and 3 unified.
  void add_cache(std::uint32_t level, std::uint32_t type, std::uint32_t kib, std::uint32_t sharing_ids,
                 std::uint32_t leaf = 4) {
    answers[{leaf, caches++}] = {type | level << 5 | (sharing_ids - 1) << 14, 7U << 22 | 63, kib * 2 - 1};
  }

  CpuidRegisters operator()(std::uint32_t leaf, std::uint32_t subleaf) const {
    const auto found = answers.find({leaf, subleaf});
    return found == answers.end() ? CpuidRegisters{} : found->second;
  }

  std::string machine_file() const { return CpuidLeaves::of_machine(*this).to_bytes(); }
  std::string cpu_file(std::uint32_t apic_id) {
    answers[{0xb, 0}] = {0, 1, 0, apic_id};
    return CpuidLeaves::of_this_cpu(*this).to_bytes();
  }

  std::map<std::pair<std::uint32_t, std::uint32_t>, CpuidRegisters> answers;
  std::uint32_t caches = 0;
};

constexpr std::uint32_t alder_lake = 0x906a3, ice_lake_server = 0x606a6, strix_point = 0xb20f40;

}  // namespace zonetrace::cpu::test
