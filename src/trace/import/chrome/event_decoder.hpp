#pragma once

#include <fast_float/fast_float.h>

#include <cmath>

#include "trace/import/chrome/chrome_trace.hpp"
#include "trace/import/chrome/json.hpp"

namespace zonetrace::trace::chrome {

inline std::optional<app::Counter> counter_value(std::string_view text) {
  if (const auto whole = to_integer<std::int64_t>(text)) return app::Counter{.value = *whole};
  double real = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), real);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(real)) return std::nullopt;
  return app::real_counter(real);
}

/// A writer that has only floats, such as pandas, saves 40 as 40.0.
inline std::string_view without_zero_fraction(std::string_view number) {
  std::string_view whole = number.substr(0, number.find_last_not_of('0') + 1);
  return skip_suffix(whole, ".") ? whole : number;
}

/// "0x1f" and 31 are one id.
inline std::uint64_t hash_of_id(std::string_view id) {
  return to_integer<std::uint64_t>(without_zero_fraction(id)).value_or(hash_bytes(id));
}

/// A key of up to 8 bytes as one number, so that a switch can find it.
constexpr std::uint64_t key_number(std::string_view key) {
  if (key.size() > 8) return 0;
  std::uint64_t number = 0;
  for (const char c : key) number = number << 8 | static_cast<unsigned char>(c);
  return number;
}

inline bool is_profile_part(char phase, std::string_view name, std::string_view args) {
  if (phase == 'P') return (name == "Profile" || name == "ProfileChunk") && !args.empty();
  return (phase == 'I' || phase == 'i') && name == "CpuProfile" && contains(args, "\"timeDeltas\"");
}

/// Decodes Chrome's events. One for each thread.
class EventDecoder {
 public:
  /// `usual_phase` is that of an event that names none, or 0.
  EventDecoder(StringPool& strings, char usual_phase) : strings_(strings), usual_phase_(usual_phase) {}

  /// `object` is part of what padded() gave.
  void decode(std::string_view object, EventBatch& batch) {
    const std::vector<JsonField>* members = outer_.read(object);
    // Some writers close their list with `{}`.
    if (members != nullptr && members->empty()) return;
    Fields fields{.phase = usual_phase_};
    if (members != nullptr) {
      for (const JsonField& member : *members) fields.take(member);
    }
    if (members == nullptr || !add_event(fields, batch)) batch.count_malformed(object);
  }

 private:
  struct Fields {
    char phase = 0;
    std::string_view name, category, ts, dur, pid, tid, args, id, id2, id_scope, bind_id, binding, scope;
    std::string_view frame, cpu, weight, comm, depth, cpu_ts, cpu_dur;
    bool flow_in = false;
    bool flow_out = false;

    [[gnu::always_inline]] void take(const JsonField& field) {
      if (field.is_null()) return;
      const std::string_view value = field.value;
      // clang-format off
      switch (key_number(field.key)) {
        case key_number("ph"): phase = value.size() == 1 ? value[0] : '?'; break;
        case key_number("name"): name = value; break;
        case key_number("ts"): ts = value; break;
        case key_number("dur"): dur = value; break;
        case key_number("tts"): cpu_ts = value; break;
        case key_number("tdur"): cpu_dur = value; break;
        case key_number("pid"): pid = value; break;
        case key_number("tid"): tid = value; break;
        case key_number("cat"): category = value; break;
        case key_number("id"): id = value; break;
        case key_number("s"): scope = value; break;
        case key_number("bp"): binding = value; break;
        case key_number("scope"): id_scope = value; break;
        case key_number("bind_id"): bind_id = value; break;
        case key_number("sf"): frame = value; break;
        case key_number("cpu"): cpu = value; break;
        case key_number("weight"): weight = value; break;
        case key_number("comm"): comm = value; break;
        case key_number("zt_depth"): depth = value; break;
        case key_number("args"): args = field.is_object() ? value : args; break;
        case key_number("id2"): id2 = field.is_object() ? value : id2; break;
        case key_number("flow_in"): flow_in = value == "true"; break;
        case key_number("flow_out"): flow_out = value == "true"; break;
        default: break;
      }
      // clang-format on
    }
  };

