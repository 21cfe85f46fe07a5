#pragma once

#include <string>
#include <vector>

#include "trace/import/perfetto/annotations.hpp"
#include "trace/import/perfetto/app_events.hpp"
#include "trace/import/perfetto/tracks.hpp"

namespace zonetrace::trace::perfetto {

/// Reads what programs write with Perfetto's SDK, and Chrome's events in their older form.
class TrackEvents {
 public:
  TrackEvents(Model& model, Tracks& tracks, const InternedMessages& interned, Clocks& clocks,
              AppEvents& events)
      : model_(model), tracks_(tracks), interned_(interned), clocks_(clocks), events_(events) {}

  /// False for a kind of event that no table holds. Throws Damage.
  bool read(const Envelope& packet, std::string_view message);
  /// After the last packet.
  void finish();

 private:
  struct Flow {
    std::uint64_t id;
    bool goes_on;
  };

  /// Extra counters of one type: each value belongs to the track at its place in the other list.
  struct ExtraCounters {
    std::vector<std::uint64_t> tracks;
    std::vector<std::uint64_t> values;
  };

  /// One event's fields.
  struct Stated {
    Reading time;
    std::uint64_t type = 0;
    std::uint64_t track_uuid = 0;
    std::string_view name;
    Field counter_value;
    Field legacy;
  };

  Stated read_fields(const Envelope& packet, std::string_view message);
  void read_list(const Field& part, std::uint32_t generation);
  app::Slice slice_of(const Stated& event, app::Phase phase);
  void add_on_track(const Sequence& sequence, const Stated& event, const app::Slice& slice);
  void add_counter(const Sequence& sequence, Reading time, std::uint64_t uuid, const Field& value, bool real);
  void add_extra_counters(const Sequence& sequence, Reading time, bool real);
  void follow_losses(Sequence& sequence, Reading time);
  bool add_legacy(const Sequence& sequence, Stated event);

  Model& model_;
  Tracks& tracks_;
  const InternedMessages& interned_;
  Clocks& clocks_;
  AppEvents& events_;
  Annotations annotations_{interned_};
  /// Rows of `events_`, each with its track.
  std::vector<std::pair<RowId, std::uint32_t>> unplaced_;

  std::string categories_;
  std::vector<Flow> flows_;
  ExtraCounters whole_counters_;
  ExtraCounters real_counters_;
  std::int64_t skipped_values_ = 0;
};

}  // namespace zonetrace::trace::perfetto
