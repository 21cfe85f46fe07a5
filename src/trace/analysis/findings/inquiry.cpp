#include "trace/analysis/findings/inquiry.hpp"

#include <fmt/core.h>

#include "trace/analysis/android/foreground.hpp"

namespace zonetrace::trace {

Inquiry::Inquiry(Explainer& of, const Filter& filter, Coverage coverage)
    : explainer(of),
      model(of.model()),
      selector(model, filter),
      roles(model),
      display(of),
      diagnostician(of),
      starts(find_startups_in_full(model)),
      inputs(find_input_events(display)),
      foreground(find_foreground(display, roles, starts, inputs)),
      incidents(find_incidents(model)),
      slow_frames(find_slow_frames(display, roles, selector)),
      coverage_(coverage),
      in_focus_(as_flags(foreground, model.processes.size())),
      frames_drawn_(model.processes.size()),
      is_victim_(model.threads.size()),
      explained_(model.threads.size()),
      stall_finder_(of) {
  choose_victims();
  for (const Frame& frame : display.frames()) {
    if (frame.upid != none && frame.drew != false && frame_passes(selector, frame))
      ++frames_drawn_[frame.upid];
  }
}

bool Inquiry::would_be_missed(Upid upid, std::int64_t lost_frames) const {
  return lost_frames >= (is_in_focus(upid) ? 1 : std::max<std::int64_t>(3, frames_drawn_[upid] / 20));
}

void Inquiry::choose_victims() {
  const Filter& filter = selector.filter();
  const bool asks_for_tasks = !filter.processes.empty() || !filter.threads.empty();
  for (Upid upid = 0; asks_for_tasks && upid < model.processes.size(); ++upid)
    in_focus_[upid] = selector.process_passes(upid);
  std::vector<bool> has_zones(model.processes.size());
  for (Utid utid = 0; utid < model.threads.size(); ++utid) {
    if (roles.has_zones(utid) && model.process_of(utid) != none) has_zones[model.process_of(utid)] = true;
  }
  const auto is_watched = [&](Utid utid) {
    const Upid upid = model.process_of(utid);
    if (!filter.threads.empty() || (asks_for_tasks && upid == none)) return true;
    // A command has no frames to tell its important threads by.
    if (roles.is_android() && model.fact("scope") != "command")
      return is_in_focus(upid) && roles.is_main_or_render_thread(utid);
    return is_in_focus(upid) || roles.has_zones(utid) || (upid != none && has_zones[upid]);
  };
  for (Utid utid = 0; utid < model.threads.size(); ++utid) {
    is_victim_[utid] = is_unabridged()
                           ? is_measured(model.threads[utid])
                           : roles.can_be_victim(utid) && selector.thread_passes(utid) && is_watched(utid);
    if (is_victim_[utid]) victims_.push_back(utid);
  }
}

// On Android the frames show what the user felt, so what cost none must be able to, or else add up.
bool Inquiry::matters(const Occurrences& delays, std::int64_t least_single) const {
  if (is_unabridged()) return delays.count > 0;
  if (!roles.is_android()) return delays.cost >= least_cost;
  return delays.worst_cost >= least_single ||
         delays.cost >= std::max(period_at_60_hertz, range().length() / 50);
}

void Inquiry::explain(Utid utid, Interval span) {
  if (utid != none && !is_unabridged()) explained_[utid].add(span);
}

void Inquiry::explain(const Frame& frame) {
  for (const Subject& part : display.work_of(frame).parts)
    explain(part.utid, {std::min(part.span.from, frame.span.from), frame.span.to});
}

const Stalls& Inquiry::stalls_of(Utid utid) {
  const auto [entry, is_new] = stalls_.try_emplace(utid);
  if (is_new) entry->second = stall_finder_.stalls_of(utid, range());
  return entry->second;
}

std::optional<int> Inquiry::priority_at(Utid utid, Timestamp ts) {
  if (!sched_) sched_.emplace(model.sched.utid, model.threads.size());
  const Rows rows = (*sched_)[utid];
  if (rows.empty()) return std::nullopt;
  const RowId row = rows[std::max<std::size_t>(started_by(rows, model.sched.ts, ts), 1) - 1];
  const auto [from, to] = std::minmax({model.sched.ts[row], ts});
  if (model.gap_index.first_in({from, to})) return std::nullopt;
  return model.sched.priority[row];
}

std::string Inquiry::describe_process(Upid upid) const {
  const Value name = display.process_name(upid);
  if (model.processes[upid].name != none || name.is_null()) return trace::describe_process(model, upid);
  return fmt::format("{} ({})", name.text(), model.processes[upid].pid);
}

std::string Inquiry::evidence_about(Upid upid, const Verdict& verdict) const {
  if (upid == none || model.processes[upid].main_thread == none) return verdict.evidence;
  const std::string main_thread = describe_thread(model, model.processes[upid].main_thread);
  if (!verdict.evidence.starts_with(main_thread)) return verdict.evidence;
  return "its main thread" + verdict.evidence.substr(main_thread.size());
}

std::optional<Verdict> Inquiry::verdict_on(Utid utid, Interval span, Diagnosis diagnosis) {
  for (Verdict& verdict : diagnostician.verdicts({{{none, utid, span}}})) {
    if (verdict.diagnosis == diagnosis) return std::move(verdict);
  }
  return std::nullopt;
}

Finding Inquiry::thread_finding(Utid utid, const Occurrences& delays, Diagnosis diagnosis,
                                std::string detail) const {
  return {.cost = delays.cost,
          .detail = std::move(detail),
          .command = fmt::format("zonetrace why FILE --thread {} {}", model.threads[utid].tid,
                                 range_flags(delays.worst)),
          .worst = {delays.worst, utid},
          .diagnosis = diagnosis};
}

}  // namespace zonetrace::trace
