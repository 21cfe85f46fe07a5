#include "trace/export/perfetto/packets.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::exporting {

// A line's time is on the real-time clock, and Perfetto drops it unless a snapshot ties that to the trace's.
void write_log_packets(const Model& model, BufferedWriter& out) {
  const LogColumns& log = model.log;
  if (log.size() == 0) return;
  const auto offset = to_integer<std::uint64_t>(model.fact("realtime_offset")).value_or(0);
  const auto real_time = [offset](Timestamp ts) { return static_cast<std::uint64_t>(ts) + offset; };
  write_packet(out, fact_sequence, [&](Proto& packet) {
    namespace f = field::clock;
    Proto snapshot = packet.nest(field::packet::clock_snapshot);
    snapshot.nest(field::clock_snapshot::clock)
        .number(f::id, field::clock_id::boot)
        .number(f::timestamp, log.ts[0]);
    snapshot.nest(field::clock_snapshot::clock)
        .number(f::id, field::clock_id::realtime)
        .number(f::timestamp, real_time(log.ts[0]));
  });

  std::string scratch;
  const auto write_line = [&](Proto event, std::size_t row) {
    namespace f = field::log_event;
    const LogOrigin& origin = log.origin_of(row);
    if (origin.buffer != none) {
      const auto* buffer = std::ranges::find(log_buffers, model.strings[origin.buffer]);
      if (buffer != std::end(log_buffers)) event.number(f::buffer, buffer - log_buffers);
    }
    if (origin.utid != none) {
      const Thread& thread = model.threads[origin.utid];
      if (thread.upid != none) event.number(f::pid, model.processes[thread.upid].pid);
      if (thread.tid > 0) event.number(f::tid, thread.tid);
    }
    // Android numbers the priorities from 2.
    event.number(f::timestamp, real_time(log.ts[row]))
        .text(f::tag, model.strings[origin.tag])
        .number(f::priority, log_priorities.find(model.strings[origin.priority]) + 2)
        .text(f::message, log.message_of(row, scratch));
  };
  constexpr std::size_t lines_in_a_packet = 64;
  for (std::size_t row = 0; row < log.size();) {
    write_packet(out, fact_sequence, [&](Proto& packet) {
      Proto lines = packet.number(field::packet::timestamp, log.ts[row]).nest(field::packet::android_log);
      for (const std::size_t end = std::min(row + lines_in_a_packet, log.size()); row < end; ++row)
        write_line(lines.nest(field::android_log::event), row);
    });
  }
}

}  // namespace zonetrace::trace::exporting