  bool add_event(const Fields& fields, EventBatch& batch) {
    AppEvent event{.pid = id_of(fields.pid), .tid = id_of(fields.tid)};
    if (fields.phase == 'M') return add_metadata(fields, event, batch);
    const auto ts = from_microseconds(fields.ts);
    if (!ts || fields.phase == 0) return false;
    event.ts = *ts;
    if (is_profile_part(fields.phase, fields.name, fields.args))
      return add_profile_part(fields, event, batch);
    const app::PhaseLetter letter{fields.phase};
    if (const auto phase = letter.phase()) return add_slice(fields, event, *phase, batch);
    if (fields.phase == 'C') return add_counters(fields, event, batch);
    if (fields.phase == 'P') {
      add_sample(fields, event, batch);
    } else if (letter.is_flow()) {
      app::FlowStop stop = letter.flow_stop(key_of(fields, fields.name), fields.binding == "e");
      stop.depth = to_integer<std::uint32_t>(fields.depth).value_or(none);
      batch.add(event, stop);
    } else if (fields.phase == 'c') {
      batch.clock_syncs.push_back({std::string(member_of(inner_.read(fields.args), "sync_id")), event.ts});
    } else {
      // Objects, memory dumps, contexts and linked ids. The format has no other phase.
      if (!letter.is_one_of("NODVv()=")) return false;
      ++batch.skipped[fields.phase];
    }
    return true;
  }

  bool add_slice(const Fields& fields, AppEvent event, app::Phase phase, EventBatch& batch) {
    if (const app::PhaseLetter letter{fields.phase}; letter.is_async()) {
      app::Slice slice = slice_of(fields, phase, batch);
      slice.track = slice.name;
      slice.track_key = key_of(fields, letter.pairs_by_name() ? fields.name : "");
      batch.add(event, slice);
      return true;
    }
    if (phase == app::Phase::instant && (fields.scope == "p" || fields.scope == "g")) event.tid = no_id;
    if (phase == app::Phase::instant && fields.scope == "g") event.pid = no_id;
    std::optional<std::int64_t> dur = 0;
    if (phase == app::Phase::complete) {
      // A slice that was still open has the length -1, which Chrome mostly leaves out (trace_event_impl.cc,
      // TraceEvent::AppendAsJSON).
      if (fields.dur.empty() || without_zero_fraction(fields.dur) == "-1") {
        phase = app::Phase::begin;
      } else if (dur = from_microseconds(fields.dur); dur.value_or(-1) < 0) {
        return false;
      }
    }
    app::Slice slice = slice_of(fields, phase, batch);
    slice.dur = *dur;
    if (const std::string_view cpu_time = phase == app::Phase::complete ? fields.cpu_dur : fields.cpu_ts;
        !cpu_time.empty() && phase != app::Phase::instant)
      slice.set_cpu_time(from_microseconds(cpu_time).value_or(-1));
    // So the profiler's timeline marks a zone that was still open.
    slice.unfinished = phase == app::Phase::complete && slice.category == none &&
                       std::string_view(batch.args_text).substr(slice.args.offset(), slice.args.size()) ==
                           R"({"open":true})";
    batch.add(event, slice);
    if (!fields.bind_id.empty() && (fields.flow_in || fields.flow_out)) {
      batch.add(event, app::FlowStop{hash_of_id(fields.bind_id), app::FlowStop::At::last_slice,
                                     fields.flow_in, fields.flow_out});
    }
    return true;
  }

  bool add_counters(const Fields& fields, AppEvent event, EventBatch& batch) {
    const std::vector<JsonField>* series = fields.args.empty() ? nullptr : inner_.read(fields.args);
    if (series == nullptr) return false;
    bool all_numbers = true;
    std::string name;
    for (const JsonField& one : *series) {
      auto counter = counter_value(one.value);
      all_numbers = all_numbers && counter;
      if (!counter) continue;
      name = fields.name;
      if (!fields.id.empty()) name.append(" ").append(fields.id);
      if (one.key != "value" && one.key != fields.name) name.append(" ").append(one.key);
      counter->name = intern(name);
      batch.add(event, *counter);
    }
    return all_numbers;
  }

