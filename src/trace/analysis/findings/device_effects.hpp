#pragma once

#include <initializer_list>

#include "trace/analysis/findings/inquiry.hpp"

namespace zonetrace::trace {

/// Makes one finding of a state of the whole device and the frames that it cost: those that overlap
/// `stretches` and have one of the diagnoses. No other finding then tells of them, and it ranks by what they
/// cost its first victim.
Findings with_lost_frames(Inquiry& inquiry, Finding finding, const StretchSet& stretches,
                          std::initializer_list<Diagnosis> diagnoses);

}  // namespace zonetrace::trace
