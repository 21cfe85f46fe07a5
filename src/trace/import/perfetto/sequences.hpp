#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "trace/import/builder/event.hpp"
#include "trace/import/perfetto/clocks.hpp"
#include "trace/import/perfetto/fields.hpp"
#include "trace/import/perfetto/message.hpp"

namespace zonetrace::trace::perfetto {

/// What the earlier packets of one writer have set up for its later ones, since it last cleared that.
struct Sequence {
  /// Unique in the trace: interned ids mean something only within a generation.
  std::uint32_t generation = 0;
  /// It has cleared its state, and has lost no packet since.
  bool state_is_whole = false;
  /// No clearing resets this.
  struct History {
    /// How often packets were missing, in all and before its last track event.
    std::uint32_t breaks = 0;
    std::uint32_t breaks_before_event = 0;
    Reading last_event;
    /// The uuids of the tracks on which it has begun slices since its last break.
    std::set<std::uint64_t> slice_tracks;
  } history;
  std::uint32_t default_clock = 0;
  std::string track_event_defaults;
  std::string perf_defaults;
  std::string stack_sample_defaults;

  /// Older writers name their thread and a base time once, for all their events.
  std::int32_t pid = no_id;
  std::int32_t tid = no_id;
  std::uint64_t microseconds = 0;
};

/// What a packet says beside its payload.
struct Envelope {
  Sequence& sequence;
  /// Its clock is `none` if the packet has no time.
  Reading time;
};

struct InternedKey {
  std::uint32_t generation;
  /// Its field in InternedData.
  std::uint32_t kind;
  std::uint64_t iid;

  bool operator==(const InternedKey&) const = default;
  friend std::uint64_t hash_of(const InternedKey& key) {
    return mix(std::uint64_t{key.generation} << 32 | key.kind, key.iid);
  }
};

/// The messages that writers sent once and then refer to by id.
class InternedMessages {
 public:
  void add(const InternedKey& key, std::string_view message) {
    indexes_.put(key, static_cast<std::uint32_t>(starts_.size() - 1));
    bytes_ += message;
    starts_.push_back(bytes_.size());
  }

  /// Empty if there is none. Valid until the next add().
  std::string_view message(const InternedKey& key) const {
    const std::uint32_t index = indexes_.find(key);
    if (index == none) return {};
    return std::string_view(bytes_).substr(starts_[index], starts_[index + 1] - starts_[index]);
  }

  /// Of a message that is a string.
  std::string_view text(const InternedKey& key) const {
    return field_of(message(key), field::interned::text).bytes;
  }

 private:
  FlatMap<InternedKey> indexes_;
  std::vector<std::size_t> starts_{0};
  std::string bytes_;
};

}  // namespace zonetrace::trace::perfetto
