#include "trace/report/frames_page.hpp"

#include <fmt/format.h>

#include <set>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/android/foreground.hpp"
#include "trace/analysis/android/input/input_events.hpp"
#include "trace/analysis/results.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/trace_access.hpp"
#include "trace/report/frame_groups.hpp"
#include "trace/report/input_in_words.hpp"
#include "trace/report/text_page.hpp"

namespace zonetrace::report {
namespace {

using text::format_count;
using text::format_duration;
using trace::Frame;
using trace::InputEvent;

class FramesPageWriter {
 public:
  FramesPageWriter(trace::Display& display, const trace::Selector& selector, const FramesPageOptions& options)
      : display_(display),
        selector_(selector),
        options_(options),
        page_(options.write),
        input_(find_input_events(display)) {
    const trace::Model& m = display.model();
    groups_ =
        group_frames(display, selector, find_foreground(display, trace::Roles(m), find_startups(m), input_));
    std::erase_if(input_, [&](const InputEvent& event) { return !input_passes(selector, event); });
  }

  Result<std::string> text() && {
    if (groups_.surfaces.empty() && groups_.idle.empty() && groups_.partial == 0) return std::string();
    if (options_.limit) return text_with(*options_.limit, options_.write);
    // What the user never saw is given in full only if there is nothing else, and it is the chief process's.
    const bool leads = !groups_.causes.empty() && process_suffix(groups_.causes.front()).empty();
    std::size_t in_full = std::clamp<std::size_t>(felt_causes(), leads ? 1 : 0, 3);
    constexpr std::ptrdiff_t screen_lines = 32;
    WriteOptions screen = options_.write;
    if (screen.width == 0) screen.width = 100;
    for (; in_full > 1; --in_full) {
      const Result<std::string> tried = text_with(in_full, screen);
      if (!tried || std::ranges::count(*tried, '\n') <= screen_lines) break;
    }
    return text_with(in_full, options_.write);
  }

 private:
  static constexpr std::size_t margin = 9;

  Result<std::string> text_with(std::size_t causes_in_full, const WriteOptions& write) {
    page_ = TextPage(write);
    advised_.clear();
    has_lines_ = false;
    page_.paragraph(headline());
    if (!groups_.surfaces.empty()) add_surfaces();
    add_causes(std::min(causes_in_full, groups_.causes.size()));
    add_other_lines();
    return page_.text();
  }

  std::size_t felt_causes() const {
    return static_cast<std::size_t>(
        std::ranges::count_if(groups_.causes, std::not_fn(&CauseGroup::was_unseen)));
  }

  std::string name_of_process(trace::Upid upid) const {
    const Value name = display_.process_name(upid);
    if (!name.is_null()) return name.text();
    return upid == trace::none ? "an unknown process"
                               : fmt::format("process {}", display_.model().processes[upid].pid);
  }

  /// "com.example.app: 17 slow, 10 dropped, one cause."
  std::string headline() const {
    if (groups_.surfaces.empty()) {
      return groups_.partial == 0
                 ? "Nothing was drawn."
                 : fmt::format("The trace holds only a part of its {}, so it cannot tell if any was slow.",
                               format_count(groups_.partial, "frame"));
    }
    const trace::Upid upid = groups_.surfaces.front().upid;
    FrameCounts own;
    FrameCounts others;
    for (const SurfaceFrames& each : groups_.surfaces) {
      (each.upid == upid ? own : others) += each.counts;
    }
    std::string words = fmt::format("{}: {}, ", name_of_process(upid), format_count(own.frames, "frame"));
    const bool can_tell = own.unsure < own.frames;
    words += (own.slow == 0 ? "none" : format_count(own.slow)) + " slow";
    if (can_tell) words += fmt::format(", {} dropped", own.dropped == 0 ? "none" : format_count(own.dropped));
    const auto is_cause = [&](const CauseGroup& group) {
      return group.worst->upid == upid && (own.dropped > 0 ? group.was_seen() : !group.was_unseen());
    };
    const auto causes = std::ranges::count_if(groups_.causes, is_cause);
    const bool has_unknown = std::ranges::any_of(groups_.causes, [&](const CauseGroup& group) {
      return is_cause(group) && group.verdict.diagnosis == trace::Diagnosis::unknown;
    });
    if (causes > 0 && !has_unknown && std::max(own.slow, own.dropped) > 1)
      words += causes == 1 ? ", one cause" : fmt::format(", {} causes", causes);
    words += '.';
    if (!can_tell && !groups_.surfaces.front().are_zones)
      words += " The trace cannot tell if any was dropped.";
    if (can_tell && own.slow_unsure > 0)
      words += fmt::format(" The trace cannot tell if the user saw {} of the slow ones.",
                           format_count(own.slow_unsure));
    if (others.dropped > 0)
      words += fmt::format(" Other processes dropped {}.", format_count(others.dropped));
    return words;
  }

