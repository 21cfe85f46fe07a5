#include <algorithm>
#include <map>

#include "trace/export/annotations.hpp"
#include "trace/export/kernel_events.hpp"
#include "trace/export/perfetto/packets.hpp"
#include "trace/export/perfetto/polled_packets.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::exporting {
namespace {

/// Perfetto lists these on its overview page.
void write_annotations(const std::string& lines, BufferedWriter& out) {
  write_packet(out, fact_sequence, [&](Proto& packet) {
    namespace f = field::attribute;
    Proto attributes = packet.nest(field::packet::attributes);
    attributes.nest(field::attributes::attribute).text(f::key, f::annotations_key).text(f::text, lines);
  });
}

/// Perfetto reads a thread's state by the kernel's release, and takes 4.4 if there is none (task_state.cc).
/// So only a release is stated whose bits are beyond doubt.
StateBits write_system_info(const Model& model, BufferedWriter& out) {
  std::string_view release = model.fact("kernel");
  skip_prefix(release, "Linux ");
  std::string_view version = release = take_word(release);
  const int major = take_integer<int>(version).value_or(0);
  const int minor = skip_prefix(version, ".") ? take_integer<int>(version).value_or(-1) : -1;
  const bool is_recent = minor >= 0 && std::pair(major, minor) >= std::pair(4, 15);
  write_packet(out, fact_sequence, [&](Proto& packet) {
    namespace f = field::system_info;
    Proto info = packet.nest(field::packet::system_info);
    if (is_recent) {
      Proto name = info.nest(f::utsname);
      name.text(field::utsname::sysname, "Linux").text(field::utsname::release, release);
      name.text(field::utsname::machine, model.fact("architecture"));
    }
    if (!model.fact("build").empty()) info.text(f::build_fingerprint, model.fact("build"));
    if (!model.fact("chip").empty()) info.text(f::soc_model, model.fact("chip"));
    if (const auto sdk = to_integer<std::uint32_t>(model.fact("sdk"))) info.number(f::sdk_version, *sdk);
  });
  return is_recent ? StateBits::since_4_15 : StateBits::before_4_8;
}

/// A thread that is born in the trace, or takes over an id, is listed just after it is first seen.
void write_process_trees(const Model& model, BufferedWriter& out) {
  std::map<Timestamp, std::string> trees;
  std::vector<bool> listed(model.processes.size());
  const auto list_process = [&](Upid upid, Timestamp ts) {
    const Process& process = model.processes[upid];
    if (listed[upid] || process.name == none || process.pid <= 0) return;
    listed[upid] = true;
    namespace f = field::listed_process;
    Proto tree(trees[ts]);
    tree.nest(field::process_tree::process)
        .number(f::pid, process.pid)
        .text(f::cmdline, model.strings[process.name]);
  };
  FlatMap<std::int32_t> holders;
  for (Utid utid = 0; utid < model.threads.size(); ++utid) {
    const Thread& thread = model.threads[utid];
    const bool is_new = holders.put(thread.tid, utid) != none || thread.created;
    if (thread.tid <= 0 || pid_or(model, thread.upid, 0) <= 0) continue;
    const Timestamp ts = is_new ? thread.first_ts + 1 : model.first_ts();
    list_process(thread.upid, ts);
    namespace f = field::listed_thread;
    Proto tree(trees[ts]);
    Proto entry = tree.nest(field::process_tree::thread);
    entry.number(f::tid, thread.tid).number(f::tgid, model.processes[thread.upid].pid);
    if (thread.name != none) entry.text(f::name, model.strings[thread.name]);
  }
  for (Upid upid = 0; upid < model.processes.size(); ++upid)
    list_process(upid, std::max(model.first_ts(), model.processes[upid].first_ts));
  for (const auto& tree : trees) {
    write_packet(out, fact_sequence, [&](Proto& packet) {
      packet.number(field::packet::timestamp, tree.first).text(field::packet::process_tree, tree.second);
    });
  }
}

void write_timeline_frame(const Model& model, const TimelineFrame& frame, bool actual, std::uint64_t cookie,
                          BufferedWriter& out) {
  namespace f = field::frame_timeline;
  const Timestamp start = actual ? frame.ts : frame.expected_ts;
  const Duration dur = actual ? frame.dur : frame.expected_dur;
  const auto write = [&](Timestamp ts, std::uint32_t tag, auto fill) {
    write_packet(out, fact_sequence, [&](Proto& packet) {
      Proto event = packet.number(field::packet::timestamp, ts).nest(field::packet::frame_timeline_event);
      fill(event.nest(tag).number(field::timeline_frame::cookie, cookie));
    });
  };
  if (start == no_time) return;
  const bool of_surface = frame.layer != none;
  const field::FrameFields& own = of_surface ? field::surface_frame : field::display_frame;
  const std::uint32_t kind = of_surface ? (actual ? f::actual_surface : f::expected_surface)
                                        : (actual ? f::actual_display : f::expected_display);
  write(start, kind, [&](Proto& part) {
    part.number(field::timeline_frame::token, frame.token).number(own.pid, pid_or(model, frame.upid, 0));
    if (of_surface) {
      part.number(field::surface::display_token, frame.display_token);
      part.text(field::surface::layer_name, model.strings[frame.layer]);
    }
    if (!actual) return;
    part.number(own.present_type, frame.present_type).number(own.jank_type, frame.jank_type);
    part.number(own.on_time_finish, frame.on_time_finish).number(own.gpu_composition, frame.gpu_composition);
    if (of_surface && frame.is_placeholder())
      part.number(field::surface::prediction_type, field::prediction::expired);
  });
  if (dur.is_known()) write(start + dur.extent(), f::frame_end, [](Proto&) {});
}

}  // namespace

void write_perfetto(const Model& model, BufferedWriter& out) {
  // Readers know the format by its first few packets, so those are small.
  start_sequence(out, fact_sequence);
  start_sequence(out, kernel_sequence);
  start_sequence(out, track_sequence);
  write_annotations(recording_annotations(model) + loss_annotations(model) + task_annotations(model), out);
  const StateBits bits = write_system_info(model, out);
  write_process_trees(model, out);
  write_package_list(model, out);
  write_ftrace_packets(model, bits, out);
  write_track_packets(model, out);
  write_sample_packets(model, out);
  write_heap_packets(model, out);
  write_log_packets(model, out);
  std::uint64_t cookie = 0;
  for (const TimelineFrame& frame : model.frame_timeline) {
    write_timeline_frame(model, frame, false, ++cookie, out);
    write_timeline_frame(model, frame, true, ++cookie, out);
  }
  if (const std::string end = end_annotation(model); !end.empty()) write_annotations(end, out);
}

}  // namespace zonetrace::trace::exporting
