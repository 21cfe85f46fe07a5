#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <vector>

#include "trace/import/builder/builder.hpp"
#include "trace/import/builder/time_order.hpp"
#include "trace/import/common/format.hpp"
#include "trace/import/perfetto/kernel_store.hpp"
#include "trace/import/perfetto/losses.hpp"
#include "trace/import/perfetto/packet_pass.hpp"

namespace zonetrace::trace::perfetto {

/// A task as the recorder found it in /proc at that time.
struct TimedTask {
  Timestamp ts;
  ListedTask task;
};

struct KernelData {
  /// Each by ascending time.
  std::deque<Bundle> bundles;
  std::vector<TimedTask> listing;
  bool has_compact_switches = false;
  /// For reports of progress, which are also the chance to cancel.
  std::uint64_t file_size = 0;
};

/// Decodes the bundles, and hands their events and the listing to the builder in time order.
/// Only the bundles that overlap in time are in memory at once.
void read_kernel_events(KernelData data, KernelStore& store, Model& model, Builder& builder,
                        const ReadSettings& settings);

/// Notes where the kernel's events are, so that they can be decoded in time order once the file is read.
class KernelIndex {
 public:
  KernelIndex(KernelStore& store, Clocks& clocks, Losses& losses)
      : store_(store), clocks_(clocks), losses_(losses) {}

  /// Of a packet that has an outline. Throws Damage.
  void add_bundle(const Sequence& sequence, Packet& packet) {
    const BundleOutline& outline = *packet.outline;
    Bundle bundle = outline.bundle;
    for (const std::string_view descriptor : outline.generic_descriptors) store_.text().describe(descriptor);
    if (outline.ftrace_time != 0 && outline.boot_time != 0) {
      clocks_.link(clocks_.read_ftrace(outline.ftrace_clock, outline.ftrace_time),
                   clocks_.read_ftrace(0, outline.boot_time));
    }
    CpuState& cpu = cpus_[bundle.cpu];
    if (bundle.follows_gap) losses_.count_gap(bundle.cpu);
    // Nobody knows whose bundles the missing packets held, so every CPU has a gap.
    const bool after_break =
        std::exchange(cpu.breaks, sequence.history.breaks) < sequence.history.breaks && cpu.has_events;
    cpu.in_gap = cpu.in_gap || bundle.follows_gap || after_break;
    if (!outline.has_events) return;

    cpu.has_events = true;
    bundle.follows_gap = std::exchange(cpu.in_gap, false);
    if (!packet.packed_bundle.empty()) bundle.address = store_.keep(std::move(packet.packed_bundle));
    bundle.start = clocks_.read_ftrace(outline.ftrace_clock, bundle.start.nanoseconds);
    bundle.generation = sequence.generation;
    bundle.order = static_cast<std::uint32_t>(data_.bundles.size());
    store_.set_generation(bundle.address, bundle.generation);
    data_.has_compact_switches = data_.has_compact_switches || outline.has_compact_switches;
    data_.bundles.push_back(bundle);
  }

  /// A clock of `none` stands for the start.
  void add_listing(Reading time, std::vector<ListedTask> tasks) {
    listings_.emplace_back(time, std::move(tasks));
  }

  /// After the clocks are resolved.
  KernelData finish() && {
    for (Bundle& bundle : data_.bundles) bundle.first_ts = clocks_.to_trace(bundle.start);
    std::erase_if(data_.bundles, [](const Bundle& bundle) { return bundle.first_ts == no_time; });
    sort_by_time(data_.bundles, &Bundle::first_ts);
    for (const auto& [time, tasks] : std::exchange(listings_, {})) {
      const Timestamp ts = time.clock == none ? 0 : std::max<Timestamp>(clocks_.to_trace(time), 0);
      for (const ListedTask& task : tasks) data_.listing.push_back({ts, task});
    }
    sort_by_time(data_.listing);
    return std::move(data_);
  }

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
