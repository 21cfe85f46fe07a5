#pragma once

#include <memory>

#include "runtime/counters/source.hpp"

namespace zonetrace::counters {

namespace gpu {
constexpr std::string_view kgsl_folder = "sys/class/kgsl/kgsl-3d0/";

/// The load and clock that GPU drivers publish in sysfs. They need no counter, and do not wake the GPU.
std::unique_ptr<Source> make_sysfs_source(const Machine& machine);

/// The highest clock that sysfs lists for the GPU, in Hz.
std::optional<double> top_clock(const Machine& machine);
}  // namespace gpu

namespace adreno {
/// Qualcomm's GPUs, through KGSL.
std::unique_ptr<Source> make_source(const Machine& machine);
}  // namespace adreno

namespace mali {
/// Arm's GPUs, through kbase.
std::unique_ptr<Source> make_source(const Machine& machine);
}  // namespace mali

void add_gpu_sources(const Machine& machine, Sources& sources);

/// The GPU's name and description, or "" if it will not tell. Empty if there is no sign of one.
std::optional<std::string> find_gpu(const Sources& sources);
std::optional<std::string> find_gpu();

}  // namespace zonetrace::counters
