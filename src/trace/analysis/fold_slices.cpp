#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/fold_trace.hpp"
#include "trace/analysis/selections.hpp"
#include "trace/model/names.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

using profiles::CallTree;

/// A program that forgets its ends makes chains as long as the trace.
constexpr std::uint32_t deepest_slice = 512;

/// What the scheduler's events say of one thread.
struct ThreadHistory {
  struct Wait {
    Timestamp end;
    /// With all earlier waits of the thread.
    std::int64_t sum;
  };
  bool has_states = false;
  std::optional<Timestamp> death;
  /// For a CPU.
  std::vector<Wait> waits;

  std::int64_t waited_until(Timestamp ts) const {
    const auto next = std::ranges::upper_bound(waits, ts, {}, &Wait::end);
    const std::int64_t before = next == waits.begin() ? 0 : next[-1].sum;
    return next == waits.end() ? before : std::max(before, next->sum - (next->end - ts));
  }
};

std::vector<ThreadHistory> thread_histories(const Model& model) {
  std::vector<ThreadHistory> threads(model.threads.size());
  const StateColumns& states = model.states;
  for (std::size_t row = 0; row < states.ts.size(); ++row) {
    ThreadHistory& thread = threads[states.utid[row]];
    const State state = states.state[row];
    thread.has_states = true;
    if (!thread.death && (state == State::dead || state == State::zombie)) thread.death = states.ts[row];
    if (!waits_for_cpu(state) || !states.dur[row].is_known()) continue;
    const std::int64_t length = states.dur[row].extent();
    thread.waits.push_back(
        {states.ts[row] + length, length + (thread.waits.empty() ? 0 : thread.waits.back().sum)});
  }
  return threads;
}

/// For each slice; empty if none has a CPU time. A child that has none passes on that of its own children.
std::vector<std::int64_t> cpu_time_in_children(const Model& model) {
  const AppSliceColumns& details = model.app_slices;
  std::vector<std::int64_t> sums(details.cpu_dur.empty() ? 0 : model.slices.ts.size());
  for (auto slice = static_cast<RowId>(sums.size()); slice-- > 0;) {
    if (const RowId parent = model.slices.parent[slice]; parent != none)
      profiles::add_to(sums[parent], std::max(details.cpu_dur_of(details.find(slice)), sums[slice]));
  }
  return sums;
}

class SliceFolder {
 public:
  SliceFolder(const Selector& selector, profiles::Data& data)
      : selector_(selector),
        model_(selector.model()),
        data_(data),
        histories_(thread_histories(model_)),
        thread_of_track_(model_.slice_tracks.size(), none),
        path_of_slice_(model_.slices.ts.size(), CallTree::root),
        child_cpu_(cpu_time_in_children(model_)) {}

  bool has_parent_of(RowId slice) const { return parent_path(slice) != CallTree::root; }

  /// Parents come first.
  void add(RowId slice) {
    CallTree& tree = thread_of(slice).tree;
    const CallTree::Id parent = parent_path(slice);
    const bool within_overflow = tree[parent].level > deepest_slice;
    const std::string_view name = tree[parent].level == deepest_slice
                                      ? profiles::overflow_name
                                      : base_name(model_.strings[model_.slices.name[slice]], scratch_);
    path_of_slice_[slice] = within_overflow ? parent : tree.child(parent, name);
    profiles::Measures& measures = tree.measures(path_of_slice_[slice]);
    ++measures.calls;

    const Duration dur = model_.slices.dur[slice];
    // All that a cut kept of a slice is known, as with --from.
    if (dur.is_lost() &&
        (!is_clipped(model_, slice) || known_part_of_slice(model_, slice).length() < dur.extent())) {
      ++measures.lost_calls;
      lost_[slice] = 0;
      return;
    }
    const Timestamp from = std::max(model_.slices.ts[slice], selector_.from());
    const Timestamp to = std::max(std::min(end_of(slice), selector_.to()), from);
    add_time(slice, to - from);
    measures.open_calls += dur.is_open() ? 1 : 0;
    const std::optional<std::int64_t> cpu = add_cpu_time(slice, measures);
    if (within_overflow) return;
    if (dur.is_known()) measures.spread.add_call(dur.extent());
    if (cpu && dur.is_known()) measures.merge({.usage = profiles::Usage{{1, dur.extent(), *cpu}}});
    measures.merge({.open_time = dur.is_open() ? to - from : 0,
                    .waiting_for_cpu = time_waiting_for_cpu(model_.slice_track(slice).utid, from, to)});
  }

