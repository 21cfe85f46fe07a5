#pragma once

#include <cerrno>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/counters/mali/abi.hpp"
#include "runtime/counters/source.hpp"

namespace zonetrace::counters::mali {

/// An open /dev/mali0, past its handshake.
struct Device {
  enum class Driver { legacy, job_manager, csf };

  /// If this is set, the rest means nothing.
  Lack lack;
  Descriptor file;
  Driver driver = Driver::legacy;
  abi::Version version;

  std::uint64_t gpu_id = 0;
  /// 0 for Midgard.
  std::uint32_t architecture = 0;
  /// As the table's `gpu` lines spell it.
  std::string product;
  /// The cores of each group, and of all; their bits may have holes.
  std::vector<std::uint64_t> core_groups;
  std::uint64_t core_mask = 0;
  std::uint32_t l2_slices = 0;
  std::optional<double> bus_bytes, top_hz;
};

Device connect(Kernel& kernel);

/// Gives the negated errno value, as other calls do. A legacy call can also fail by its status alone.
template <std::uint32_t id, class Body>
int call_legacy(const Descriptor& file, abi::LegacyCall<id, Body>& call) {
  const int result =
      file.call(request_number<abi::LegacyCall<id, Body>>(Direction::both, abi::kbase, id), call);
  return result >= 0 && call.id_then_status != 0 ? -EIO : result;
}

}  // namespace zonetrace::counters::mali
