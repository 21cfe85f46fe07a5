#include <map>
#include <set>

#include "trace/import/builder/cpu_coverage.hpp"
#include "trace/import/gaps/gaps.hpp"
#include "trace/kernel/sched_text.hpp"
#include "trace/model/words.hpp"

// An idle CPU logs nothing, and nor does a thread that only computes. So silence alone is never a gap.
namespace zonetrace::trace {
namespace {

/// Recorders switch their events on and off one by one, which leaves the very ends of any trace ragged.
constexpr std::int64_t ragged_start = 10'000'000;
constexpr std::int64_t ragged_end = 2'000'000;
/// No idle CPU takes this long to run a thread that was sent to it.
constexpr std::int64_t longest_wake_up = 4'000'000;

class SilentEdgeFinder {
 public:
  explicit SilentEdgeFinder(const Model& model) : m_(model), coverage_(cpu_coverage(model)) {}

  std::vector<Gap> find() {
    find_silences();
    if (silences_.empty()) return {};
    read_states();
    check_first_threads();
    check_last_threads();
    check_wake_targets();
    attribute_to_the_busiest();
    std::vector<Gap> found;
    for (const Silence& silence : silences_) {
      if (silence.is_proven())
        found.push_back({silence.gap.from, silence.end, silence.gap.cpu, silence.gap.reason});
    }
    return found;
  }

 private:
  static constexpr int proof = 2;

  struct Silence {
    /// Up to the first gap that is known, which would explain what happens from then on.
    Gap gap;
    Timestamp end;
    int evidence = 0;

    bool is_proven() const { return evidence >= proof; }
  };

  /// Something happened within this time that no CPU logged.
  struct Contradiction {
    Interval when;
    /// A wait that a second wake-up ended, or `none` for a thread that ran with no wake-up.
    RowId wait;
  };

  void find_silences() {
    for (const Cpu& cpu : m_.cpus) {
      const auto [first, last] = coverage_[cpu.id];
      const auto add = [&](Interval span, std::int64_t least, GapReason reason) {
        const auto last_gap = m_.gap_index.first_on(cpu.id, {span.to - 1, span.to});
        const Timestamp end = last_gap ? before(*last_gap, span).to : span.to;
        if (const auto gap = m_.gap_index.first_on(cpu.id, span)) span = before(*gap, span);
        if (span.length() < least) return;
        silences_.push_back({{span.from, span.to, cpu.id, reason}, end});
      };
      if (first != none) add({m_.first_ts(), m_.events.ts[first]}, ragged_start, GapReason::late_start);
      add({last == none ? m_.first_ts() : m_.events.ts[last], m_.last_ts()}, ragged_end,
          GapReason::early_stop);
    }
  }

  void read_states() {
    const StateColumns& states = m_.states;
    const bool has_wakes = m_.has_event("sched_waking") || m_.has_event("sched_wakeup");
    const Interval steady{m_.first_ts() + ragged_start, m_.last_ts()};
    const auto add = [&](Interval when, RowId wait) {
      if (when.to > steady.from && !m_.gap_index.first_in(when)) contradictions_.push_back({when, wait});
    };
    last_rows_.assign(m_.threads.size(), none);
    for (RowId row = 0; row < states.ts.size(); ++row) {
      const RowId earlier = std::exchange(last_rows_[states.utid[row]], row);
      if (earlier == none) continue;
      const State was = states.state[earlier];
      if (was == State::runnable && states.dur[earlier].is_lost()) [[unlikely]] {
        add({states.ts[earlier], states.ts[row]}, earlier);
      } else if ((was == State::sleeping || states.is_blocked(earlier)) &&
                 states.state[row] == State::running && has_wakes) [[unlikely]] {
        add({states.ts[row] - 1, states.ts[row]}, none);
      }
    }
  }

  /// A thread that was seen before cannot be found on a CPU without a switch.
  void check_first_threads() {
    for (Silence& silence : silences_) {
      const RowId first = coverage_[silence.gap.cpu].first;
      if (silence.gap.reason != GapReason::late_start || silence.gap.to != m_.events.ts[first]) continue;
      const Utid utid = m_.events.utid[first];
      if (utid == none || m_.threads[utid].idle) continue;
      for (RowId row = 0; row < m_.states.ts.size() && m_.states.ts[row] < silence.gap.to; ++row) {
        if (m_.states.utid[row] == utid && m_.states.ts[row] > m_.first_ts() + ragged_start)
          silence.evidence = proof;
      }
    }
  }

  /// Nor can the last thread on a CPU be woken, or turn up on another.
  void check_last_threads() {
    std::map<Utid, Silence*> holders;
    std::set<std::uint32_t> seen;
    auto earliest = static_cast<RowId>(m_.events.ts.size());
    for (auto sched_row = static_cast<RowId>(m_.sched.ts.size());
         sched_row-- > 0 && seen.size() < m_.cpus.size();) {
      const CpuId cpu = m_.sched.cpu[sched_row];
      if (!seen.insert(cpu).second || !m_.sched.dur[sched_row].is_open()) continue;
      if (m_.threads[m_.sched.utid[sched_row]].idle) {
        idle_at_the_end_.insert(cpu);
      } else if (Silence* silence = silence_of(cpu, {m_.events.ts[coverage_[cpu].last], m_.last_ts()})) {
        holders[m_.sched.utid[sched_row]] = silence;
        earliest = std::min(earliest, coverage_[cpu].last);
      }
    }
    for (RowId row = earliest; row < m_.events.ts.size(); ++row) {
      for (const Utid utid : {m_.events.utid[row], m_.events.target[row]}) {
        const auto holder = holders.find(utid);
        if (holder != holders.end() && m_.events.ts[row] > holder->second->gap.from &&
            m_.events.ts[row] <= holder->second->gap.to)
          holder->second->evidence = proof;
      }
    }
  }