  void finish() {
    for (const auto& [slice, time] : lost_) add_time(slice, time);
    for (profiles::Thread& thread : data_.threads) thread.tree.settle();
  }

  /// Of the processes whose slices were added, over the whole trace.
  std::optional<std::int64_t> cpu_time() const {
    std::set<Upid> processes;
    for (std::size_t track = 0; track < thread_of_track_.size(); ++track) {
      if (thread_of_track_[track] != none) processes.insert(model_.process_of(model_.slice_tracks[track]));
    }
    if (model_.sched.ts.empty() || processes.contains(none)) return std::nullopt;
    std::int64_t sum = 0;
    for (const Upid upid : processes) profiles::add_to(sum, model_.processes[upid].cpu_dur);
    return sum;
  }

 private:
  std::optional<std::int64_t> time_waiting_for_cpu(Utid utid, Timestamp from, Timestamp to) const {
    if (utid == none || !histories_[utid].has_states) return std::nullopt;
    return std::max<std::int64_t>(histories_[utid].waited_until(to) - histories_[utid].waited_until(from), 0);
  }

  /// Gives the slice's CPU time if all of that falls within the range. Where it does not, or is unknown, the
  /// slice has none of its own, and only its children count.
  std::optional<std::int64_t> add_cpu_time(RowId slice, profiles::Measures& measures) {
    if (child_cpu_.empty()) return std::nullopt;
    const std::int64_t used = model_.app_slices.cpu_dur_of(model_.app_slices.find(slice));
    if (used < 0 || model_.slices.ts[slice] < selector_.from() || end_of(slice) > selector_.to())
      return std::nullopt;
    profiles::add_to(measures.self_cpu, std::max<std::int64_t>(used - child_cpu_[slice], 0));
    return used;
  }

  /// A slice that never ended has lasted until its parent or its thread ended, or else the trace did.
  Timestamp end_of(RowId slice) {
    if (!model_.slices.dur[slice].is_open()) return reach_of_slice(model_, slice).to;
    const Utid utid = model_.slice_track(slice).utid;
    Timestamp end = utid == none ? model_.last_ts() : histories_[utid].death.value_or(model_.last_ts());
    // A thread's own clock stands still once it is heard from no more.
    if (utid != none && model_.fact("clock") == "thread_cpu") end = model_.threads[utid].last_ts;
    const RowId parent = model_.slices.parent[slice];
    if (const auto open = open_ends_.find(parent); open != open_ends_.end()) {
      end = open->second;
    } else if (parent != none && model_.slices.dur[parent].is_known()) {
      end = reach_of_slice(model_, parent).to;
    }
    return open_ends_[slice] = end;
  }

  void add_time(RowId slice, std::int64_t time) {
    // Within the overflow, only the outermost slice adds its time.
    if (path_of_slice_[slice] != parent_path(slice)) {
      profiles::add_to(thread_of(slice).tree.measures(path_of_slice_[slice]).total, time);
    }
    const auto parent = lost_.find(model_.slices.parent[slice]);
    if (parent != lost_.end()) profiles::add_to(parent->second, time);
  }

  CallTree::Id parent_path(RowId slice) const {
    const RowId parent = model_.slices.parent[slice];
    return parent == none ? CallTree::root : path_of_slice_[parent];
  }

  /// Of one that has no thread.
  std::string name_of_track(const SliceTrack& track) const {
    StringId name = track.name;
    if (name == none && track.upid != none) name = model_.processes[track.upid].name;
    if (name != none) return std::string(model_.strings[name]);
    return track.cpu != none ? fmt::format("CPU {}", track.cpu) : std::string(name_of(track.kind));
  }

  profiles::Thread& thread_of(RowId slice) {
    std::uint32_t& index = thread_of_track_[model_.slices.track[slice]];
    if (index == none) {
      const SliceTrack& track = model_.slice_track(slice);
      index = static_cast<std::uint32_t>(data_.threads.size());
      data_.threads.push_back(track.utid != none ? profile_thread(model_, track.utid)
                                                 : profiles::Thread{name_of_track(track)});
    }
    return data_.threads[index];
  }

