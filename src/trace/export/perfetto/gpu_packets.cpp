#include "trace/export/perfetto/gpu_packets.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "trace/export/kernel_events.hpp"
#include "trace/export/steps.hpp"
#include "trace/import/chrome/json.hpp"
#include "trace/import/perfetto/gpu_fields.hpp"
#include "trace/model/gpu_names.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::exporting {
namespace {

void add_gpu_units(Proto& spec, std::uint32_t number, std::string_view product) {
  namespace f = field::gpu_spec;
  while (!product.empty()) {
    const std::string_view unit = product.substr(0, product.find(f::times));
    product.remove_prefix(std::min(product.size(), unit.size() + f::times.size()));
    // A unit that is not known here stays one that is not.
    if (unit != "1") spec.number(number, std::ranges::find(f::units, unit) - f::units);
  }
}

void add_gpu_spec(const Model& model, std::uint32_t id, Proto& descriptor) {
  namespace f = field::gpu_spec;
  const CounterTrack& track = model.counter_tracks[id];
  std::string_view about = model.strings[track.description].substr(gpu_counter_label.size());
  skip_prefix(about, ": ");
  Proto spec = descriptor.nest(field::gpu_descriptor::spec);
  spec.number(f::id, id).text(f::name, model.strings[track.name]).text(f::description, about);
  std::string_view unit = track.unit == none ? "" : model.strings[track.unit];
  add_gpu_units(spec, f::numerator, take_until(unit, '/'));
  add_gpu_units(spec, f::denominator, unit);
  spec.number(f::direction, f::looks_forwards);
}

void add_stage_args(std::string_view args, chrome::JsonFields& json, Proto& event) {
  std::string copy(args);
  const auto* members = args.empty() ? nullptr : json.read(chrome::padded(copy));
  if (members == nullptr) return;
  for (const chrome::JsonField& member : *members) {
    const auto number = member.is_string ? std::nullopt : to_integer<std::uint32_t>(member.value);
    if (number && member.key == "submission_id") {
      event.number(field::gpu_stage::submission, *number);
    } else {
      event.nest(field::gpu_stage::extra)
          .text(field::gpu_named::name, member.key)
          .text(field::gpu_named::value, member.value);
    }
  }
}

}  // namespace

bool is_gpu_counter(const Model& model, const CounterTrack& track) {
  return track.polled && track.upid == none && has_label(model, track, gpu_counter_label);
}

void write_gpu_counters(const Model& model, BufferedWriter& out) {
  std::string specs;
  std::vector<bool> is_written;
  for (std::uint32_t id = 0; id < model.counter_tracks.size(); ++id) {
    is_written.push_back(is_gpu_counter(model, model.counter_tracks[id]));
    if (Proto descriptor(specs); is_written.back()) add_gpu_spec(model, id, descriptor);
  }
  if (specs.empty()) return;
  const CounterColumns& rows = model.counters;
  for (RowId row = 0; row < rows.ts.size();) {
    if (!is_written[rows.track[row]]) {
      ++row;
      continue;
    }
    write_packet(out, fact_sequence, [&](Proto& packet) {
      const Timestamp ts = rows.ts[row];
      Proto event = packet.number(field::packet::timestamp, ts).nest(field::gpu_packet::counters);
      if (!specs.empty()) event.text(field::gpu_counters::descriptor, std::exchange(specs, {}));
      for (; row < rows.ts.size() && rows.ts[row] == ts && is_written[rows.track[row]]; ++row) {
        namespace f = field::gpu_counter;
        Proto counter = event.nest(field::gpu_counters::counter);
        counter.number(f::id, rows.track[row]);
        if (model.counter_track(row).real) {
          counter.real(f::real, std::bit_cast<double>(rows.value[row]));
        } else {
          counter.number(f::integer, rows.value[row]);
        }
      }
    });
  }
}

void write_render_stages(const Model& model, std::vector<bool>& slices, BufferedWriter& out) {
  std::vector<bool> is_queue;
  for (const SliceTrack& track : model.slice_tracks)
    is_queue.push_back(track.kind == SliceKind::async && is_track_of(model, track, gpu_queue_track));
  if (std::ranges::count(is_queue, true) == 0) return;

  // A name's iid is its StringId plus 1, and a context's is its pid.
  std::set<StringId> names;
  std::set<std::int32_t> pids;
  chrome::JsonFields json;
  for (RowId row = 0; row < slices.size(); ++row) {
    if (!slices[row] || !is_queue[model.slices.track[row]] || !model.slices.dur[row].is_known() ||
        model.slices.parent[row] != none || model.slices.child_dur[row] != 0)
      continue;
    slices[row] = false;
    const SliceTrack& track = model.slice_track(row);
    const StringId name = model.slices.name[row];
    const std::int32_t pid = pid_or(model, track.upid, 0);
    write_packet(out, track_sequence, [&](Proto& packet) {
      namespace f = field::gpu_stage;
      namespace table = field::gpu_interned;
      packet.number(field::packet::timestamp, model.slices.ts[row]);
      {
        Proto interned = packet.nest(field::packet::interned_data);
        if (names.insert(track.name).second) {
          add_interned(interned, table::specifications, track.name + 1ULL,
                       model.strings[track.name].substr(gpu_queue_track.size()));
        }
        if (names.insert(name).second)
          add_interned(interned, table::specifications, name + 1ULL, model.strings[name]);
        if (pid > 0 && pids.insert(pid).second)
          interned.nest(table::contexts)
              .number(field::gpu_context::id, pid)
              .number(field::gpu_context::pid, pid);
      }
      Proto event = packet.nest(field::gpu_packet::render_stage);
      event.number(f::event_id, row).number(f::duration, model.slices.dur[row].extent());
      event.number(f::queue_iid, track.name + 1ULL).number(f::stage_iid, name + 1ULL);
      if (pid > 0) event.number(f::context, pid);
      add_stage_args(detail_of(model, row).args, json, event);
    });
  }
}

}  // namespace zonetrace::trace::exporting
