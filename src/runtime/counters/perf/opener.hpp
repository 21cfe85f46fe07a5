#pragma once

#include <span>
#include <vector>

#include "runtime/counters/perf/pmus.hpp"
#include "runtime/counters/source.hpp"

namespace zonetrace::counters::perf {

/// Opens every input on every thread in scope and every PMU, and starts them.
Opened open_inputs(const Machine& machine, std::span<const Pmu> pmus, std::span<const Source::Input> inputs,
                   const Options& options);

}  // namespace zonetrace::counters::perf