  const Selector& selector_;
  const Model& model_;
  profiles::Data& data_;
  std::vector<ThreadHistory> histories_;
  std::vector<std::uint32_t> thread_of_track_;
  std::vector<CallTree::Id> path_of_slice_;
  std::vector<std::int64_t> child_cpu_;
  /// The slices whose ends were lost, children first, each with the time of the known slices within it.
  std::map<RowId, std::int64_t, std::greater<>> lost_;
  std::map<RowId, Timestamp> open_ends_;
  std::string scratch_;
};

/// Slices of other kinds overlap those of threads, so adding them would count that time twice.
void keep_kinds(const Model& model, std::vector<std::string> kinds, std::vector<RowId>& slices,
                std::vector<std::string>& notes) {
  const auto kind_of = [&](RowId slice) { return model.slice_track(slice).kind; };
  std::erase_if(slices, [&](RowId slice) { return kind_of(slice) == SliceKind::instant; });
  if (kinds.empty()) {
    if (std::ranges::count(slices, SliceKind::thread, kind_of) == 0) {
      if (!slices.empty())
        notes.emplace_back("no thread has slices here, so these are async and kernel slices");
      return;
    }
    kinds = {"thread"};
  }
  std::erase_if(slices, [&](RowId slice) { return std::ranges::count(kinds, name_of(kind_of(slice))) == 0; });
}

/// The profiler's timeline says how long each thread waited for a CPU in all. That tells of the timeline only
/// if it holds about all of that time, and not just the newest zones.
void add_stated_waits(const Model& model, profiles::Data& data) {
  const auto take_number = [](std::string_view& text) {
    return std::max<std::int64_t>(to_integer<std::int64_t>(take_word(text)).value_or(0), 0);
  };
  const std::int64_t length = model.last_ts() - model.first_ts();
  std::map<std::int64_t, profiles::CpuWait> waits;
  for (std::string_view rest = model.fact("cpu_waits"); !rest.empty();) {
    profiles::CpuWait& wait = waits[take_number(rest)];
    profiles::add_to(wait.observed, take_number(rest));
    profiles::add_to(wait.waiting, take_number(rest));
    if (wait.observed - length > length / 2) return;
  }
  for (profiles::Thread& thread : data.threads) {
    if (const auto wait = waits.find(thread.id); wait != waits.end()) thread.cpu_wait = wait->second;
  }
  if (std::string_view time = model.fact("cpu_time"); !time.empty()) data.run.cpu_time = take_number(time);
}

}  // namespace

LoadedProfile fold_slices(const Model& model, const ProfileFilter& filter) {
  LoadedProfile loaded{ProfileSource::trace};
  Selector selector(model, filter.rows);
  std::vector<RowId> matches = select_slices(selector);
  keep_kinds(model, filter.kinds, matches, loaded.notes);

  // What lies within a match counts too, whatever its name.
  Filter any_name = filter.rows;
  any_name.names.clear();
  Selector wider(model, any_name);
  SliceFolder folder(selector, loaded.data);
  auto next_match = matches.begin();
  for (const RowId slice : select_slices(wider)) {
    const bool is_match = next_match != matches.end() && *next_match == slice;
    if (is_match) ++next_match;
    if (is_match || folder.has_parent_of(slice)) folder.add(slice);
  }

  folder.finish();
  if (!filter.rows.from && !filter.rows.to) {
    loaded.data.run.cpu_time = folder.cpu_time();
    add_stated_waits(model, loaded.data);
  }
  if (model.slices.ts.size() == 0) {
    loaded.notes.emplace_back(
        "this trace has no slices; record with markers, such as atrace's gfx and view categories");
  } else {
    for (std::string& note : selector.notes(matches.empty())) loaded.notes.push_back(std::move(note));
  }
  if (model.fact("clock") == "thread_cpu")
    loaded.notes.emplace_back("this trace has no wall clock, so all times are CPU time, without the waits");
  if (model.fact("method_tracing") == "sampled")
    loaded.notes.emplace_back(
        "the methods were sampled, so short calls are missing, and calls in a row count as one");
  std::int64_t open = 0;
  for (const profiles::Thread& thread : loaded.data.threads)
    open += thread.tree.sum(&profiles::Measures::open_calls);
  if (open > 0) {
    loaded.notes.push_back(
        fmt::format("{} never ended; the time so far counts", text::format_count(open, "slice")));
  }
  return loaded;
}

}  // namespace zonetrace::trace
