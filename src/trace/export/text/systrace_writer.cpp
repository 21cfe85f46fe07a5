#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "trace/export/annotations.hpp"
#include "trace/export/steps.hpp"
#include "trace/export/text/ftrace_lines.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::exporting {
namespace {

/// Writes the slices and counters that come from no kernel event as atrace markers.
class MarkerWriter {
 public:
  MarkerWriter(const Model& model, FtraceLines& lines, BufferedWriter& out)
      : model_(model), lines_(lines), out_(out), steps_(steps_of(model, app_slices_of(model))) {}

  void write_before(Timestamp ts) {
    for (;;) {
      const Timestamp step = next_step_ < steps_.list.size() ? steps_.list[next_step_].ts : endless;
      const Timestamp sample =
          next_sample_ < model_.counters.ts.size() ? model_.counters.ts[next_sample_] : endless;
      if (std::min(step, sample) >= ts) return;
      if (step <= sample) {
        write_step(steps_.list[next_step_++]);
      } else {
        write_sample(next_sample_++);
      }
      out_.pass_on();
    }
  }

  void finish() {
    write_before(endless);
    out_.note(steps_.shortened, "slice", "ended with its parent, which it outlasted");
    out_.note(flattened_, "async slice", "without its parent, because async markers do not nest");
    out_.note(renamed_, "marker", "with a ¦ for each | in its name, which would have begun another field");
    out_.note(details_, "slice", "without its category and arguments; perfetto and chrome hold them");
    out_.note(not_finite_, "counter sample", "left out, because it is no finite number");
  }

 private:
  std::string field(std::string_view text) {
    std::string safe;
    for (const char c : text) c == '|' ? safe.append("¦") : safe.append(1, c);
    renamed_ += safe.size() != text.size() ? 1 : 0;
    return safe;
  }

  void write(Timestamp ts, Utid utid, Upid upid, std::string_view marker) {
    if (utid == none && upid != none) utid = model_.processes[upid].main_thread;
    lines_.add(out_.bytes(), {.ts = ts, .utid = utid, .name = "tracing_mark_write", .payload = marker});
  }

  void write_step(const SliceStep& step) {
    const SliceTrack& track = model_.slice_track(step.slice);
    const Upid upid = model_.process_of(track);
    const std::int32_t pid = lines_.ids().pid(upid);
    const std::string_view name = model_.strings[model_.slices.name[step.slice]];
    const std::string_view track_name = track.name == none ? "" : model_.strings[track.name];
    std::string marker;
    if (track.utid != none) {
      // Here the name is the last field, and may hold bars, unless it reads as OpenHarmony's.
      const char phase = track.kind == SliceKind::instant ? 'I' : 'B';
      marker = step.ends ? fmt::format("E|{}", pid)
                         : fmt::format("{}|{}|{}", phase, pid, name.starts_with("H:") ? field(name) : name);
    } else if (track.kind == SliceKind::instant) {
      marker = fmt::format("N|{}|{}|{}", pid, field(track_name), name);
    } else if (track.name == none) {
      marker = fmt::format("{}|{}|{}|{}", step.ends ? 'F' : 'S', pid, field(name), step.slice);
    } else if (step.ends) {
      marker = fmt::format("H|{}|{}|{}", pid, field(track_name), step.slice);
    } else {
      marker = fmt::format("G|{}|{}|{}|{}", pid, field(track_name), field(name), step.slice);
    }
    write(step.ts, writer_of(model_, step.slice), upid, marker);
    if (step.ends) return;
    const SliceDetail detail = detail_of(model_, step.slice);
    details_ += detail.category != none || !detail.args.empty() ? 1 : 0;
    flattened_ += track.utid == none && step.root != step.slice ? 1 : 0;
  }

  void write_sample(RowId row) {
    const CounterTrack& track = model_.counter_track(row);
    if (!track.from_app || lies_outside(model_, row)) return;
    if (track.real && !std::isfinite(std::bit_cast<double>(model_.counters.value[row]))) {
      ++not_finite_;
      return;
    }
    write(model_.counters.ts[row], none, track.upid,
          fmt::format("C|{}|{}|{}", lines_.ids().pid(track.upid), field(counter_name(model_, track)),
                      counter_text(model_, row)));
  }

  const Model& model_;
  FtraceLines& lines_;
  BufferedWriter& out_;
  const SliceSteps steps_;
  std::size_t next_step_ = 0;
  RowId next_sample_ = 0;
  std::size_t flattened_ = 0;
  std::size_t renamed_ = 0;
  std::size_t details_ = 0;
  std::size_t not_finite_ = 0;
};

}  // namespace

void write_systrace(const Model& model, BufferedWriter& out) {
  if (model.events.ts.empty() && model.slices.ts.empty() && model.counters.ts.empty())
    throw Failure(
        "systrace can hold nothing of this trace, which has no event, slice or counter; use perfetto");
  FtraceLines lines(model);
  KernelEvents events(model);
  MarkerWriter markers(model, lines, out);
  lines.add_header(out.bytes());
  for_each_event_and_gap(
      model,
      [&](RowId row) {
        markers.write_before(model.events.ts[row]);
        lines.add(out.bytes(), events.read(row));
        out.pass_on();
      },
      [&](const LossMark& gap) { FtraceLines::add_gap(out.bytes(), gap); });
  markers.finish();
  out.bytes() += frame_annotations(model) + end_annotation(model);
  lines.tell_changed_lines(out);
  out.note(lines.ids().renumbered(), "id",
           "changed, because a kernel gives no task the id 0, and no two the same");

  const auto is_app_flow = [&](const Flow& flow) {
    return model.slice_track(flow.from).kind != SliceKind::kernel;
  };
  out.note(static_cast<std::size_t>(std::count_if(model.flows.begin(), model.flows.end(), is_app_flow)),
           "flow", "left out; perfetto and chrome hold them");
  out.note(model.samples.ts.size(), "stack sample", "left out; perfetto and chrome hold them");
}

}  // namespace zonetrace::trace::exporting
