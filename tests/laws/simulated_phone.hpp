#pragma once

#include <cstdint>
#include <string>

namespace zonetrace::test {

/// Half a second of a phone with four CPUs, as ftrace text that lacks no event. Two apps draw frames, one of
/// them starts, and other threads compete with them. The seed picks the refresh rate, the form of the launch
/// markers and every length of time.
std::string simulated_phone(std::uint32_t seed);

}  // namespace zonetrace::test
