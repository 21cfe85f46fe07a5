#pragma once

#include <memory>

#include "runtime/counters/source.hpp"

namespace zonetrace::counters {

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