  void add_surfaces() {
    const std::size_t listed = std::min(groups_.surfaces.size(), options_.limit.value_or(5));
    TableBuilder table({{"pid"},
                        {"frames"},
                        {"fps"},
                        {"dropped"},
                        {"slow"},
                        {"p50_dur", Unit::duration},
                        {"max_dur", Unit::duration},
                        {"surface"}});
    for (std::size_t row = 0; row < listed; ++row) {
      const auto& [upid, surface, are_zones, fps, counts, durations] = groups_.surfaces[row];
      const bool is_named = surface != nullptr && !surface->layer.empty();
      table.add_row({pid_of(display_.model(), upid), counts.frames,
                     fps ? Value(fmt::format("{:5.1f}", *fps)) : Value("    -"),
                     counts.unsure < counts.frames ? Value(counts.dropped) : Value(), counts.slow,
                     durations.empty() ? Value() : trace::at_percentile(durations, 50),
                     durations.empty() ? Value() : durations.back(),
                     is_named ? short_layer(surface->layer) : name_of_process(upid)});
    }
    page_.blank_line();
    const Table shown = std::move(table).finish();
    const bool has_no_screen = std::ranges::all_of(groups_.surfaces, &SurfaceFrames::are_zones);
    page_.table(has_no_screen ? *shown.with_columns({"pid", "frames", "slow", "p50_dur", "max_dur"}) : shown);
    if (listed < groups_.surfaces.size())
      page_.line(fmt::format("... {} more; --limit shows them", groups_.surfaces.size() - listed));
  }

  /// An activity's layer is "PACKAGE/PACKAGE.CLASS#N", where Android itself would write "PACKAGE/.CLASS".
  static std::string short_layer(std::string layer) {
    const std::size_t slash = layer.find('/');
    if (slash == std::string::npos) return layer;
    const std::size_t space = layer.find_last_of(" [", slash);
    const std::size_t start = space == std::string::npos ? 0 : space + 1;
    if (layer.compare(slash + 1, slash - start + 1, layer.substr(start, slash - start) + '.') == 0)
      layer.erase(slash + 1, slash - start);
    return layer;
  }

  /// "17 slow, 10 dropped".
  static std::string counts_in_words(const FrameCounts& counts) {
    if (counts.dropped == 0) return format_count(counts.slow) + " slow";
    return (counts.slow == 0 ? "" : format_count(counts.slow) + " slow, ") + format_count(counts.dropped) +
           " dropped";
  }

  std::string process_suffix(const CauseGroup& group) const {
    return group.worst->upid == groups_.surfaces.front().upid ? ""
                                                              : " in " + name_of_process(group.worst->upid);
  }

