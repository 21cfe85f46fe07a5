#include "trace/analysis/findings/headline.hpp"

#include <fmt/format.h>

#include "trace/analysis/results.hpp"

namespace zonetrace::trace {
namespace {

struct HeadlineRow {
  std::string_view topic;
  std::string detail;
  Upid upid = none;
  std::optional<std::int64_t> count;
  std::optional<std::int64_t> dropped;
  std::optional<double> fps;
  std::optional<std::int64_t> dur;
};
using HeadlineRows = std::vector<HeadlineRow>;

/// The first in the foreground that the filter leaves, or `none`.
Upid chief_process(const Inquiry& inquiry) {
  const auto found = std::ranges::find_if(inquiry.foreground,
                                          [&](Upid upid) { return inquiry.selector.process_passes(upid); });
  return found == inquiry.foreground.end() ? none : *found;
}

/// The sentences that follow that on the foreground app call it "It".
std::string subject_for(const Inquiry& inquiry, const HeadlineRows& rows, Upid upid) {
  return !rows.empty() && rows.back().upid == upid ? "It" : inquiry.describe_process(upid);
}

void add_app(const Inquiry& inquiry, HeadlineRows& rows) {
  const Upid upid = chief_process(inquiry);
  if (upid == none || inquiry.range().length() == 0) return;
  if (inquiry.model.fact("scope") == "command") {
    rows.push_back(
        {"app",
         inquiry.describe_process(upid) +
             (inquiry.foreground.size() == 1 ? " was recorded."
                                             : fmt::format(" leads the {} processes of the recorded command.",
                                                           inquiry.foreground.size())),
         upid});
  } else if (inquiry.roles.is_android()) {
    rows.push_back({"app", inquiry.describe_process(upid) + " was in the foreground.", upid});
  }
}

void add_slowest_start(Inquiry& inquiry, HeadlineRows& rows) {
  const Startup* slowest = nullptr;
  std::int64_t count = 0;
  for (const Startup& start : inquiry.starts) {
    if (!start.ended || start.damaged || !startup_passes(inquiry.selector, start)) continue;
    ++count;
    if (slowest == nullptr || start.span.length() > slowest->span.length()) slowest = &start;
  }
  if (slowest == nullptr) return;
  std::string detail = fmt::format(
      "{} started in {}",
      slowest->upid == none ? std::string(slowest->package) : subject_for(inquiry, rows, slowest->upid),
      text::format_duration(slowest->span.length()));
  if (slowest->full_dur) detail += ", and was fully drawn after " + text::format_duration(*slowest->full_dur);
  detail += count == 1 ? "." : fmt::format("; that is the slowest of {} starts.", text::format_count(count));
  rows.push_back({.topic = "start",
                  .detail = detail,
                  .upid = slowest->upid,
                  .count = count,
                  .dur = slowest->span.length()});
}

struct FramesSeen {
  std::int64_t drawn = 0;
  /// Those of which the trace tells whether they were dropped.
  std::int64_t followed = 0;
  std::int64_t dropped = 0;
  std::int64_t hidden = 0;
  std::int64_t uncertain = 0;
  bool are_zones = false;
  const Surface* surface = nullptr;
};

/// Nothing if it keeps up with the screen.
std::string what_sets_the_rate(Inquiry& inquiry, const Surface& surface) {
  if (!surface.draws_itself || surface.frames.empty()) return "";
  const std::int64_t refresh =
      inquiry.display.refresh_period(inquiry.display.frames()[surface.frames.front()].span.from);
  if (surface.steady_interval < refresh + refresh / 10) return "";
  const Bound bound = inquiry.display.bound_of(surface);
  if (bound.label == "pacing") return "; it keeps to that rate by itself";
  if (bound.label == "gpu") return "; the GPU limits that rate";
  if (bound.label == "heat") return "; a capped clock limits that rate";
  return bound.utid == none ? "" : "; " + describe_thread(inquiry.model, bound.utid) + " limits that rate";
}

std::string frames_in_words(Inquiry& inquiry, const FramesSeen& seen, std::optional<double> fps) {
  std::string words = (seen.are_zones ? "ran " : "drew ") + text::format_count(seen.drawn, "frame");
  if (fps) words += fmt::format(" at {:.1f} fps", *fps);
  if (seen.followed > 0 && (seen.dropped > 0 || seen.uncertain == 0))
    words += " and dropped " + (seen.dropped == 0 ? "none" : text::format_count(seen.dropped));
  const auto were = [](std::int64_t count) {
    return text::format_count(count) + (count == 1 ? " was" : " were");
  };
  if (seen.uncertain > 0 && seen.dropped > 0) {
    words += fmt::format("; {} slow where the trace does not show the screen", were(seen.uncertain));
  } else if (seen.uncertain > 0) {
    words += fmt::format("; {} over budget{}", were(seen.uncertain),
                         seen.are_zones ? "" : ", and the trace does not show what that cost on screen");
  } else if (seen.hidden > 0) {
    words += fmt::format("; {}{} {} slow without a drop", text::format_count(seen.hidden),
                         seen.dropped > 0 ? " more" : "", seen.hidden == 1 ? "was" : "were");
  } else if (seen.followed == 0) {
    words += ", none over budget";
  }
  if (seen.surface != nullptr && fps) words += what_sets_the_rate(inquiry, *seen.surface);
  return words + ".";
}

void add_frames(Inquiry& inquiry, HeadlineRows& rows) {
  constexpr std::size_t most_processes = 3;

  constexpr std::size_t fewest_for_a_rate = 10;
  std::map<Upid, FramesSeen> processes;
  for (const Frame& frame : inquiry.display.frames()) {
    if (frame.upid == none || frame.drew == false || !frame_passes(inquiry.selector, frame)) continue;
    FramesSeen& seen = processes[frame.upid];
    ++seen.drawn;
    seen.are_zones = frame.kind == Frame::Kind::zone;
    if (frame.dropped) ++seen.followed;
    profiles::add_to(seen.dropped, frame.dropped.value_or(0));
    if (frame.missed == true && !frame.has_drops()) ++(frame.dropped ? seen.hidden : seen.uncertain);
    if (frame.surface == none) continue;
    const Surface& surface = inquiry.display.surfaces()[frame.surface];
    if (seen.surface == nullptr || surface.buffers > seen.surface->buffers) seen.surface = &surface;
  }
  const Upid chief = chief_process(inquiry);
  std::vector<std::pair<Upid, FramesSeen>> shown(processes.begin(), processes.end());
  std::erase_if(shown, [&](const auto& one) {
    return inquiry.roles.party_of_process(one.first) != Party::program ||
           (!inquiry.is_in_focus(one.first) &&
            !inquiry.would_be_missed(one.first, one.second.dropped + one.second.uncertain));
  });
  std::ranges::stable_sort(shown, std::greater(), [&](const auto& one) {
    return std::tuple(one.first == chief, one.second.dropped + one.second.uncertain, one.second.drawn);
  });
  shown.resize(std::min(shown.size(), most_processes));
  // A surface's rate is that of the whole trace.
  const bool has_range = inquiry.selector.filter().from || inquiry.selector.filter().to;
  for (const auto& [upid, seen] : shown) {
    const bool has_rate =
        !has_range && seen.surface != nullptr && seen.surface->intervals.size() >= fewest_for_a_rate;
    const std::optional<double> fps = has_rate ? seen.surface->fps : std::nullopt;
    rows.push_back({"frames", subject_for(inquiry, rows, upid) + " " + frames_in_words(inquiry, seen, fps),
                    upid, seen.drawn, seen.followed > 0 ? std::optional(seen.dropped) : std::nullopt, fps});
  }
}

void add_input(const Inquiry& inquiry, HeadlineRows& rows) {
  std::vector<std::int64_t> latencies;
  for (const InputEvent& event : inquiry.inputs) {
    if (const auto dur = event.dur(); dur && input_passes(inquiry.selector, event)) latencies.push_back(*dur);
  }
  if (latencies.empty()) return;
  std::ranges::sort(latencies);
  const std::int64_t median = at_percentile(latencies, 50);
  const std::string spread = latencies.size() == 1 ? ""
                                                   : fmt::format(" (the median of {} events; {} at worst)",
                                                                 text::format_count(std::ssize(latencies)),
                                                                 text::format_duration(latencies.back()));
  rows.push_back({.topic = "input",
                  .detail = fmt::format("Input took {} to reach the compositor{}.",
                                        text::format_duration(median), spread),
                  .count = std::ssize(latencies),
                  .dur = median});
}

bool passes_nothing(const Inquiry& inquiry) {
  if (inquiry.selector.passes_everything()) return false;
  if (inquiry.range().length() == 0) return true;
  for (Utid utid = 0; utid < inquiry.model.threads.size(); ++utid) {
    if (inquiry.selector.thread_passes(utid)) return false;
  }
  return true;
}

std::string verdict_in_words(const Inquiry& inquiry, const Findings& findings) {
  if (findings.empty() && passes_nothing(inquiry)) return "Nothing in the trace passes the filter.";
  const auto felt =
      std::ranges::count_if(findings, [](const Finding& one) { return one.impact <= Impact::felt; });
  const std::int64_t others = std::ssize(findings) - felt;
  const bool shows_user = !inquiry.display.frames().empty() || !inquiry.starts.empty();
  if (felt > 0) {
    const std::string found = "Found " + text::format_count(std::ssize(findings), "problem");
    if (others == 0) return found + " that the user could feel.";
    return fmt::format("{}; the user could feel the first{}.", found,
                       felt == 1 ? "" : fmt::format(" {}", felt));
  }
  if (others > 0)
    return fmt::format("{}{} worth a look.", shows_user ? "No sign that the user felt anything, but " : "",
                       text::format_count(others, "thing") + (others == 1 ? " is" : " are"));
  const Model& m = inquiry.model;

  if (shows_user) {
    if (m.sched.ts.empty())
      return "Nothing is wrong in the frames and starts. Without scheduler events, no more can be told.";
    return m.gaps.empty() &&
                   std::ranges::count(m.diagnostics, Harm::answers_may_be_wrong, &Diagnostic::harm) == 0
               ? "Nothing is wrong."
               : "Nothing is wrong in the part that was recorded.";
  }
  if (m.sched.ts.empty() && m.log.size() != 0)
    return "The log tells of no crash or ANR, and of no kill of an app in use. What was slow takes a trace "
           "to explain.";
  if (m.sched.ts.empty())
    return "The trace cannot tell whether anything is wrong: it has neither frames nor scheduler events.";
  if (inquiry.roles.is_android() && m.fact("scope") != "command") {
    return "Nothing is wrong with the CPUs or memory, but the trace cannot tell what the user saw. For that, "
           "record the "
           "categories gfx, view, input and am.";
  }
  if (!inquiry.victims().empty()) return "Nothing is wrong: no thread was held up for long.";
  return "Nothing is wrong with the CPUs or memory. The trace has no zones to tell which program matters; "
         "name one with "
         "--process.";
}

}  // namespace

Table headline_table(Inquiry& inquiry, const Findings& findings) {
  HeadlineRows rows;
  add_app(inquiry, rows);
  add_slowest_start(inquiry, rows);
  add_frames(inquiry, rows);
  add_input(inquiry, rows);
  rows.push_back(
      {.topic = "verdict", .detail = verdict_in_words(inquiry, findings), .count = std::ssize(findings)});

  TableBuilder table({{"topic", {}, ColumnType::text},
                      {"detail", {}, ColumnType::text},
                      {"pid", {}, ColumnType::integer},
                      {"process_name", {}, ColumnType::text},
                      {"count", {}, ColumnType::integer},
                      {"dropped", {}, ColumnType::integer},
                      {"fps", {}, ColumnType::real},
                      {"dur", Unit::duration, ColumnType::integer}});
  for (const HeadlineRow& row : rows) {
    table.add_row({row.topic, as_sentence(row.detail), pid_of(inquiry.model, row.upid),
                   row.upid == none ? Value() : inquiry.display.process_name(row.upid), row.count,
                   row.dropped, row.fps, row.dur});
  }
  return std::move(table).finish();
}

}  // namespace zonetrace::trace
