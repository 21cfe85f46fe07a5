#pragma once

#include "trace/model/model.hpp"

namespace zonetrace::trace {

/// Fills `cluster` and `max_khz` of the model's CPUs from its `cpufreq` samples.
void find_cpu_clusters(Model& model);

}  // namespace zonetrace::trace
