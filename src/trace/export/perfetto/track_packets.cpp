#include <algorithm>
#include <bit>
#include <map>
#include <unordered_map>

#include "trace/export/kernel_events.hpp"
#include "trace/export/perfetto/gpu_packets.hpp"
#include "trace/export/perfetto/packets.hpp"
#include "trace/export/perfetto/polled_packets.hpp"
#include "trace/export/steps.hpp"
#include "trace/import/chrome/json.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::exporting {
namespace {

/// A track's uuid.
using TrackUuid = std::uint32_t;

/// Describes each track before its first use.
class Tracks {
 public:
  Tracks(const Model& model, BufferedWriter& out)
      : model_(model), out_(out), free_(model.slice_tracks.size()) {}

  TrackUuid of_counter(const CounterTrack& track) {
    return describe_once(&track, of_process(track.upid), [&](Proto& descriptor) {
      namespace f = field::track_descriptor;
      descriptor.text(f::name, counter_name(model_, track)).text(f::counter, describe_unit(track.unit));
      if (track.description != none) descriptor.text(f::description, model_.strings[track.description]);
    });
  }

  /// A track is a stack, so async slices that overlap get one each, which Perfetto draws as one by name
  /// (track_descriptor.proto, sibling_merge_behavior).
  TrackUuid of_step(const SliceStep& step) {
    const SliceTrack& track = model_.slice_track(step.root);
    if (track.utid != none) return of_thread(track.utid);
    if (track.kind == SliceKind::instant && track.name == none && track.upid != none)
      return of_process(track.upid);
    if (step.slice != step.root) return taken_.find(step.root);
    std::vector<TrackUuid>& free = free_[model_.slices.track[step.root]];
    if (step.ends) return free.emplace_back(taken_.take(step.root));
    if (free.empty()) {
      free.push_back(describe(of_process(track.upid), [&](Proto& descriptor) {
        if (track.name != none) descriptor.text(field::track_descriptor::name, model_.strings[track.name]);
      }));
    }
    const TrackUuid uuid = free.back();
    if (track.kind == SliceKind::instant) return uuid;
    free.pop_back();
    taken_.put(step.root, uuid);
    return uuid;
  }

 private:
  std::string describe_unit(StringId unit) const {
    namespace f = field::counter_descriptor;
    std::string bytes;
    if (unit == none) return bytes;
    const auto* known = std::ranges::find(f::units, model_.strings[unit]);
    if (known == std::end(f::units)) {
      Proto(bytes).text(f::unit_name, model_.strings[unit]);
    } else {
      Proto(bytes).number(f::unit, known - f::units);
    }
    return bytes;
  }

  template <class Fill>
  TrackUuid describe(TrackUuid parent, Fill fill) {
    write_packet(out_, track_sequence, [&](Proto& packet) {
      Proto descriptor = packet.nest(field::packet::track_descriptor);
      fill(descriptor.number(field::track_descriptor::uuid, ++last_));
      if (parent != 0) descriptor.number(field::track_descriptor::parent_uuid, parent);
    });
    return last_;
  }

  /// `owner` is a row of the model.
  template <class Fill>
  TrackUuid describe_once(const void* owner, TrackUuid parent, Fill fill) {
    TrackUuid& uuid = described_[owner];
    return uuid != 0 ? uuid : uuid = describe(parent, fill);
  }

  TrackUuid of_process(Upid upid) {
    if (upid == none) return 0;
    const Process& process = model_.processes[upid];
    return describe_once(&process, 0, [&](Proto& descriptor) {
      Proto about = descriptor.nest(field::track_descriptor::process);
      about.number(field::process_descriptor::pid, process.pid);
      if (process.name != none) about.text(field::process_descriptor::name, model_.strings[process.name]);
    });
  }

  TrackUuid of_thread(Utid utid) {
    const Thread& thread = model_.threads[utid];
    return describe_once(&thread, of_process(thread.upid), [&](Proto& descriptor) {
      namespace f = field::thread_descriptor;
      Proto about = descriptor.nest(field::track_descriptor::thread);
      about.number(f::pid, pid_or(model_, thread.upid, thread.tid)).number(f::tid, thread.tid);
      if (thread.name != none) about.text(f::name, model_.strings[thread.name]);
    });
  }

  const Model& model_;
  BufferedWriter& out_;
  TrackUuid last_ = 0;
  std::unordered_map<const void*, TrackUuid> described_;
  /// By SliceTrack, the tracks with nothing open; and by outermost slice, the others.
  std::vector<std::vector<TrackUuid>> free_;
  FlatMap<RowId> taken_;
};

class TrackWriter {
 public:
  TrackWriter(const Model& model, BufferedWriter& out) : model_(model), out_(out), tracks_(model, out) {}

  void write() {
    std::vector<bool> from_app = app_slices_of(model_);
    write_render_stages(model_, from_app, out_);
    const SliceSteps steps = steps_of(model_, from_app);
    place_flows(from_app);
    for (const SliceStep& step : steps.list) write_step(step);
    out_.note(steps.shortened, "slice", "ended with its parent, which it outlasted");
    write_counters();
    write_gpu_counters(model_, out_);
  }

