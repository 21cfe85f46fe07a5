#pragma once

#include <memory>
#include <optional>

#include "runtime/counters/source.hpp"
#include "runtime/cpu/steady_now.hpp"

namespace zonetrace::counters {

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
