#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "process/posix/descriptor.hpp"

namespace zonetrace::record {

/// Polls the CPUs' clocks. The kernel logs only changes, a pid filter hides most of those, and a CPU that
/// sets its own clock logs none.
class ClockWatch {
 public:
  /// `root` holds sys/.
  explicit ClockWatch(const std::filesystem::path& root);

  /// A marker for each CPU whose clock is not what the last call saw.
  std::vector<std::string> changes();

 private:
  struct Watched {
    int cpu;
    process::Descriptor file;
    std::int64_t khz = 0;
  };

  std::vector<Watched> cpus_;
};

}  // namespace zonetrace::record
