#include "trace/export/merge/merge.hpp"

#include <fmt/format.h>

#include <deque>
#include <map>
#include <numeric>
#include <set>

#include "runtime/text/quantities.hpp"
#include "trace/export/annotations.hpp"
#include "trace/export/cut/replay.hpp"
#include "trace/export/merge/joined_log.hpp"
#include "trace/import/gaps/gaps.hpp"
#include "trace/model/clock_offsets.hpp"
#include "trace/model/names.hpp"
#include "trace/tables/tables.hpp"

namespace zonetrace::trace::exporting {
namespace {

Choice everything_in(const Model& m) {
  Choice choice{.range = {0, endless},
                .slices = std::vector(m.slices.ts.size(), true),
                .counters = std::vector(m.counters.ts.size(), true),
                .samples = std::vector(m.samples.ts.size(), true),
                .surfaces = std::vector(m.frame_timeline.size(), true),
                .refresh = m.stated_refresh};
  for (const TableSchema& table : model_tables()) {
    if (!table.holds_records()) continue;
    std::vector<RowId>& rows = choice.records.emplace_back(&table, table.row_count(m)).second;
    std::iota(rows.begin(), rows.end(), 0);
  }
  return choice;
}

/// A log is all records, and its lines neither lengthen a trace nor need its time.
bool has_timeline(const Model& m) {
  return !m.events.ts.empty() || !m.slices.ts.empty() || !m.samples.ts.empty() || !m.counters.ts.empty();
}

bool is_only_a_log(const Model& m) { return m.log.size() != 0 && !has_timeline(m); }

/// A runtime's own numbers for its threads would be strangers' to the kernel, so they are matched by name.
std::vector<std::int32_t> kernel_ids_for(const Model& other, const Model& base) {
  // Linux has no id from here on (PID_MAX_LIMIT).
  constexpr std::int32_t first_unused = 1 << 22;
  std::multimap<std::pair<std::int32_t, std::string_view>, std::int32_t> by_name;
  for (const Thread& thread : base.threads) {
    if (thread.name != none)
      by_name.emplace(std::pair(pid_or(base, thread.upid, 0), base.strings[thread.name]), thread.tid);
  }
  std::vector<std::int32_t> tids;
  for (const Thread& thread : other.threads) {
    const std::int32_t pid = pid_or(other, thread.upid, 0);
    const auto key = std::pair(pid, text_or_empty(other, thread.name).substr(0, kernel_name_size));
    tids.push_back(thread.tid == pid         ? pid
                   : by_name.count(key) == 1 ? by_name.find(key)->second
                                             : first_unused + thread.tid % first_unused);
  }
  return tids;
}

class Merger {
 public:
  explicit Merger(const Model& base) : base_(base), span_{base.first_ts(), base.last_ts()} {
    for (const SliceTrack& track : base.slice_tracks) {
      if (track.kind == SliceKind::thread) tids_with_slices_.insert(base.threads[track.utid].tid);
    }
    for (RowId row = 0; row < base.log.size(); ++row) lines_.add(base, row, 0);
  }

  void add(const MergeSource& source, std::int64_t shift) {
    const Model& m = source.model;
    if (has_timeline(m))
      span_ = {std::min(span_.from, m.first_ts() + shift), std::max(span_.to, m.last_ts() + shift)};
    if (span_.from < 0 || m.last_ts() + shift < 0)
      throw Failure(source.name + " would be moved to before the time 0", ErrorKind::bad_argument);
    const std::vector<bool> other_holders =
        is_only_a_log(m) ? other_holders_of_pids(m, shift, base_) : std::vector<bool>(m.processes.size());
    joined_.push_back({m, choices_.emplace_back(rows_of(m, shift, other_holders)), place(source, shift)});
    annotate(source, joined_.back().placement, other_holders);
  }

