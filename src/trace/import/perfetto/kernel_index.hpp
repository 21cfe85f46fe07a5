#pragma once

#include <map>
#include <vector>

#include "trace/import/perfetto/kernel_pass.hpp"
#include "trace/import/perfetto/losses.hpp"
#include "trace/import/perfetto/packet_pass.hpp"

namespace zonetrace::trace::perfetto {

/// Notes where the kernel's events are, so that they can be decoded in time order once the file is read.
class KernelIndex {
 public:
  KernelIndex(KernelStore& store, Clocks& clocks, Losses& losses)
      : store_(store), clocks_(clocks), losses_(losses) {}

  /// Of a packet that has an outline. Throws Damage.
  void add_bundle(const Sequence& sequence, Packet& packet);
  /// A clock of `none` stands for the start.
  void add_listing(Reading time, std::vector<ListedTask> tasks) {
    listings_.emplace_back(time, std::move(tasks));
  }

  /// After the clocks are resolved.
  KernelData finish() &&;

 private:
  struct CpuState {
    bool has_events = false;
    bool in_gap = false;
    /// Of the sequence that its last bundle came on.
    std::uint32_t breaks = 0;
  };

  KernelStore& store_;
  Clocks& clocks_;
  Losses& losses_;
  KernelData data_;
  std::map<CpuId, CpuState> cpus_;
  std::vector<std::pair<Reading, std::vector<ListedTask>>> listings_;
};

}  // namespace zonetrace::trace::perfetto
