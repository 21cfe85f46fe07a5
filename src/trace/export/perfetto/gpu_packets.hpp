#pragma once

#include <vector>

#include "trace/export/perfetto/packets.hpp"

// The GPU's counters and render stages, as a driver's own packets.
namespace zonetrace::trace::exporting {

bool is_gpu_counter(const Model& model, const CounterTrack& track);
void write_gpu_counters(const Model& model, BufferedWriter& out);

/// Writes the finished stages among `slices`, and takes them out of it.
void write_render_stages(const Model& model, std::vector<bool>& slices, BufferedWriter& out);

}  // namespace zonetrace::trace::exporting