  std::unique_ptr<Model> finish(const std::string& fact) {
    Selector unfiltered(base_, {});
    const Disguise no_disguise(unfiltered, true);
    const Choice all = everything_in(base_);
    Replay replay(base_, all, no_disguise, joined_);
    replay.add_annotations(annotations_ + recording_annotations(base_) + loss_annotations(base_) +
                           task_annotations(base_) + end_annotation(base_) + annotations_on_kernel_absence());
    KernelEvents events(base_);
    for_each_event_and_gap(
        base_, [&](RowId row) { replay.add(events.read(row)); },
        [&](const LossMark& gap) { replay.add(gap); });
    std::unique_ptr<Model> model = std::move(replay).finish();
    copy_packages(base_, *model);
    for (const Replay::Joined& other : joined_) copy_packages(other.model, *model);
    // The writers give a log's lines their dates by this.
    if (const ClockOffsets clocks = clock_offsets(base_);
        clocks.contains("realtime") && base_.fact("clock") != "realtime")
      model->add_fact("realtime_offset", std::to_string(clocks.at("realtime").ahead));
    const std::string earlier(base_.fact("merged"));
    std::erase_if(model->metadata, [](const auto& one) { return one.first == "merged"; });
    model->add_fact("merged", earlier.empty() ? fact : earlier + "; " + fact);
    for (const Diagnostic& diagnostic : diagnostics_) add_up(diagnostic, *model);
    settle_gaps(*model);
    return model;
  }

 private:
  Choice rows_of(const Model& m, std::int64_t shift, const std::vector<bool>& other_holders) {
    Choice choice = everything_in(m);
    choice.range.from = std::max<std::int64_t>(-shift, 0);
    lines_.end_source();
    std::int64_t too_early = 0, of_other_holders = 0;
    for (auto& records : choice.records) {
      const TableSchema& table = *records.first;
      std::erase_if(records.second, [&](RowId row) {
        const bool is_too_early = table.find(Role::start)->number(m, row) + shift < 0;
        too_early += is_too_early ? 1 : 0;
        if (is_too_early || table.name() != "log") return is_too_early;
        const Upid upid = m.process_of(m.log.origin_of(row).utid);
        if (upid == none || !other_holders[upid]) return !lines_.add(m, row, shift);
        ++of_other_holders;
        return true;
      });
    }
    diagnostics_.push_back(
        {"rows_before_boot", too_early, Harm::harmless,
         text::format_count(too_early, "row") + " from before the trace's clock began, left out"});
    diagnostics_.push_back({"lines_of_reused_pids", of_other_holders, Harm::harmless,
                            text::format_count(of_other_holders, "line") +
                                " whose writer's pid is another process's in the trace, left out"});
    return choice;
  }

  Placement place(const MergeSource& source, std::int64_t shift) {
    const Model& m = source.model;
    Placement placement{.shift = shift,
                        .set_apart = std::vector<bool>(m.threads.size()),
                        .track_name = source.name,
                        .first_track_key = std::uint64_t{joined_.size() + 1} << 32,
                        .closes_slices = true};
    for (const Thread& thread : m.threads) placement.tids.push_back(thread.tid);
    if (m.fact("thread_ids") == "runtime") placement.tids = kernel_ids_for(m, base_);
    if (is_only_a_log(m)) placement.tids = unambiguous_tids(m, shift, base_);
    std::int64_t apart = 0;
    for (const SliceTrack& track : m.slice_tracks) {
      if (track.kind != SliceKind::thread || tids_with_slices_.insert(placement.tids[track.utid]).second)
        continue;
      placement.set_apart[track.utid] = true;
      ++apart;
    }
    diagnostics_.push_back({"slices_set_apart", apart, Harm::harmless,
                            fmt::format("on {}, the slices of {} are async ones, on tracks of that name, "
                                        "since another file has slices there too",
                                        text::format_count(apart, "thread"), source.name)});
    return placement;
  }

