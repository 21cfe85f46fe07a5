#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "runtime/text/escape.hpp"
#include "trace/analysis/interval.hpp"
#include "trace/export/annotations.hpp"
#include "trace/export/steps.hpp"
#include "trace/export/text/ftrace_lines.hpp"
#include "trace/model/device_counters.hpp"
#include "trace/model/gpu_names.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::exporting {
namespace {

bool is_kernel_counter(std::string_view name) { return kernel::giver_of_counter(name, true).has_meaning(); }

/// Writes `traceEvents`: all slices and counters but the kernel's own, whether or not they came from markers,
/// because most tools read nothing else.
class ChromeEvents {
 public:
  ChromeEvents(const Model& model, BufferedWriter& out) : model_(model), out_(out), json_(out.bytes()) {}

  void write_all() {
    json_ += R"("traceEvents":[)";
    write_names();
    write_thread_slices();
    write_process_slices();
    write_flows();
    write_counters();
    write_samples();
    json_ += "\n]";
    write_stack_frames();
    out_.note(lost_ends_, "slice",
              "of unknown length, which other tools show as far as the trace follows it");
    out_.note(not_finite_, "counter sample", "left out, because it is no finite number");
  }

 private:
  void number(std::string_view key, std::int64_t value) {
    const fmt::format_int digits(value);
    json_.append(key).append(digits.data(), digits.size());
  }

  void microseconds(std::string_view key, std::int64_t nanoseconds) {
    number(key, nanoseconds / 1000);
    if (nanoseconds % 1000 == 0) return;
    number("", 1000 + nanoseconds % 1000);
    json_[json_.size() - 4] = '.';
  }

  void string(std::string_view key, std::string_view value) { text::append_json_string(json_ += key, value); }

  void open(char phase, std::string_view name) {
    out_.pass_on();
    json_.append(std::exchange(separator_, ",\n")).append(R"({"ph":")") += phase;
    string(R"(","name":)", name);
  }

  /// Up to the last field that nearly all events have. A thread of no known process stands for one.
  void open(char phase, std::string_view name, Utid utid, Upid upid) {
    open(phase, name);
    const std::int32_t pid = pid_or(model_, upid, tid_or_idle(model_, utid));
    number(R"(,"pid":)", pid);
    number(R"(,"tid":)", utid == none ? pid : model_.threads[utid].tid);
  }

  void open_at(Timestamp ts, char phase, std::string_view name, Utid utid, Upid upid) {
    open(phase, name, utid, upid);
    microseconds(R"(,"ts":)", ts);
  }

  void write_names() {
    const auto write = [&](std::string_view what, Utid utid, Upid upid, StringId name) {
      if (name == none) return;
      open('M', what, utid, upid);
      string(R"(,"args":{"name":)", model_.strings[name]);
      json_ += "}}";
    };
    for (Upid upid = 0; upid < model_.processes.size(); ++upid)
      write("process_name", none, upid, model_.processes[upid].name);
    for (Utid utid = 0; utid < model_.threads.size(); ++utid) {
      const Thread& thread = model_.threads[utid];
      if (!thread.idle) write("thread_name", utid, thread.upid, thread.name);
    }
  }

  void close_with_args(const SliceDetail& detail) {
    if (!detail.args.empty()) json_.append(R"(,"args":)").append(detail.args);
    json_ += '}';
  }

  std::string_view name_of_slice(RowId slice) const { return model_.strings[model_.slices.name[slice]]; }

  /// And the instants that have no track.
  void write_thread_slices() {
    for (RowId row = 0; row < model_.slices.ts.size(); ++row) {
      const SliceTrack& track = model_.slice_track(row);
      const bool instant = track.kind == SliceKind::instant && track.name == none;
      if (track.kind != SliceKind::thread && !instant) continue;
      const Duration dur = model_.slices.dur[row];
      open_at(model_.slices.ts[row],
              instant         ? 'i'
              : dur.is_open() ? 'B'
                              : 'X',
              name_of_slice(row), track.utid, model_.process_of(track));
      if (instant) {
        string(R"(,"s":)", track.utid != none ? "t" : track.upid != none ? "p" : "g");
      } else if (!dur.is_open()) {
        // Left open, it would become the parent of all that follows.
        microseconds(R"(,"dur":)", dur.extent());
        lost_ends_ += dur.is_known() ? 0 : 1;
      }
      const SliceDetail detail = detail_of(model_, row);
      if (detail.cpu_dur >= 0 && dur.is_known() && !instant) microseconds(R"(,"tdur":)", detail.cpu_dur);
      if (detail.category != none) string(R"(,"cat":)", model_.strings[detail.category]);
      close_with_args(detail);
    }
  }