  /// The process has been named by then.
  std::string evidence_of(const CauseGroup& group) const {
    const trace::Model& m = display_.model();
    const std::string& evidence = group.verdict.evidence;
    const trace::Utid main =
        group.worst->upid == trace::none ? trace::none : m.processes[group.worst->upid].main_thread;
    const std::string subject = main == trace::none ? "" : describe_thread(m, main);
    return !subject.empty() && evidence.starts_with(subject)
               ? "the main thread" + evidence.substr(subject.size())
               : evidence;
  }

  void add_cause(const CauseGroup& group) {
    const Frame& worst = *group.worst;
    std::string words = fmt::format("{}{}: {}", name_of(group.verdict.diagnosis), process_suffix(group),
                                    counts_in_words(group.counts));
    if (group.was_unseen()) words += ", which the user never saw";
    if (group.queued_behind > 0)
      words += fmt::format("; {} only queued behind another", format_count(group.queued_behind));
    page_.blank_line();
    page_.paragraph(words + '.', margin,
                    group.was_seen()     ? "Dropped"
                    : group.was_unseen() ? "Unseen"
                                         : "Slow");
    page_.paragraph(
        fmt::format("{} at {}{} took {}{} of {}{}{}.", group.counts.frames > 1 ? "The worst," : "The frame",
                    text::format_timestamp(worst.span.from), group.counts.frames > 1 ? "," : "",
                    worst.ended ? "" : "at least ", format_duration(worst.span.length()),
                    format_duration(worst.budget), group.verdict.evidence.empty() ? "" : ": ",
                    evidence_of(group)),
        margin);
    if (advised_.insert(group.verdict.diagnosis).second) page_.paragraph(advice_for(group.verdict), margin);
    const std::string path = shell_quoted(options_.path);
    const std::string flags = why_flags(group);
    page_.line(!flags.empty()
                   ? fmt::format("zonetrace why {} {}", path, flags)
                   : fmt::format("zonetrace frames {} --wide --from {} --to {}", path,
                                 text::format_timestamp(worst.span.from),
                                 text::format_timestamp(std::max(worst.span.to, worst.span.from + 1))),
               margin);
  }

  /// The slice that holds the time in question, or else that stretch of the thread.
  std::string why_flags(const CauseGroup& group) const {
    const trace::Model& m = display_.model();
    const Frame& frame = *group.worst;
    const trace::Verdict& verdict = group.verdict;
    trace::RowId longest = trace::none;
    for (const trace::RowId slice : frame.slices) {
      if (frame.kind == Frame::Kind::buffer) break;
      const trace::Interval span = reach_of_slice(m, slice);
      if (verdict.utid != trace::none &&
          (worker_of(m, slice) != verdict.utid || !span.overlaps(verdict.worst)))
        continue;
      if (longest == trace::none || span.length() > reach_of_slice(m, longest).length()) longest = slice;
    }
    if (longest != trace::none) return fmt::format("--slice {}", longest);
    const trace::Utid utid = verdict.utid != trace::none ? verdict.utid : frame.producer;
    if (tid_of(m, utid).is_null() || frame.span.length() == 0)
      return frame.slices.empty() ? "" : fmt::format("--slice {}", frame.slices.front());
    const trace::Interval span = verdict.utid != trace::none && verdict.worst.length() > 0
                                     ? stretch_that_shows(verdict, display_.work_of(frame)).span
                                     : frame.span;
    return fmt::format("--thread {} --from {} --to {}", m.threads[utid].tid,
                       text::format_timestamp(span.from), text::format_timestamp(span.to));
  }

  void add_causes(std::size_t in_full) {
    for (std::size_t row = 0; row < in_full; ++row) add_cause(groups_.causes[row]);
    const std::span<const CauseGroup> all(groups_.causes);
    const std::size_t first_unseen = std::max(in_full, felt_causes());
    add_lesser_causes("Also", "", all.subspan(in_full, first_unseen - in_full));
    add_lesser_causes("Unseen", ", which the user never saw", all.subspan(first_unseen));
  }

