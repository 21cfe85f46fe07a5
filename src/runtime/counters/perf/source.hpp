#pragma once

#include <memory>

#include "runtime/counters/perf/pmus.hpp"
#include "runtime/counters/source.hpp"

namespace zonetrace::counters::perf {

/// The CPU's counters and the kernel's software events, through perf_event_open.
std::unique_ptr<Source> make_source(const Machine& machine);

/// What an errno value of perf_event_open means here. `pmu` is null for a software event.
Lack explain_refusal(int error, const Pmu* pmu, const Machine& machine, const Options& options);

/// Why the kernel's share of the work is not counted.
Lack explain_user_only(const Machine& machine, const Options& options);

}  // namespace zonetrace::counters::perf
