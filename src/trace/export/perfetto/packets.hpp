#pragma once

#include <protozero/pbf_writer.hpp>
#include <string>
#include <string_view>

#include "trace/export/writers.hpp"
#include "trace/import/perfetto/fields.hpp"

namespace zonetrace::trace::exporting {

namespace field = perfetto::field;

/// Appends the fields of one protobuf message to a string.
class Proto {
 public:
  explicit Proto(std::string& bytes) : writer_(bytes) {}

  /// Any integer type: a negative one takes ten bytes, as protobuf's int32 does.
  template <class Integer>
  Proto& number(std::uint32_t tag, Integer value) {
    writer_.add_uint64(tag, static_cast<std::uint64_t>(value));
    return *this;
  }
  Proto& text(std::uint32_t tag, std::string_view value) {
    writer_.add_bytes(tag, value.data(), value.size());
    return *this;
  }
  void real(std::uint32_t tag, double value) { writer_.add_double(tag, value); }
  void single(std::uint32_t tag, float value) { writer_.add_float(tag, value); }
  void fixed(std::uint32_t tag, std::uint64_t value) { writer_.add_fixed64(tag, value); }
  /// This message takes no field while the inner one lives, and must outlive it. One that stays empty is left
  /// out.
  Proto nest(std::uint32_t tag) { return {writer_, tag}; }

 private:
  Proto(protozero::pbf_writer& outer, std::uint32_t tag) : writer_(outer, tag) {}

  protozero::pbf_writer writer_;
};

/// Interned ids belong to a sequence. Each kind of sampled event has its own, from the last of these.
enum Sequence : std::uint32_t {
  fact_sequence = 1,
  kernel_sequence,
  track_sequence,
  heap_sequence,
  first_sample_sequence
};

template <class Fill>
void write_packet(BufferedWriter& out, std::uint32_t sequence, Fill fill) {
  Proto file(out.bytes());
  {
    Proto packet = file.nest(field::trace::packet);
    fill(packet);
    packet.number(field::packet::sequence_id, sequence);
  }
  out.pass_on();
}

/// Before anything is interned in it.
inline void start_sequence(BufferedWriter& out, std::uint32_t sequence) {
  write_packet(out, sequence, [](Proto& packet) {
    packet.number(field::packet::sequence_flags, field::sequence_flag::state_cleared);
  });
}

inline void add_interned(Proto& interned, std::uint32_t table, std::uint64_t iid, std::string_view text) {
  interned.nest(table).number(field::interned::iid, iid).text(field::interned::text, text);
}

/// The meaning of `prev_state` bits changed in Linux 4.14.
enum class StateBits { before_4_8, since_4_15 };

void write_ftrace_packets(const Model& model, StateBits bits, BufferedWriter& out);
/// The slices, flows and counters that come from no kernel event.
void write_track_packets(const Model& model, BufferedWriter& out);
void write_sample_packets(const Model& model, BufferedWriter& out);
void write_heap_packets(const Model& model, BufferedWriter& out);
void write_log_packets(const Model& model, BufferedWriter& out);

}  // namespace zonetrace::trace::exporting
