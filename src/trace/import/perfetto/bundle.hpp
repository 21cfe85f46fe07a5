#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "trace/import/perfetto/clocks.hpp"

namespace zonetrace::trace::perfetto {

/// Where one CPU's run of kernel events is, and when it starts.
struct Bundle {
  /// In the KernelStore.
  std::uint64_t address = 0;
  std::uint32_t size = 0;
  /// Of its compact events, within it.
  std::uint32_t compact_offset = 0;
  std::uint32_t compact_size = 0;
  std::uint32_t generation = 0;
  /// Its earliest event, as written and on the trace's clock.
  Reading start;
  Timestamp first_ts = no_time;
  /// Its place in the file, which settles ties.
  std::uint32_t order = 0;
  CpuId cpu = 0;
  bool follows_gap = false;
};

/// What can be told of a bundle without decoding its events.
struct BundleOutline {
  /// Without the address, the generation and the clock.
  Bundle bundle;
  bool has_events = false;
  bool has_compact_switches = false;
  std::uint32_t ftrace_clock = 0;
  /// One instant on that clock and on the boot clock, or 0.
  std::uint64_t ftrace_time = 0;
  std::uint64_t boot_time = 0;
  std::vector<std::string_view> generic_descriptors;
};

/// Throws Damage.
BundleOutline outline_bundle(std::string_view bytes);

/// Whether a bundle's `error` says that the recorder gave up on events in a page of the kernel's buffer.
bool tells_of_unread_events(std::string_view error);

}  // namespace zonetrace::trace::perfetto
