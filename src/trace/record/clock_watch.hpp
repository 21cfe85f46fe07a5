#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "process/posix/descriptor.hpp"
#include "runtime/cpu/source/source.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::record {

/// Polls the CPUs' clocks. The kernel logs only changes, a pid filter hides most of those, and a CPU that
/// sets its own clock logs none.
class ClockWatch {
 public:
  /// `root` holds sys/.
  explicit ClockWatch(const std::filesystem::path& root) {
    for (const std::string& name : cpu::list_folder(root / cpu::cpu_folder)) {
      const auto cpu = name.starts_with("cpu") ? cpu::parse_cpu_number(name.substr(3)) : std::nullopt;
      if (!cpu) continue;
      process::Descriptor file(root / cpu::cpu_file(*cpu, "cpufreq/scaling_cur_freq"), O_RDONLY);
      if (file) cpus_.push_back({*cpu, std::move(file)});
    }
  }

  /// A marker for each CPU whose clock is not what the last call saw.
  std::vector<std::string> changes() {
    std::vector<std::string> markers;
    for (Watched& watched : cpus_) {
      char text[32];
      const auto size = std::max<ssize_t>(pread(watched.file.number(), text, sizeof text, 0), 0);
      const auto khz =
          cpu::parse_integer(cpu::trim({text, static_cast<std::size_t>(size)}), 1, cpu::khz_limit);
      if (khz && std::exchange(watched.khz, *khz) != *khz)
        markers.push_back("cpu_frequency: state=" + std::to_string(*khz) +
                          " cpu_id=" + std::to_string(watched.cpu));
    }
    return markers;
  }

 private:
  struct Watched {
    int cpu;
    process::Descriptor file;
    std::int64_t khz = 0;
  };

  std::vector<Watched> cpus_;
};

}  // namespace zonetrace::record
