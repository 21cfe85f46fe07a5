#include "trace/export/annotations.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/cpu/core_facts_text.hpp"
#include "runtime/text/escape.hpp"
#include "trace/export/kernel_events.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::exporting {
namespace {

/// The clusters that were inferred from the clocks are stated too, because a cut may see too few changes.
std::string cpu_annotation(const Cpu& row) {
  const auto fields = cpu::core_facts_fields(row.stated_facts);
  const auto stated = fields ? cpu::parse_core_facts(*fields) : std::nullopt;
  cpu::CoreFacts facts = stated.value_or(cpu::CoreFacts{.cpu = row.id});
  if (row.cluster) facts.cluster = static_cast<int>(*row.cluster);
  return cpu::format_core_facts(facts);
}

std::string id_or_dash(std::int32_t id) { return id == no_id ? "-" : std::to_string(id); }

/// The CPU that the thread of this row lost and still waits for at `ts`, as it does until that CPU idles.
std::uint32_t lost_cpu_at(const Model& m, RowId row, Timestamp ts) {
  const StateColumns& states = m.states;
  if (!waits_for_cpu(states.state[row]) || states.waker_kind(row) != WakerKind::absent) return none;
  RowId earlier = row - 1;
  while (earlier != none && states.utid[earlier] != states.utid[row]) --earlier;
  const std::uint32_t cpu = earlier == none ? m.threads[states.utid[row]].lost_cpu : states.cpu(earlier);
  const auto& times = m.sched.ts;
  for (std::size_t sched_row = times.started_by(states.ts[row] - 1);
       sched_row < times.size() && times[sched_row] < ts; ++sched_row) {
    if (m.sched.cpu[sched_row] == cpu && m.threads[m.sched.utid[sched_row]].idle) return none;
  }
  return cpu;
}

}  // namespace

bool append_within_line(std::string& out, std::string_view text) {
  const auto is_plain = [](char c) { return c != '\n' && c != '\r' && c != '\0' && c != '<'; };
  bool unchanged = true;
  for (;;) {
    const std::size_t plain = text::count_leading(text, is_plain);
    out += text.substr(0, plain);
    if (plain == text.size()) return unchanged;
    text.remove_prefix(plain);
    if (text[0] == '<' && !starts_with_any_case(text, "</script")) {
      out += '<';
    } else {
      out += text[0] == '<' ? "\\x3c" : text::printable(text.substr(0, 1));
      unchanged = false;
    }
    text.remove_prefix(1);
  }
}

std::string recording_annotations(const Model& model) {
  std::string out;
  for (const auto& [name, value] : model.metadata) {
    if (std::count(std::begin(recording_facts), std::end(recording_facts), name) == 0) continue;
    out.append("# zonetrace fact: ").append(name).append("=");
    append_within_line(out, value);
    out += '\n';
  }
  for (const Cpu& row : model.cpus) out += cpu_annotation(row);
  for (const Diagnostic& diagnostic : model.diagnostics) {
    if (!is_carried(diagnostic)) continue;
    out += fmt::format("# zonetrace {}: {} {} ", diagnostic.harm == Harm::harmless ? "note" : "warning",
                       diagnostic.name, diagnostic.count);
    append_within_line(out, text::printable(diagnostic.detail));
    if (!diagnostic.advice.empty()) append_within_line(out += '\t', diagnostic.advice);
    out += '\n';
  }
  return out;
}

std::string end_annotation(const Model& m, Timestamp end) {
  for (RowId slice = 0; slice < m.slices.ts.size() && m.slices.ts[slice] < end; ++slice) {
    if (m.slices.dur[slice].is_open() || m.slices.dur[slice].extent() > end - m.slices.ts[slice])
      return fmt::format("# zonetrace end: {}\n", end);
  }
  return "";
}

std::string gap_annotation(const Gap& gap) {
  return fmt::format("# zonetrace missing: {} {} {} {}\n", gap.from, gap.to,
                     id_or_dash(static_cast<std::int32_t>(gap.cpu)), name_of(gap.reason));
}

std::string unknown_length_annotation(const Model& m, RowId slice, Timestamp start, std::int64_t shift) {
  const Interval span = m.reach_of(m.slices.ts[slice], m.slices.dur[slice]);
  return fmt::format("# zonetrace unknown: {} {} {}\n", std::max(span.from, start) + shift,
                     std::max(span.to, start) + shift, name_of(m.slice_track(slice).kind));
}