  void check_wake_targets() {
    for (const Contradiction& contradiction : contradictions_) {
      if (contradiction.wait == none) continue;
      const auto target = target_of(contradiction.wait);
      Silence* silence = target ? silence_of(target->cpu, contradiction.when) : nullptr;
      if (silence != nullptr && may_explain(*silence, contradiction)) silence->evidence = proof;
    }
    for (const RowId row : last_rows_) {
      if (row == none || m_.states.state[row] != State::runnable) continue;
      const Interval wait{m_.states.ts[row], m_.last_ts()};
      if (wait.length() < longest_wake_up || m_.gap_index.first_in(wait) || is_explained(wait)) continue;
      const auto target = target_of(row);
      if (!target || !idle_at_the_end_.contains(target->cpu)) continue;
      if (Silence* silence = silence_of(target->cpu, {wait.to - longest_wake_up, wait.to});
          silence != nullptr && silence->gap.reason == GapReason::early_stop &&
          silence->gap.from <= wait.to - longest_wake_up)
        silence->evidence += target->is_final ? proof : 1;
    }
  }

  /// Contradictions that name no CPU count if there are some all through one silence, and none elsewhere.
  void attribute_to_the_busiest() {
    constexpr std::size_t fewest_clean_states = 200;
    std::erase_if(contradictions_, [&](const Contradiction& one) { return is_explained(one.when); });
    if (contradictions_.size() < 2) return;
    std::vector<std::size_t> counts(coverage_.size());
    for (RowId row = 0; row < m_.events.cpu.size(); ++row) ++counts[m_.events.cpu[row]];
    Silence* busiest = nullptr;
    for (Silence& silence : silences_) {
      const Interval span = silence.gap.span();
      const std::size_t inside =
          std::ranges::lower_bound(m_.states.ts, span.to) - std::ranges::lower_bound(m_.states.ts, span.from);
      if (m_.states.ts.size() - inside >= fewest_clean_states &&
          std::ranges::all_of(contradictions_, [&](const auto& one) { return may_explain(silence, one); }) &&
          (busiest == nullptr || counts[silence.gap.cpu] > counts[busiest->gap.cpu]))
        busiest = &silence;
    }
    if (busiest != nullptr) busiest->evidence = proof;
  }

  /// A recorder that switches its events off one by one leaves contradictions in the last few milliseconds,
  /// which say nothing about a CPU that has long been idle.
  bool may_explain(const Silence& silence, const Contradiction& contradiction) const {
    constexpr std::int64_t longest_shutdown = 5'000'000;
    return silence.gap.span().overlaps(contradiction.when) &&
           (contradiction.when.to < m_.last_ts() - longest_shutdown ||
            silence.gap.span().length() < 4 * longest_shutdown);
  }

  bool is_explained(Interval when) const {
    return std::ranges::any_of(
        silences_, [&](const Silence& one) { return one.is_proven() && one.gap.span().overlaps(when); });
  }

  Silence* silence_of(std::uint32_t cpu, Interval when) {
    for (Silence& silence : silences_) {
      if (silence.gap.cpu == cpu && silence.gap.span().overlaps(when)) return &silence;
    }
    return nullptr;
  }

  struct Target {
    std::uint32_t cpu;
    /// `sched_waking` names only the CPU that the thread last ran on; `sched_wakeup` the one that it was
    /// given.
    bool is_final;
  };

  std::optional<Target> target_of(RowId wait) const {
    constexpr std::size_t most_searched = 256;
    const EventColumns& events = m_.events;
    const Interval span = m_.reach_of(m_.states.ts[wait], m_.states.dur[wait]);
    const std::size_t first = events.ts.started_by(span.from - 1);
    std::optional<Target> target;
    std::string scratch;
    for (std::size_t row = first;
         row < std::min(first + most_searched, events.ts.size()) && events.ts[row] < span.to; ++row) {
      const std::string_view name = m_.event_names[events.kind[row]];
      if (events.target[row] != m_.states.utid[wait] || !name.starts_with("sched_wak")) continue;
      const auto task = kernel::read_named_task(m_.payloads->read(events.payload[row], scratch).value_or(""));
      if (const auto cpu = task ? to_integer<std::uint32_t>(task->target_cpu) : std::nullopt)
        target = Target{*cpu, name != "sched_waking"};
    }
    return target;
  }

  const Model& m_;
  const std::vector<CpuCoverage> coverage_;
  std::vector<Silence> silences_;
  std::set<std::uint32_t> idle_at_the_end_;
  std::vector<Contradiction> contradictions_;
  /// By thread.
  std::vector<RowId> last_rows_;
};

}  // namespace

std::vector<Gap> silent_edges(const Model& m) {
  return m.sched.ts.empty() ? std::vector<Gap>() : SilentEdgeFinder(m).find();
}

}  // namespace zonetrace::trace
