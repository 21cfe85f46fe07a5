#pragma once

#include "trace/analysis/findings/inquiry.hpp"

// Each kind of finding is a file in rules/, a line here, and one in the list in findings.cpp.
namespace zonetrace::trace {

Findings find_anrs(Inquiry& inquiry);
Findings find_blocking_calls(Inquiry& inquiry);
Findings find_capped_frequencies(Inquiry& inquiry);
Findings find_cpu_saturation(Inquiry& inquiry);
Findings find_crashes(Inquiry& inquiry);
Findings find_gc_pauses(Inquiry& inquiry);
Findings find_idle_callbacks(Inquiry& inquiry);
Findings find_input_lag(Inquiry& inquiry);
Findings find_interrupt_storms(Inquiry& inquiry);
Findings find_lock_contention(Inquiry& inquiry);
Findings find_long_waits(Inquiry& inquiry);
Findings find_low_frame_rates(Inquiry& inquiry);
Findings find_low_memory_kills(Inquiry& inquiry);
Findings find_main_thread_io(Inquiry& inquiry);
Findings find_main_thread_sleeps(Inquiry& inquiry);
Findings find_memory_pressure(Inquiry& inquiry);
Findings find_missed_frames(Inquiry& inquiry);
Findings find_priority_inversions(Inquiry& inquiry);
Findings find_slow_starts(Inquiry& inquiry);
Findings find_unresponsive_threads(Inquiry& inquiry);

}  // namespace zonetrace::trace