  void add_sample(const Fields& fields, AppEvent event, EventBatch& batch) {
    if (fields.pid.empty()) event.pid = no_id;
    const std::uint32_t cpu = to_integer<std::uint32_t>(without_zero_fraction(fields.cpu)).value_or(none);
    batch.add(event, app::Sample{intern_if_given(fields.frame), cpu < cpu_limit ? cpu : none,
                                 intern_if_given(fields.name),
                                 std::max<std::int64_t>(scaled_decimal(fields.weight, 0).value_or(0), 0)});
    if (!fields.comm.empty() && event.tid != 0)
      batch.names.push_back({event.pid, event.tid, intern(fields.comm)});
  }

  bool add_profile_part(const Fields& fields, const AppEvent& event, EventBatch& batch) {
    ProfilePart part{.ts = event.ts, .pid = event.pid, .tid = event.tid, .id = key_of(fields, "")};
    const std::vector<JsonField>* args = inner_.read(fields.args);
    if (args == nullptr) return false;
    const auto data = std::ranges::find(*args, "data", &JsonField::key);
    if (data == args->end() || !data->is_object() || !decode_profile(data->value, inner_, strings_, part))
      return false;
    if (!part.start && fields.name == "Profile") part.start = event.ts;
    batch.profile_parts.push_back(std::move(part));
    return true;
  }

  bool add_metadata(const Fields& fields, const AppEvent& event, EventBatch& batch) {
    // Chrome adds this event when its buffer is full (trace_log.cc).
    batch.overflows += fields.name == "trace_buffer_overflowed" ? 1 : 0;
    if (fields.name != "process_name" && fields.name != "thread_name") return true;
    if (const std::string_view name = member_of(inner_.read(fields.args), "name"); !name.empty()) {
      batch.names.push_back({event.pid, fields.name == "thread_name" ? event.tid : no_id, intern(name)});
    }
    return true;
  }

  app::Slice slice_of(const Fields& fields, app::Phase phase, EventBatch& batch) {
    app::Slice slice{
        .phase = phase, .name = intern(fields.name), .category = intern_if_given(fields.category)};
    if (fields.args.size() <= 2) return slice;
    const std::size_t start = batch.args_text.size();
    append_strict_json(batch.args_text, fields.args);
    const std::size_t size = batch.args_text.size() - start;
    const bool oversized = size >> PayloadRef::size_bits != 0;
    batch.oversized_args += oversized ? 1 : 0;
    if (size <= 2 || oversized) {
      batch.args_text.resize(start);
    } else {
      slice.args = {start, size};
    }
    return slice;
  }

  /// Stands for the id with its category and scope.
  std::uint64_t key_of(const Fields& fields, std::string_view name) {
    std::uint64_t key = hash_of_id(fields.id);
    if (const auto* ids = fields.id2.empty() ? nullptr : inner_.read(fields.id2);
        ids != nullptr && !ids->empty()) {
      key = hash_of_id(ids->front().value);
      if (ids->front().key == "local") key = mix(key, hash_of_id(fields.pid));
    }
    for (const std::string_view part : {fields.category, fields.id_scope, name})
      key = mix(key, hash_bytes(part));
    return key;
  }

  std::int32_t id_of(std::string_view text) {
    constexpr std::size_t safe_digits = 9;
    if (std::int32_t id = 0; text.size() <= safe_digits && std::all_of(text.begin(), text.end(), is_digit)) {
      for (const char digit : text) id = id * 10 + (digit - '0');
      return id;
    }
    const std::int32_t id = to_integer<std::int32_t>(without_zero_fraction(text)).value_or(-1);
    return id >= 0 ? id : id_standing_for(intern(text));
  }

  StringId intern(std::string_view text) {
    StringId id = interned_.find(text);
    if (id == none) {
      id = strings_.intern(text);
      interned_.put(strings_.read_locked(id), id);
    }
    return id;
  }

  StringId intern_if_given(std::string_view text) { return text.empty() ? none : intern(text); }

  StringPool& strings_;
  const char usual_phase_;
  JsonFields outer_;
  JsonFields inner_;
  /// Spares the pool's lock.
  FlatMap<std::string_view> interned_;
};

}  // namespace zonetrace::trace::chrome
