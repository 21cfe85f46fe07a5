#include "trace/record/clock_watch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/cpu/source/source.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::record {

ClockWatch::ClockWatch(const std::filesystem::path& root) {
  for (const std::string& name : cpu::list_folder(root / cpu::cpu_folder)) {
    const auto cpu = name.starts_with("cpu") ? cpu::parse_cpu_number(name.substr(3)) : std::nullopt;
    if (!cpu) continue;
    process::Descriptor file(root / cpu::cpu_file(*cpu, "cpufreq/scaling_cur_freq"), O_RDONLY);
    if (file) cpus_.push_back({*cpu, std::move(file)});
  }
}

std::vector<std::string> ClockWatch::changes() {
  std::vector<std::string> markers;
  for (Watched& watched : cpus_) {
    char text[32];
    const auto size = std::max<ssize_t>(pread(watched.file.number(), text, sizeof text, 0), 0);
    const auto khz = cpu::parse_integer(cpu::trim({text, static_cast<std::size_t>(size)}), 1, cpu::khz_limit);
    if (khz && std::exchange(watched.khz, *khz) != *khz)
      markers.push_back(fmt::format("cpu_frequency: state={} cpu_id={}", *khz, watched.cpu));
  }
  return markers;
}

}  // namespace zonetrace::record
