#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "runtime/counters/source.hpp"

// The counts that the OS keeps of every thread and process. They need no permission, so they stand in
// where perf is refused; on Windows they are all there is.
namespace zonetrace::counters {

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

using OpenUsage = std::function<std::unique_ptr<UsageReader>(const Options&)>;

std::unique_ptr<Source> make_usage_source(OpenUsage open_reader);

}  // namespace zonetrace::counters
