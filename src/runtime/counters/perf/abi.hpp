#pragma once

#include <cstddef>
#include <cstdint>

// perf_event_open(2), spelt out so that this code and its tests build everywhere.
// platform/linux/counter_kernel.cpp checks it against the system's header.
namespace zonetrace::counters::perf {

/// The first 72 bytes of perf_event_attr, which every kernel since 2.6.33 takes.
struct Attributes {
  std::uint32_t type = 0;
  std::uint32_t size = 72;
  std::uint64_t config = 0;
  std::uint64_t sampling[2] = {};
  std::uint64_t read_format = 0;
  std::uint64_t flags = 0;
  std::uint64_t unused[3] = {};
};
static_assert(sizeof(Attributes) == 72 && offsetof(Attributes, read_format) == 32 &&
              offsetof(Attributes, flags) == 40);

constexpr std::uint32_t type_hardware = 0, type_software = 1, type_cache = 3, type_raw = 4;

constexpr std::uint64_t flag_disabled = 1 << 0, flag_inherit = 1 << 1, flag_exclude_kernel = 1 << 5,
                        flag_exclude_hv = 1 << 6, flag_enable_on_exec = 1 << 12, flag_exclude_guest = 1 << 20;

/// With both, a read gives the number of members, the two times, and the values. With the times alone,
/// the one value stands in the place of the number.
constexpr std::uint64_t format_times = 1 | 2, format_group = 8;

constexpr std::uint32_t request_enable = 0x2400;
constexpr std::uintptr_t whole_group = 1;

}  // namespace zonetrace::counters::perf