  /// Async events pair by category and id, so a slice has those of its outermost one.
  void write_process_slices() {
    const StringId suspends = model_.strings.find(suspend_track);
    const std::vector<bool> from_app = app_slices_of(model_);
    std::vector<bool> chosen(model_.slices.ts.size());
    for (RowId row = 0; row < chosen.size(); ++row) {
      const SliceTrack& track = model_.slice_track(row);
      chosen[row] =
          track.kind == SliceKind::async || (track.kind == SliceKind::instant && track.name != none);
      // The kernel's text has the fences, and the steps of a suspend.
      if (!from_app[row] &&
          (is_track_of(model_, track, gpu_fence_track) || is_track_of(model_, track, other_fence_track)))
        chosen[row] = false;
      if (track.upid == none && track.name == suspends && suspends != none && !from_app[row])
        chosen[row] = false;
    }
    for (const SliceStep& step : steps_of(model_, chosen).list) {
      const Upid upid = model_.slice_track(step.slice).upid;
      const Utid writer = writer_of(model_, step.slice);
      open_at(step.ts,
              step.ends                        ? 'e'
              : is_instant(model_, step.slice) ? 'n'
                                               : 'b',
              name_of_slice(step.slice), model_.process_of(writer) == upid ? writer : none, upid);
      const StringId category = detail_of(model_, step.root).category;
      string(R"(,"cat":)", category == none ? "async" : model_.strings[category]);
      number(R"(,"id":)", step.root + 1);
      close_with_args(step.ends ? SliceDetail() : detail_of(model_, step.slice));
    }
  }

  void write_flow_stop(Timestamp ts, char phase, RowId slice, std::int64_t id) {
    const SliceTrack& track = model_.slice_track(slice);
    open_at(ts, phase, "flow", track.utid, model_.process_of(track));
    number(phase == 's' ? R"(,"cat":"flow","id":)" : R"(,"cat":"flow","bp":"e","id":)", id);
    // The format has no way to name a slice that starts together with its child.
    number(R"(,"zt_depth":)", model_.slices.depth[slice]);
    json_ += '}';
  }

  /// A flow's ends bind to the slices that enclose them on a thread.
  void write_flows() {
    std::size_t left_out = 0;
    std::int64_t id = 0;
    for (const Flow& flow : model_.flows) {
      const SliceTrack& from = model_.slice_track(flow.from);
      const SliceTrack& to = model_.slice_track(flow.to);
      if (from.kind == SliceKind::kernel) continue;
      const Timestamp start = model_.slices.ts[flow.from];
      const Timestamp end = std::max(start, model_.slices.ts[flow.to]);
      if (from.kind != SliceKind::thread || to.kind != SliceKind::thread ||
          end > reach_of_slice(model_, flow.to).to) {
        ++left_out;
        continue;
      }
      write_flow_stop(start, 's', flow.from, ++id);
      write_flow_stop(end, 'f', flow.to, id);
    }
    out_.note(left_out, "flow", "left out, for not joining two thread slices");
  }

  void write_counters() {
    for (RowId row = 0; row < model_.counters.ts.size(); ++row) {
      const CounterTrack& track = model_.counter_track(row);
      if (!track.from_app && (track.upid == none || is_kernel_counter(model_.strings[track.name]))) continue;
      if (lies_outside(model_, row)) continue;
      if (track.real && !std::isfinite(std::bit_cast<double>(model_.counters.value[row]))) {
        ++not_finite_;
        continue;
      }
      open_at(model_.counters.ts[row], 'C', counter_name(model_, track), none, track.upid);
      json_.append(R"(,"args":{"value":)").append(counter_text(model_, row)) += "}}";
    }
  }

