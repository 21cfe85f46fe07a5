#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "trace/analysis/android/input/input_events.hpp"
#include "trace/analysis/android/startups.hpp"
#include "trace/analysis/findings/findings.hpp"
#include "trace/analysis/findings/occurrences.hpp"
#include "trace/analysis/findings/slow_frames.hpp"
#include "trace/analysis/findings/stalls.hpp"
#include "trace/analysis/findings/stretch_set.hpp"
#include "trace/analysis/incidents/incidents.hpp"

namespace zonetrace::trace {

enum class Coverage : std::uint8_t {
  worth_reading,
  /// Any thread may be a victim, nothing is too small, and no finding takes time from another. No part of a
  /// trace may show more than the whole does in this way, which is what tests/laws checks.
  unabridged,
};

/// What the rules share: the frames, starts and input of a trace, who matters, and what is explained so far.
class Inquiry {
 public:
  Inquiry(Explainer& explainer, const Filter& filter, Coverage coverage = Coverage::worth_reading);
  Inquiry(const Inquiry&) = delete;
  Inquiry& operator=(const Inquiry&) = delete;

  Explainer& explainer;
  const Model& model;
  Selector selector;
  const Roles roles;
  Display display;
  Diagnostician diagnostician;
  /// With their phases.
  const std::vector<Startup> starts;
  const std::vector<InputEvent> inputs;
  /// The chief one first.
  const std::vector<Upid> foreground;
  const std::vector<Incident> incidents;
  std::vector<SlowFrame> slow_frames;

  bool is_unabridged() const { return coverage_ == Coverage::unabridged; }
  std::size_t most_of_a_kind() const { return is_unabridged() ? SIZE_MAX : 3; }
  /// The time that the filter leaves of the trace.
  Interval range() const { return selector.range_in_trace(); }

  /// It is in the foreground, or the filter asks for it.
  bool is_in_focus(Upid upid) const { return upid != none && in_focus_[upid]; }
  Impact impact_if_felt(Upid upid) const {
    return is_in_focus(upid) ? Impact::felt_in_foreground : Impact::felt;
  }
  /// A process that is not in focus, such as a wallpaper, may lose a frame now and then without anyone
  /// minding.
  bool would_be_missed(Upid upid, std::int64_t lost_frames) const;
  /// The threads whose delays are findings. On Android they are the main and render threads of the processes
  /// in focus, and elsewhere all threads of those and of programs with zones.
  const std::vector<Utid>& victims() const { return victims_; }
  bool is_victim(Utid utid) const { return utid != none && is_victim_[utid]; }

  /// Whether delays of a thread that cost no frame are worth a finding all the same.
  bool matters(const Occurrences& delays, std::int64_t least_single = 2 * least_cost) const;
  /// The few of those that matter which cost most, so that only they are put into words.
  template <class Key>
  std::vector<std::pair<Key, Occurrences>> costliest(const std::map<Key, Occurrences>& all,
                                                     std::int64_t least_single = 2 * least_cost) const {
    std::vector<std::pair<Key, Occurrences>> kept(all.begin(), all.end());
    std::erase_if(kept, [&](const auto& one) { return !matters(one.second, least_single); });
    std::ranges::stable_sort(kept, std::greater(), [](const auto& one) { return one.second.cost; });
    kept.resize(std::min(kept.size(), most_of_a_kind()));
    return kept;
  }

  /// The thread's time that earlier findings account for.
  const StretchSet& explained(Utid utid) const { return explained_[utid]; }
  void explain(Utid utid, Interval span);
  void explain(const Frame& frame);
  /// Where all CPUs were busy, which accounts for any thread's wait for one.
  StretchSet saturated;
  /// Some finding that the user felt has this diagnosis.
  bool was_felt(Diagnosis diagnosis) const { return !is_unabridged() && felt_.contains(diagnosis); }
  void note_felt(Diagnosis diagnosis) { felt_.insert(diagnosis); }

  /// Of a victim; they are worked out on first use.
  const Stalls& stalls_of(Utid utid);
  /// The priority that a thread last ran at; before its first sched slice, that of the first. Empty if it has
  /// none, or a gap lies between.
  std::optional<int> priority_at(Utid utid, Timestamp ts);

  /// "com.example.game (8123)".
  std::string describe_process(Upid upid) const;
  /// The verdict's evidence, for a sentence that has named that process already.
  std::string evidence_about(Upid upid, const Verdict& verdict) const;
  /// What the verdict of that diagnosis says of a stretch of a thread; empty if it has none.
  std::optional<Verdict> verdict_on(Utid utid, Interval span, Diagnosis diagnosis);
  /// With the command that explains the worst of the delays.
  Finding thread_finding(Utid utid, const Occurrences& delays, Diagnosis diagnosis, std::string detail) const;

 private:
  void choose_victims();

  Coverage coverage_;
  std::vector<bool> in_focus_;
  std::vector<std::int64_t> frames_drawn_;
  std::vector<Utid> victims_;
  std::vector<bool> is_victim_;
  std::vector<StretchSet> explained_;
  std::set<Diagnosis> felt_;
  StallFinder stall_finder_;
  std::map<Utid, Stalls> stalls_;
  std::optional<RowsByKey> sched_;
};

}  // namespace zonetrace::trace