  void annotate(const MergeSource& source, const Placement& placement,
                const std::vector<bool>& other_holders) {
    const Model& m = source.model;
    const auto is_left_out = [&](Upid upid) {
      if (upid == none) return false;
      const Timestamp last_ts = m.processes[upid].last_ts;
      return other_holders[upid] || (last_ts != no_time && last_ts + placement.shift < 0);
    };
    for (Upid upid = 0; upid < m.processes.size(); ++upid) {
      const Process& process = m.processes[upid];
      if (process.name == none || is_left_out(upid)) continue;
      append_task_annotation(annotations_, process.pid, no_id, m.strings[process.name]);
    }
    for (Utid utid = 0; utid < m.threads.size(); ++utid) {
      if (placement.tids[utid] <= 0 || m.threads[utid].name == none || is_left_out(m.threads[utid].upid))
        continue;
      append_task_annotation(annotations_, pid_or(m, m.threads[utid].upid, no_id), placement.tids[utid],
                             m.strings[m.threads[utid].name]);
    }
    for (RowId slice = 0; slice < m.slices.ts.size(); ++slice) {
      if (!m.slices.dur[slice].is_lost()) continue;
      std::string line = unknown_length_annotation(m, slice, 0, placement.shift);
      const SliceTrack& track = m.slice_track(slice);
      if (track.kind == SliceKind::thread && placement.is_set_apart(track.utid))
        line.replace(line.rfind(' ') + 1, name_of(track.kind).size(), name_of(SliceKind::async));
      annotations_ += line;
    }
    for (Diagnostic diagnostic : m.diagnostics) {
      diagnostic.detail.insert(0, source.name + ": ");
      if (is_carried(diagnostic)) diagnostics_.push_back(std::move(diagnostic));
    }
  }

  /// Where only the other files go on, nothing is known of the scheduler.
  std::string annotations_on_kernel_absence() const {
    std::string lines;
    if (base_.events.ts.empty()) return lines;
    if (span_.from < base_.first_ts())
      lines += gap_annotation({span_.from, base_.first_ts(), none, GapReason::late_start});
    if (span_.to > base_.last_ts())
      lines += gap_annotation({base_.last_ts(), span_.to, none, GapReason::early_stop});
    return lines;
  }

  static void copy_packages(const Model& from, Model& to) {
    if (!to.packages.empty()) return;
    for (Package package : from.packages) {
      if (package.name != none) package.name = to.strings.intern(from.strings[package.name]);
      to.packages.push_back(package);
    }
  }

  static void add_up(const Diagnostic& diagnostic, Model& model) {
    const auto same = std::ranges::find(model.diagnostics, diagnostic.name, &Diagnostic::name);
    if (same == model.diagnostics.end() || diagnostic.count == 0) return model.add_diagnostic(diagnostic);
    same->count += std::min(diagnostic.count, INT64_MAX - same->count);
    same->detail += "; " + diagnostic.detail;
  }

  const Model& base_;
  Interval span_;
  std::set<std::int32_t> tids_with_slices_;
  KnownLines lines_;
  std::deque<Choice> choices_;
  std::vector<Replay::Joined> joined_;
  std::string annotations_;
  std::vector<Diagnostic> diagnostics_;
};

}  // namespace

std::size_t base_of(std::span<const MergeSource> sources) {
  const auto rank = [](const MergeSource& source) {
    return std::pair(!source.model.events.ts.empty(), has_timeline(source.model));
  };
  return static_cast<std::size_t>(std::ranges::max_element(sources, {}, rank) - sources.begin());
}

std::unique_ptr<Model> merge_models(std::span<const MergeSource> sources) {
  constexpr std::int64_t largest_time = (std::int64_t{1} << 61) - 1;
  const std::size_t base = base_of(sources);
  const std::string& base_name = sources[base].name;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const auto& [model, name, offset] = sources[i];
    if (i == base && offset)
      throw Failure(name + " gives the clock that the others join, so it takes no offset",
                    ErrorKind::bad_argument);
    if (i != base && !model.events.ts.empty())
      throw Failure(
          fmt::format("{} and {} both hold the kernel's events, and only one file may", base_name, name));
    if (model.last_ts() > largest_time || offset.value_or(0) < -largest_time || offset > largest_time)
      throw Failure(name + " has times or an offset of over 73 years, which is the limit");
  }
  const std::vector<Alignment> alignments = align(sources, base);
  Merger merger(sources[base].model);
  std::vector<std::string> told;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (i == base) continue;
    if (!alignments[i].shift) {
      throw Failure(
          fmt::format("nothing ties {0} to {1}: {2}. --offset {0}=TIME says what to add to its times; it "
                      "begins at {3}, and {1} at {4}",
                      sources[i].name, base_name, alignments[i].words,
                      text::format_timestamp(sources[i].model.first_ts()),
                      text::format_timestamp(sources[base].model.first_ts())));
    }
    merger.add(sources[i], *alignments[i].shift);
    told.push_back(sources[i].name + ' ' + alignments[i].words);
  }
  return merger.finish(fmt::format("{}", fmt::join(told, "; ")));
}

}  // namespace zonetrace::trace::exporting