  void write_samples() {
    const SampleColumns& rows = model_.samples;
    for (RowId row = 0; row < rows.ts.size(); ++row) {
      const Thread& thread = model_.threads[rows.utid[row]];
      open('P', text_or_empty(model_, rows.event[row]));
      // Unlike other events, a sample needs no pid, so none is made up for it.
      if (thread.upid != none) number(R"(,"pid":)", model_.processes[thread.upid].pid);
      number(R"(,"tid":)", thread.tid);
      microseconds(R"(,"ts":)", rows.ts[row]);
      if (thread.upid == none && thread.name != none) string(R"(,"comm":)", model_.strings[thread.name]);
      if (rows.stack[row] != none) number(R"(,"sf":)", rows.stack[row]);
      if (rows.cpu[row] != none) number(R"(,"cpu":)", rows.cpu[row]);
      if (rows.period[row] > 0) number(R"(,"weight":)", rows.period[row]);
      json_ += '}';
    }
  }

  void write_stack_frames() {
    if (model_.stacks.size() == 0) return;
    json_ += ",\n\"stackFrames\":{";
    for (StackId id = 0; id < model_.stacks.size(); ++id) {
      const StackFrame& frame = model_.stacks[id];
      number(id == 0 ? "\n\"" : ",\n\"", id);
      string(R"(":{"name":)", text_or_empty(model_, frame.function));
      if (frame.module != none) string(R"(,"category":)", model_.strings[frame.module]);
      if (frame.caller != none) string(R"(,"parent":)", std::to_string(frame.caller));
      json_ += '}';
      out_.pass_on();
    }
    json_ += "\n}";
  }

  const Model& model_;
  BufferedWriter& out_;
  std::string& json_;
  std::string_view separator_ = "\n";
  std::size_t lost_ends_ = 0;
  std::size_t not_finite_ = 0;
};

/// Also true of a marker that would move the JSON's events to another clock.
bool is_in_trace_events(KernelEvents& events, const KernelEvent& event) {
  if (event.type->role == kernel::Role::function_call) return true;
  if (contains(event.payload, "trace_event_clock_sync: ")) return true;
  if (!event.type->is_text()) return false;
  const Event::Detail detail = events.decode(event);
  if (const auto* counter = std::get_if<event::Counter>(&detail))
    return counter->pid > 0 && !is_kernel_counter(events.text(counter->name));
  return !std::holds_alternative<std::monostate>(detail);
}

/// The other kernel events, as text in one string.
void write_system_events(const Model& model, BufferedWriter& out) {
  FtraceLines lines(model);
  KernelEvents events(model);
  std::string pending;
  std::string quoted;
  bool is_open = false;
  const auto pass_on = [&] {
    if (!std::exchange(is_open, true)) out.bytes() += ",\n\"systemTraceEvents\":\"";
    for (std::string_view rest = pending; !rest.empty();) {
      quoted.clear();
      text::append_json_string(quoted, take_until(rest, '\n'));
      // Perfetto ends a line only at this spelling of a line feed (json_trace_tokenizer.cc,
      // ReadOneSystemTraceLine).
      out.bytes().append(quoted, 1, quoted.size() - 2) += "\\n";
    }
    pending.clear();
    out.pass_on();
  };
  lines.add_header(pending);
  for_each_event_and_gap(
      model,
      [&](RowId row) {
        const KernelEvent event = events.read(row);
        if (is_in_trace_events(events, event)) return;
        lines.add(pending, event);
        pass_on();
      },
      // Perfetto refuses the whole file if a line here is neither an event nor a comment
      // (json_trace_tokenizer.cc, HandleSystemTraceEvent).
      [&](const LossMark& gap) { FtraceLines::add_gap(pending += "# zonetrace gap: ", gap); });
  if (!is_open) {
    const std::string annotations = recording_annotations(model) + loss_annotations(model) +
                                    frame_annotations(model) + end_annotation(model);
    if (annotations.empty()) return;
    text::append_json_string(out.bytes() += ",\n\"metadata\":{\"zonetrace\":", annotations);
    out.bytes() += '}';
    return;
  }
  pending += frame_annotations(model) + end_annotation(model);
  pass_on();
  out.bytes() += '"';
  lines.tell_changed_lines(out);
}

}  // namespace

void write_chrome(const Model& model, BufferedWriter& out) {
  out.bytes() += R"({"displayTimeUnit":"ms",)";
  ChromeEvents(model, out).write_all();
  write_system_events(model, out);
  out.bytes() += "}\n";
}

}  // namespace zonetrace::trace::exporting
