#pragma once

#include <vector>

#include "trace/import/builder/builder.hpp"
#include "trace/import/perfetto/fields.hpp"
#include "trace/import/perfetto/message.hpp"

namespace zonetrace::trace::perfetto {

/// The tracks that events name by uuid. An event may come before its track's description.
class Tracks {
 public:
  Tracks(StringPool& strings, Builder& builder) : strings_(strings), builder_(builder) {}

  std::uint32_t index_of(std::uint64_t uuid) {
    std::uint32_t index = indexes_.find(uuid);
    if (index == none) {
      indexes_.put(uuid, index = static_cast<std::uint32_t>(tracks_.size()));
      tracks_.emplace_back();
    }
    return index;
  }

  void describe(std::string_view descriptor) {
    namespace f = field::track_descriptor;
    const Record<f::description> fields(descriptor);
    const std::uint32_t parent =
        fields[f::parent_uuid].value != 0 ? index_of(fields[f::parent_uuid].value) : none;
    const std::uint32_t index = index_of(fields[f::uuid].value);
    Track& track = tracks_[index];
    if (parent != none) track.parent = parent;
    for (const std::uint32_t number : {f::atrace_name, f::static_name, f::name}) {
      if (!fields[number].bytes.empty()) track.name = strings_.intern(fields[number].bytes);
    }
    if (!fields[f::description].bytes.empty())
      track.description = strings_.intern(fields[f::description].bytes);
    if (fields[f::counter]) describe_counter(track, fields[f::counter].bytes);
    if (fields[f::process]) track.pid = describe_process(fields[f::process].bytes);
    if (fields[f::thread]) {
      const ListedTask thread = describe_thread(fields[f::thread].bytes);
      track.pid = thread.pid;
      track.tid = thread.tid;
      track.is_thread = thread.tid != no_id;
    }
  }

  /// Gives the pid. This and a thread's descriptor also stand alone in the packets of older writers.
  std::int32_t describe_process(std::string_view descriptor) {
    namespace f = field::process_descriptor;
    std::string_view name = field_of(descriptor, f::name).bytes;
    if (name.empty()) name = field_of(descriptor, f::cmdline).bytes;
    const std::int32_t pid = field_of(descriptor, f::pid).id();
    if (!name.empty()) builder_.state_name({pid, no_id, strings_.intern(name)});
    return pid;
  }

  ListedTask describe_thread(std::string_view descriptor) {
    namespace f = field::thread_descriptor;
    const Record<f::name> thread(descriptor);
    const std::string_view name = thread[f::name].bytes;
    // Some systems' thread ids have 64 bits, and so has this field (thread_descriptor.proto).
    const std::int32_t tid = thread[f::tid] ? thread[f::tid].int32() & 0x7fffffff : no_id;
    const ListedTask task{thread[f::pid].id(), tid, name.empty() ? none : strings_.intern(name)};
    if (task.name != none && tid != no_id) builder_.state_name(task);
    return task;
  }

  /// A counter may count in larger units, or give only its change since the last value of that generation.
  app::Counter count(std::uint32_t index, std::uint32_t generation, const Field& value, bool real) {
    Track& track = tracks_[index];
    if (std::exchange(track.generation, generation) != generation || !track.incremental) {
      track.total = 0;
      track.real_total = 0;
    }
    if (!real) {
      track.total += value.value * static_cast<std::uint64_t>(track.unit);
      return {.value = static_cast<std::int64_t>(track.total)};
    }
    return app::real_counter(track.real_total += value.real() * static_cast<double>(track.unit));
  }

  /// After the last description: gives the event its process, its thread and its track's name.
  void place(std::uint32_t index, AppEvent& event) {
    Track& track = tracks_[index];
    // A track belongs to the nearest one above it that has an owner. The limit also ends a circle of parents.
    constexpr int deepest = 64;
    std::uint32_t above = track.parent;
    for (int depth = 0; depth < deepest && above != none && track.pid == no_id && track.tid == no_id;
         ++depth) {
      track.pid = tracks_[above].pid;
      track.tid = tracks_[above].tid;
      above = tracks_[above].parent;
    }
    event.pid = track.pid;
    if (auto* slice = std::get_if<app::Slice>(&event.detail)) {
      if (!track.is_thread) slice->track = track.name;
      if (track.is_thread || track.name != none) event.tid = track.tid;
      slice->has_cpu_time = slice->has_cpu_time && track.is_thread;
      if (!slice->has_cpu_time) slice->track_key = index;
    } else if (auto* counter = std::get_if<app::Counter>(&event.detail)) {
      if (track.counter_name == none) {
        // A counter belongs to a process, so only its name can keep those of two threads apart.
        std::string name(track.name != none ? strings_[track.name] : "counter");
        if (track.tid != no_id) name += " " + std::to_string(track.tid);
        track.counter_name = strings_.intern(name);
      }
      counter->name = track.counter_name;
      counter->unit = track.unit_name;
      counter->description = track.description;
    }
  }

 private:
  struct Track {
    std::uint32_t parent = none;
    StringId name = none;
    std::int32_t pid = no_id;
    std::int32_t tid = no_id;
    /// It is that thread's own, and no child of it.
    bool is_thread = false;
    StringId counter_name = none;
    StringId unit_name = none;
    StringId description = none;

    std::int64_t unit = 1;
    bool incremental = false;
    std::uint32_t generation = 0;
    std::uint64_t total = 0;
    double real_total = 0;
  };

  void describe_counter(Track& track, std::string_view descriptor) {
    namespace f = field::counter_descriptor;
    const Record<f::unit_name> counter(descriptor);
    track.unit = std::max<std::int64_t>(counter[f::unit_multiplier].int64(), 1);
    track.incremental = counter[f::is_incremental].value != 0;
    const std::uint64_t unit = counter[f::unit].value;
    const std::string_view unit_name =
        unit > 0 && unit < std::size(f::units) ? f::units[unit] : counter[f::unit_name].bytes;
    if (!unit_name.empty()) track.unit_name = strings_.intern(unit_name);
    if (track.name != none) return;
    const std::uint64_t type = counter[f::builtin_type].value;
    if (type == field::builtin_counter::thread_time) track.name = strings_.intern("thread_time");
    if (type == field::builtin_counter::thread_instruction_count)
      track.name = strings_.intern("thread_instruction_count");
  }

  StringPool& strings_;
  Builder& builder_;
  FlatMap<std::uint64_t> indexes_;
  std::vector<Track> tracks_;
};

}  // namespace zonetrace::trace::perfetto
