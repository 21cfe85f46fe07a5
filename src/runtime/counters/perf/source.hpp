#pragma once

#include <memory>

#include "runtime/counters/source.hpp"

namespace zonetrace::counters::perf {

/// The CPU's counters and the kernel's software events, through perf_event_open.
std::unique_ptr<Source> make_source(const Machine& machine);

}  // namespace zonetrace::counters::perf
