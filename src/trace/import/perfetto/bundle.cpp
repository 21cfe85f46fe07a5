#include "trace/import/perfetto/bundle.hpp"

#include <algorithm>

#include "trace/import/perfetto/fields.hpp"
#include "trace/import/perfetto/message.hpp"

namespace zonetrace::trace::perfetto {
namespace {

constexpr auto no_start = static_cast<std::uint64_t>(time_limit);

std::uint64_t time_of_event(std::string_view event) {
  for (const Field& part : Fields(event)) {
    if (part.number == field::ftrace_event::timestamp) return part.value;
  }
  return no_start;
}

std::uint64_t first_compact_time(std::string_view compact, BundleOutline& outline) {
  std::uint64_t first = no_start;
  for (const Field& column : Fields(compact)) {
    const bool switches = column.number == field::compact::switch_timestamp;
    if (column.bytes.empty() || (!switches && column.number != field::compact::waking_timestamp)) continue;
    first = std::min(first, Varints(column.bytes).take());
    outline.has_compact_switches = outline.has_compact_switches || switches;
  }
  return first;
}

}  // namespace

bool tells_of_unread_events(std::string_view error) {
  // Some kernels pad a page with zeros, which costs no event (FTRACE_STATUS_ABI_ZERO_DATA_LENGTH).
  constexpr std::uint64_t zero_padding = 12;
  return field_of(error, field::bundle_error::status).value != zero_padding;
}

BundleOutline outline_bundle(std::string_view bytes) {
  namespace f = field::bundle;
  BundleOutline outline;
  Bundle& bundle = outline.bundle;
  bundle.size = static_cast<std::uint32_t>(bytes.size());
  std::uint64_t first = no_start;
  bool has_unread_events = false;
  for (const Field& part : Fields(bytes)) {
    if (part.number == f::event) [[likely]] {
      first = std::min(first, time_of_event(part.bytes));
    } else if (part.number == f::compact_sched && part.is_bytes) {
      bundle.compact_offset = static_cast<std::uint32_t>(part.bytes.data() - bytes.data());
      bundle.compact_size = static_cast<std::uint32_t>(part.bytes.size());
      first = std::min(first, first_compact_time(part.bytes, outline));
    } else if (part.number == f::cpu) {
      if (part.value >= cpu_limit) throw Damage();
      bundle.cpu = static_cast<CpuId>(part.value);
    } else if (part.number == f::lost_events) {
      bundle.follows_gap = part.value != 0;
    } else if (part.number == f::error) {
      has_unread_events = has_unread_events || tells_of_unread_events(part.bytes);
    } else if (part.number == f::ftrace_clock) {
      outline.ftrace_clock = part.uint32();
    } else if (part.number == f::ftrace_timestamp) {
      outline.ftrace_time = part.value;
    } else if (part.number == f::boot_timestamp) {
      outline.boot_time = part.value;
    } else if (part.number == f::generic_descriptor) {
      outline.generic_descriptors.push_back(part.bytes);
    }
  }
  outline.has_events = first != no_start;
  if (has_unread_events && !outline.has_events) bundle.follows_gap = true;
  bundle.start.nanoseconds = first;
  return outline;
}

}  // namespace zonetrace::trace::perfetto