std::string state_annotation(const Model& m, RowId row, Timestamp ts) {
  const WakerKind kind = m.states.waker_kind(row);
  const Utid waker = m.states.waker(row);
  return fmt::format("# zonetrace state: {} {} {} {} {} {}\n", ts, m.threads[m.states.utid[row]].tid,
                     name_of(m.states.state[row]), kind == WakerKind::absent ? "-" : name_of(kind),
                     id_or_dash(waker == none ? no_id : m.threads[waker].tid),
                     id_or_dash(static_cast<std::int32_t>(lost_cpu_at(m, row, ts))));
}

std::string loss_annotations(const Model& m) {
  std::string out;
  for (const Gap& gap : m.gaps) out += gap_annotation(gap);
  for (RowId slice = 0; slice < m.slices.ts.size(); ++slice) {
    // Kernel work that lost its end loses it again in any format.
    const bool is_told = m.slice_track(slice).kind != SliceKind::kernel || m.slices.ts[slice] == m.first_ts();
    if (m.slices.dur[slice].is_lost() && is_told) out += unknown_length_annotation(m, slice);
  }
  std::vector<bool> told(m.threads.size());
  for (RowId row = 0; row < m.states.ts.size() && m.states.ts[row] == m.states.ts[0]; ++row) {
    const Utid utid = m.states.utid[row];
    if (m.threads[utid].state_carried_over && !told[utid]) out += state_annotation(m, row, m.states.ts[row]);
    told[utid] = true;
  }
  for (const auto& [ts, period] : m.stated_refresh)
    out += fmt::format("# zonetrace refresh: {} {}\n", ts, period);
  return out;
}

std::string frame_annotations(const Model& m) {
  const auto length = [](Duration dur) { return dur.is_known() ? dur.extent() : no_time; };
  std::string out;
  for (const TimelineFrame& frame : m.frame_timeline) {
    out += fmt::format("# zonetrace frame: {} {} {} {} {} {} {} {} {} {:d} {:d}", frame.ts, length(frame.dur),
                       frame.expected_ts, length(frame.expected_dur),
                       id_or_dash(pid_or(m, frame.upid, no_id)), frame.token, frame.display_token,
                       frame.present_type, frame.jank_type, frame.on_time_finish, frame.gpu_composition);
    if (frame.layer != none) append_within_line(out += " =", m.strings[frame.layer]);
    out += '\n';
  }
  return out;
}

void append_task_annotation(std::string& out, std::int32_t pid, std::int32_t tid, std::string_view name) {
  out += fmt::format("# zonetrace task: {} {}", id_or_dash(pid), id_or_dash(tid));
  if (!name.empty()) append_within_line(out += ' ', name);
  out += '\n';
}

std::string task_annotations(const Model& m) {
  return task_annotations(
      m, endless, [&](Upid upid) { return text_or_empty(m, m.processes[upid].name); },
      [&](Utid utid) { return text_or_empty(m, m.threads[utid].name); });
}

std::string task_annotations(const Model& model, Timestamp before, const NameOfTask& process_name,
                             const NameOfTask& thread_name) {
  FlatMap<std::int32_t> last_process;
  FlatMap<std::int32_t> last_thread;
  for (Upid upid = 0; upid < model.processes.size(); ++upid) {
    if (model.processes[upid].first_ts < before) last_process.put(model.processes[upid].pid, upid);
  }
  for (Utid utid = 0; utid < model.threads.size(); ++utid) {
    if (model.threads[utid].first_ts < before) last_thread.put(model.threads[utid].tid, utid);
  }
  // An annotation loses the blanks at a name's ends, which the kernel's own events keep.
  const auto is_trimmed = [&](StringId name) {
    return name != none && trim(model.strings[name]) == model.strings[name];
  };
  std::string out;
  for (Upid upid = 0; upid < model.processes.size(); ++upid) {
    const Process& process = model.processes[upid];
    const bool is_its_threads =
        process.main_thread != none && model.threads[process.main_thread].name == process.name;
    if (last_process.find(process.pid) == upid && process.name != none &&
        (is_trimmed(process.name) || !is_its_threads))
      append_task_annotation(out, process.pid, no_id, process_name(upid));
  }
  for (Utid utid = 0; utid < model.threads.size(); ++utid) {
    const Thread& thread = model.threads[utid];
    if (last_thread.find(thread.tid) == utid && thread.tid > 0)
      append_task_annotation(out, pid_or(model, thread.upid, no_id), thread.tid,
                             is_trimmed(thread.name) ? thread_name(utid) : "");
  }
  return out;
}

}  // namespace zonetrace::trace::exporting