  void add_lesser_causes(std::string_view label, std::string_view remark,
                         std::span<const CauseGroup> causes) {
    if (causes.empty()) return;
    FrameCounts sum;
    std::vector<std::string> named;
    for (const CauseGroup& group : causes) {
      sum += group.counts;
      if (named.size() < 3)
        named.push_back(fmt::format("{}{}", name_of(group.verdict.diagnosis), process_suffix(group)));
    }
    add_line(label, fmt::format("{}{}: {}{}.", counts_in_words(sum), remark, fmt::join(named, ", "),
                                named.size() < causes.size()
                                    ? fmt::format(" and {} more", causes.size() - named.size())
                                    : ""));
  }

  void add_line(std::string_view label, std::string_view sentence) {
    if (!std::exchange(has_lines_, true)) page_.blank_line();
    page_.paragraph(sentence, margin, label);
  }

  void add_other_lines() {
    add_bounds();
    if (!input_.empty()) add_line("Input", input_in_words(input_));
    if (!groups_.idle.empty()) add_line("Idle", idle_in_words());
    // Nearly every trace ends within a frame.
    if (!groups_.surfaces.empty() && groups_.partial > groups_.surfaces.front().counts.frames / 10)
      add_line("Partial", fmt::format("The trace holds too little of {} to judge.",
                                      format_count(groups_.partial, "more frame")));
    for (const std::string& note : display_.notes(selector_)) add_line("Lacks", note);
  }

  void add_bounds() {
    std::size_t room = options_.limit.value_or(2);
    for (const SurfaceFrames& each : groups_.surfaces) {
      if (!each.fps || !each.surface->draws_itself || room == 0) continue;
      const trace::Bound bound = display_.bound_of(*each.surface, {selector_.from(), selector_.to()});
      if (bound.label.empty()) continue;
      --room;
      const std::string_view what = bound.label == "cpu"   ? "the CPU"
                                    : bound.label == "gpu" ? "the GPU"
                                                           : bound.label;
      add_line("Bound", fmt::format("{} at {:.1f} fps is bound by {}: {}.", name_of_process(each.upid),
                                    *each.fps, what, bound.detail));
    }
  }

  std::string idle_in_words() const {
    const auto drew_nothing = [](std::int64_t count) {
      return fmt::format("{} drew nothing and {} not counted", format_count(count, "callback"),
                         count == 1 ? "is" : "are");
    };
    if (groups_.idle.size() == 1)
      return fmt::format("In {}, {}.", name_of_process(groups_.idle[0].first),
                         drew_nothing(groups_.idle[0].second));
    std::int64_t callbacks = 0;
    std::vector<std::string> named;
    for (const auto& [upid, count] : groups_.idle) {
      callbacks += count;
      if (named.size() < 2)
        named.push_back(fmt::format("{} in {}", format_count(count), name_of_process(upid)));
    }
    return fmt::format("{}: {}{}.", drew_nothing(callbacks), fmt::join(named, ", "),
                       named.size() < groups_.idle.size() ? ", and others" : "");
  }

  trace::Display& display_;
  const trace::Selector& selector_;
  const FramesPageOptions& options_;
  TextPage page_;
  std::vector<InputEvent> input_;
  FrameGroups groups_;
  std::set<trace::Diagnosis> advised_;
  bool has_lines_ = false;
};

}  // namespace

Result<FramesPage> frames_page(const Trace& trace, const Filter& filter, const FramesPageOptions& options) {
  return trace::without_throwing<FramesPage>([&]() -> Result<FramesPage> {
    trace::Explainer explainer(*trace::model_of(trace));
    trace::Display display(explainer, {filter.names, options.budget});
    const trace::Selector selector(explainer.model(), filter);
    const Result<std::string> text = FramesPageWriter(display, selector, options).text();
    if (!text) return text.error();
    return FramesPage{*text, selector.notes(false)};
  });
}

}  // namespace zonetrace::report
