#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "runtime/counters/source.hpp"

// All that the counters ask of the OS. Each folder of runtime/platform answers in its counter_*.cpp.
namespace zonetrace::counters::platform {

struct UsageCounts {
  enum Field { time, cycles, page_faults, minor_faults, major_faults, context_switches, field_count };

  /// Each counts from some moment before the reader was opened.
  std::array<std::optional<std::uint64_t>, field_count> values;
  /// Why those that the reader has are missing this time.
  const char* trouble = "the system did not give it";
};

class UsageReader {
 public:
  virtual ~UsageReader() = default;
  /// Empty if it has the field.
  virtual Lack lack_of(UsageCounts::Field field) const = 0;
  /// What limits all of its counts. Empty if nothing does.
  virtual std::string note() const { return {}; }
  /// Does not allocate.
  virtual UsageCounts read() = 0;
};

/// Null where the kernel is not Linux.
Kernel* live_kernel();
std::unique_ptr<UsageReader> open_usage(const Options& options);
/// False for one that has ended, even if its parent has yet to notice.
bool process_exists(std::int64_t pid);

}  // namespace zonetrace::counters::platform
