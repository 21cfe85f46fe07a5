#pragma once

#include <deque>
#include <vector>

#include "trace/import/builder/builder.hpp"
#include "trace/import/common/format.hpp"
#include "trace/import/perfetto/bundle.hpp"
#include "trace/import/perfetto/kernel_store.hpp"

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

}  // namespace zonetrace::trace::perfetto