 private:
  struct FlowEnd {
    std::uint64_t id;
    std::uint32_t tag;
  };

  void write_counters() {
    namespace f = field::track_event;
    const CounterColumns& rows = model_.counters;
    PolledWriter polled(model_, out_);
    for (RowId row = 0; row < rows.ts.size(); ++row) {
      const CounterTrack& track = model_.counter_track(row);
      if (!track.from_app || is_gpu_counter(model_, track)) continue;
      if (const RowId after = polled.write_from(row); after != row) {
        row = after - 1;
        continue;
      }
      write_event(rows.ts[row], tracks_.of_counter(track), field::track_event_type::counter,
                  [&](Proto& event) {
                    if (track.real)
                      return event.real(f::double_counter_value, std::bit_cast<double>(rows.value[row]));
                    event.number(f::counter_value, rows.value[row]);
                  });
    }
  }

  /// A flow must leave before it arrives, so one into a slice that is already open arrives at its end.
  void place_flows(const std::vector<bool>& from_app) {
    std::size_t left_out = 0;
    std::uint64_t id = 0;
    for (const Flow& flow : model_.flows) {
      if (model_.slice_track(flow.from).kind == SliceKind::kernel) continue;
      const bool at_end = flow.to < flow.from;
      const Duration dur = model_.slices.dur[flow.to];
      const bool ends_later =
          dur.is_known() && model_.slices.ts[flow.to] + dur.extent() > model_.slices.ts[flow.from];
      if (!from_app[flow.from] || !from_app[flow.to] || (at_end && !ends_later)) {
        ++left_out;
        continue;
      }
      flow_ends_.insert({{flow.from, false}, {++id, field::track_event::flow_ids}});
      flow_ends_.insert({{flow.to, at_end}, {id, field::track_event::terminating_flow_ids}});
    }
    out_.note(left_out, "flow", "left out, for ending on a kernel marker or before it starts");
  }

  template <class Fill>
  void write_event(Timestamp ts, TrackUuid uuid, std::uint32_t type, Fill fill) {
    write_packet(out_, track_sequence, [&](Proto& packet) {
      namespace f = field::track_event;
      packet.number(field::packet::timestamp, ts);
      fill(packet.nest(field::packet::track_event).number(f::type, type).number(f::track_uuid, uuid));
      if (!interned_.empty()) packet.text(field::packet::interned_data, std::exchange(interned_, {}));
      packet.number(field::packet::sequence_flags, field::sequence_flag::needs_state);
    });
  }

  std::uint32_t iid_of(std::uint32_t table, StringId text) {
    const std::uint64_t key = std::uint64_t{table} << 32 | text;
    if (const std::uint32_t known = iids_.find(key); known != none) return known;
    Proto interned(interned_);
    add_interned(interned, table, ++last_iid_, model_.strings[text]);
    iids_.put(key, last_iid_);
    return last_iid_;
  }

  void add_annotations(Proto& event, std::string_view args) {
    const auto* members = json_.read(chrome::padded(args_.assign(args)));
    if (members == nullptr) return;
    for (const chrome::JsonField& member : *members) {
      Proto annotation = event.nest(field::track_event::annotations);
      namespace f = field::annotation;
      const auto number = member.is_string ? std::nullopt : to_integer<std::int64_t>(member.value);
      annotation.text(f::name, member.key);
      number ? annotation.number(f::signed_value, *number)
             : annotation.text(member.is_string ? f::text : f::json, member.value);
    }
  }

  void write_step(const SliceStep& step) {
    namespace type = field::track_event_type;
    const std::uint32_t kind = step.ends                        ? type::end
                               : is_instant(model_, step.slice) ? type::instant
                                                                : type::begin;
    write_event(step.ts, tracks_.of_step(step), kind, [&](Proto& event) {
      const auto [first, last] = flow_ends_.equal_range({step.slice, step.ends});
      std::for_each(first, last, [&](const auto& end) { event.fixed(end.second.tag, end.second.id); });
      if (const std::int64_t cpu_time = cpu_clocks_.reading_at(step); cpu_time >= 0)
        event.number(field::track_event::thread_time_absolute_us, cpu_time / 1000);
      if (step.ends) return;
      const SliceDetail detail = detail_of(model_, step.slice);
      event.number(field::track_event::name_iid,
                   iid_of(field::interned_data::event_names, model_.slices.name[step.slice]));
      if (detail.category != none)
        event.number(field::track_event::category_iids,
                     iid_of(field::interned_data::event_categories, detail.category));
      if (!detail.args.empty()) add_annotations(event, detail.args);
    });
  }

  const Model& model_;
  BufferedWriter& out_;
  Tracks tracks_;
  CpuClocks cpu_clocks_{model_};
  /// By slice, and whether they stand at its end.
  std::multimap<std::pair<RowId, bool>, FlowEnd> flow_ends_;
  FlatMap<std::uint64_t> iids_;
  std::uint32_t last_iid_ = 0;
  std::string interned_;
  chrome::JsonFields json_;
  std::string args_;
};

}  // namespace

void write_track_packets(const Model& model, BufferedWriter& out) { TrackWriter(model, out).write(); }

}  // namespace zonetrace::trace::exporting
