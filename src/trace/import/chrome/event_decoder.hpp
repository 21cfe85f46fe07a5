#pragma once

#include <map>
#include <string>
#include <vector>

#include "trace/import/builder/app_event.hpp"
#include "trace/import/chrome/json_fields.hpp"
#include "trace/import/chrome/v8_profiles.hpp"

namespace zonetrace::trace::chrome {

/// A pid or tid that is a word or too large stands as this, until it is given a number.
inline std::int32_t id_standing_for(StringId text) { return -2 - static_cast<std::int32_t>(text); }
inline StringId text_of_id(std::int32_t id) { return static_cast<StringId>(-2 - id); }

/// A moment that the kernel text marks under the same id.
struct ClockSync {
  std::string id;
  Timestamp ts;
};

/// What a run of events decodes to. A sample's `stack` is still the StringId of its key in `stackFrames`.
struct EventBatch {
  std::vector<AppEvent> events;
  /// The events' args count from the start of this.
  std::string args_text;
  std::vector<ListedTask> names;
  std::vector<ClockSync> clock_syncs;
  std::vector<ProfilePart> profile_parts;
  /// By phase.
  std::map<char, std::int64_t> skipped;
  std::int64_t malformed = 0;
  std::string first_malformed;
  std::int64_t oversized_args = 0;
  /// Chrome's notices that its buffer was full.
  std::int64_t overflows = 0;

  void count_malformed(std::string_view text);
  void clear();
};

/// Decodes Chrome's events. One for each thread.
class EventDecoder {
 public:
  /// `usual_phase` is that of an event that names none, or 0.
  EventDecoder(StringPool& strings, char usual_phase)
      : strings_(strings), usual_phase_(usual_phase), profiles_(strings) {}

  /// JsonFields::padding follows `object`.
  void decode(std::string_view object, EventBatch& batch);

 private:
  struct Fields {
    char phase = 0;
    std::string_view name, category, ts, dur, pid, tid, args, id, id2, id_scope, bind_id, binding, scope;
    std::string_view frame, cpu, weight, comm, depth;
    bool flow_in = false;
    bool flow_out = false;

    void take(const JsonField& field);
  };

  bool decode(const Fields& fields, EventBatch& batch);
  bool add_slice(const Fields& fields, AppEvent event, app::Phase phase, EventBatch& batch);
  bool add_async(const Fields& fields, AppEvent event, app::Phase phase, EventBatch& batch);
  bool add_flow(const Fields& fields, AppEvent event, EventBatch& batch);
  bool add_counters(const Fields& fields, AppEvent event, EventBatch& batch);
  bool add_sample(const Fields& fields, AppEvent event, EventBatch& batch);
  bool add_profile_part(const Fields& fields, const AppEvent& event, EventBatch& batch);
  bool add_metadata(const Fields& fields, const AppEvent& event, EventBatch& batch);

  app::Slice slice_of(const Fields& fields, app::Phase phase, EventBatch& batch);
  /// Stands for the id with its category and scope.
  std::uint64_t key_of(const Fields& fields, std::string_view name);
  std::string_view argument(const Fields& fields, std::string_view key);
  std::int32_t id_of(std::string_view text);
  StringId intern(std::string_view text);

  StringPool& strings_;
  const char usual_phase_;
  JsonFields outer_;
  JsonFields inner_;
  ProfileDecoder profiles_;
  /// Spares the pool's lock.
  FlatMap<std::string_view> interned_;
};

}  // namespace zonetrace::trace::chrome
