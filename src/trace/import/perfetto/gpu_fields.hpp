#pragma once

#include <cstdint>
#include <string_view>

// The numbers in Perfetto's messages of the GPU, for the reader and the writer; as in fields.hpp.
// clang-format off
namespace zonetrace::trace::perfetto::field {

namespace gpu_packet { enum : std::uint32_t { counters = 52, render_stage = 53, memory = 71 }; }
namespace gpu_interned { enum : std::uint32_t { contexts = 23, specifications = 24, counter_descriptors = 47 }; }

// gpu/gpu_counter_event.proto, ../common/gpu_counter_descriptor.proto
namespace gpu_counters { enum : std::uint32_t { descriptor = 1, counter = 2, gpu = 3, descriptor_iid = 4 }; }
namespace gpu_interned_descriptor { enum : std::uint32_t { descriptor = 2, gpu = 3 }; }
namespace gpu_counter { enum : std::uint32_t { id = 1, integer = 2, real = 3 }; }
namespace gpu_descriptor { enum : std::uint32_t { spec = 1 }; }
namespace gpu_spec { enum : std::uint32_t { id = 1, name = 2, description = 3, numerator = 7, denominator = 8,
  direction = 11 };
  inline constexpr std::uint32_t looks_forwards = 2;
  /// By the values of MeasureUnit. The sign stands between those that are multiplied.
  inline constexpr std::string_view times = "·";
  inline constexpr std::string_view units[] = {"", "bits", "kbit", "Mbit", "Gbit", "Tbit", "Pbit", "bytes", "kB",
    "MB", "GB", "TB", "PB", "Hz", "kHz", "MHz", "GHz", "THz", "PHz", "ns", "µs", "ms", "s", "min", "h", "vertex",
    "pixel", "triangle", "mW", "W", "kW", "J", "V", "A", "°C", "°F", "K", "%", "primitive", "fragment",
    "instruction"}; }

// gpu/gpu_render_stage_event.proto
namespace gpu_stage { enum : std::uint32_t { event_id = 1, duration = 2, queue_id = 3, stage_id = 4, context = 5,
  extra = 6, specifications = 7, submission = 10, gpu = 11, queue_iid = 13, stage_iid = 14, name = 17,
  name_iid = 20 }; }
namespace gpu_specifications { enum : std::uint32_t { context = 1, queue = 2, stage = 3 }; }
/// A context, interned or not; and an older specification, or a stage's extra data.
namespace gpu_context { enum : std::uint32_t { id = 1, pid = 2 }; }
namespace gpu_named { enum : std::uint32_t { name = 1, value = 2 }; }

// gpu/gpu_mem_event.proto
namespace gpu_memory { enum : std::uint32_t { gpu = 1, pid = 2, size = 3 }; }

}  // namespace zonetrace::trace::perfetto::field
// clang-format on
