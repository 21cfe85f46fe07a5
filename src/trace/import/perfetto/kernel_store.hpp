#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "trace/import/perfetto/event_text.hpp"
#include "trace/import/text/stored_text.hpp"

namespace zonetrace::trace::perfetto {

/// What a compact event says of a thread.
struct Side {
  static constexpr std::int32_t unknown_priority = std::numeric_limits<std::int32_t>::min();

  Task task{no_id, none};
  std::int32_t priority = unknown_priority;

  bool operator==(const Side& other) const {
    return task.tid == other.task.tid && task.name == other.task.name && priority == other.priority;
  }
  friend std::uint64_t hash_of(const Side& side) {
    return mix(static_cast<std::uint64_t>(side.task.tid) << 32 | side.task.name,
               static_cast<std::uint64_t>(side.priority));
  }
};

/// Holds the bundles of kernel events, or knows where they are in the file, and prints an event on demand.
/// A compact event has no bytes of its own, so its PayloadRef holds the ids of its sides instead.
class KernelStore final : public Payloads {
 public:
  /// Addresses from here on are in memory, and those below are offsets in the file.
  static constexpr std::uint64_t kept = std::uint64_t{1} << 42;

  /// `file` is null if the trace is not that file's own bytes.
  explicit KernelStore(std::shared_ptr<const InputFile> file);

  EventText& text() { return text_; }
  const EventText& text() const { return text_; }

  /// Takes a bundle that was packed at offset 0, and gives its address.
  std::uint64_t keep(std::vector<PackedText::Piece> bundle);
  /// The bundle at this address names kernel symbols by the ids of this generation.
  void set_generation(std::uint64_t address, std::uint32_t generation);
  /// Safe from any thread.
  void copy(std::uint64_t address, char* to, std::size_t size) const;

  /// Safe from any thread.
  std::uint32_t side_id(const Side& side, const StringPool& strings);
  static PayloadRef waking(std::uint32_t woken, std::uint32_t target_cpu) {
    return {compact_waking | woken, target_cpu % cpu_limit};
  }
  /// From nobody known, until from() says who.
  static PayloadRef switch_to(std::uint32_t next, State prev_state) {
    return {compact_switch | next, static_cast<std::size_t>(prev_state)};
  }
  static PayloadRef from(std::uint32_t prev, PayloadRef change) {
    return {change.offset() | std::uint64_t{prev >> low_bits} << side_bits,
            change.size() | (prev & ((1U << low_bits) - 1)) << state_bits};
  }
  /// Of the thread that is woken or switched to.
  static std::uint32_t side_in(PayloadRef compact) { return compact.offset() & (side_limit - 1); }

  std::optional<std::string_view> read(PayloadRef payload, std::string& scratch) const override;
  Result<void> status() const override { return file_ ? file_->status() : Result<void>(); }

 private:
  static constexpr std::uint64_t compact_waking = 2 * kept;
  static constexpr std::uint64_t compact_switch = 3 * kept;
  static constexpr unsigned side_bits = 28;
  static constexpr std::uint32_t side_limit = 1U << side_bits;
  /// The outgoing side's id starts in a PayloadRef's size, after the state, and goes on in its offset.
  static constexpr unsigned state_bits = 4;
  static constexpr unsigned low_bits = PayloadRef::size_bits - state_bits;

  struct NamedSide {
    std::string name;
    std::int32_t tid;
    std::int32_t priority;
  };

  void append_compact(std::string& out, PayloadRef payload) const;

  EventText text_;
  std::unique_ptr<FileText> file_;
  PackedText packed_;
  std::map<std::uint64_t, std::uint32_t> generations_;

  std::mutex sides_mutex_;
  FlatMap<Side> side_ids_;
  /// The first is nobody.
  std::vector<NamedSide> sides_;
};

}  // namespace zonetrace::trace::perfetto
