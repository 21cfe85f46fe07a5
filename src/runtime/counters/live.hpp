#pragma once

#include <memory>
#include <optional>

#include "runtime/counters/source.hpp"
#include "runtime/cpu/steady_now.hpp"

namespace zonetrace::counters {

/// The counts that the OS keeps of every thread and process. They need no permission, so they stand in
/// where perf is refused; on Windows they are all there is.
std::unique_ptr<Source> make_usage_source();

/// The sources of this machine. It has only the CPU's, so that a program with zones need link neither
/// the GPUs' tables nor, with a null `cpu_info`, the detection of core classes.
struct LiveSources {
  explicit LiveSources(const cpu::Info& (*cpu_info)());

  Result<CounterSet> open(std::span<const std::string> names, const Options& options) const;

  std::unique_ptr<cpu::Source> files;
  /// Empty where the kernel is not Linux.
  std::optional<Machine> machine;
  Sources sources;
};

}  // namespace zonetrace::counters
