#include "trace/import/perfetto/kernel_index.hpp"

#include <algorithm>
#include "trace/import/builder/time_order.hpp"

namespace zonetrace::trace::perfetto {

void KernelIndex::add_bundle(const Sequence& sequence, Packet& packet) {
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

KernelData KernelIndex::finish() && {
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

}  // namespace zonetrace::trace::perfetto
