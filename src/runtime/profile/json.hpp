#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/profile/data.hpp"

// The names in a saved profile, for its writer and its reader. docs/profile-format.md describes them.
namespace zonetrace::profiles::json {

constexpr std::string_view format_name = "zonetrace-profile";
/// A reader of version 1 would pass over losses and trust the rest, so a profile that has any is version 2.
constexpr std::int64_t lossless_version = 1;
constexpr std::int64_t version = 2;

template <class Owner>
struct Number {
  std::string_view key;
  std::int64_t Owner::*member;
};

constexpr Number<Run> run_numbers[] = {{"duration_ns", &Run::duration}, {"clock_step_ns", &Run::clock_step}};

constexpr Number<Sampling> sampling_numbers[] = {{"ticks", &Sampling::ticks},
                                                 {"busy_ticks", &Sampling::busy_ticks},
                                                 {"interval_ns", &Sampling::interval},
                                                 {"duration_ns", &Sampling::duration}};

constexpr Number<Oddities> oddity_numbers[] = {{"unmatched_leaves", &Oddities::unmatched_leaves},
                                               {"abandoned_zones", &Oddities::abandoned_zones},
                                               {"past_path_cap", &Oddities::past_path_cap},
                                               {"past_depth_cap", &Oddities::past_depth_cap}};

constexpr Number<Thread> thread_numbers[] = {{"id", &Thread::id}, {"count", &Thread::count}};

constexpr Number<CpuWait> cpu_wait_numbers[] = {{"observed_ns", &CpuWait::observed},
                                                {"waiting_ns", &CpuWait::waiting}};

constexpr Number<Measures> call_numbers[] = {{"calls", &Measures::calls},
                                             {"open_calls", &Measures::open_calls}};

constexpr Number<Count> count_numbers[] = {{"calls", &Count::calls},
                                           {"value", &Count::value},
                                           {"counted", &Count::counted},
                                           {"wanted", &Count::wanted}};

}  // namespace zonetrace::profiles::json
