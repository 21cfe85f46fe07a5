#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "runtime/counters/source.hpp"

namespace zonetrace::counters::gpu {

constexpr std::string_view kgsl_folder = "sys/class/kgsl/kgsl-3d0/";

/// The load and clock that GPU drivers publish in sysfs. They need no counter, and do not wake the GPU.
std::unique_ptr<Source> make_sysfs_source(const Machine& machine);

/// The highest clock that sysfs lists for the GPU, in Hz.
std::optional<double> top_clock(const Machine& machine);

}  // namespace zonetrace::counters::gpu
