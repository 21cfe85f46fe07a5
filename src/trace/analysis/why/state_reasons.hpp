#pragma once

#include <map>
#include <set>
#include <vector>

#include "trace/analysis/rows_by_key.hpp"
#include "trace/analysis/why/reason.hpp"
#include "trace/analysis/why/reclaim.hpp"
#include "trace/analysis/why/wake_ups.hpp"

namespace zonetrace::trace {

/// Turns a thread's states into reasons, by looking at what its CPUs and its wakers did.
class StateReasons {
 public:
  explicit StateReasons(const Model& model)
      : model_(model),
        states_(model.states.utid, model.threads.size()),
        sched_(model.sched.cpu, cpu_slots(model)),
        idle_sched_(model.sched.ts.size(), cpu_slots(model),
                    [&](RowId row) {
                      const bool is_idle =
                          model.threads[model.sched.utid[row]].idle && !model.sched.dur[row].is_lost();
                      return is_idle ? std::uint32_t{model.sched.cpu[row]} : none;
                    }),
        frequencies_(samples_by_cpu(model, "cpufreq")),
        binder_calls_(slices_by_thread(model, SliceKind::kernel,
                                       [&, call = model.strings.find("binder transaction")](RowId row) {
                                         return model.slices.name[row] == call;
                                       })),
        work_items_(slices_by_thread(model, SliceKind::kernel,
                                     [&, name = model.strings.find("workqueue")](RowId row) {
                                       return model.slice_track(row).name == name;
                                     })),
        reclaims_(reclaims_by_thread(model)),
        interrupts_(
            model.slices.ts.size(), cpu_slots(model),
            [&](RowId row) { return model.slices.dur[row].is_known() ? model.slice_track(row).cpu : none; }),
        wake_ups_(model, interrupts_),
        alike_(cpu_slots(model)),
        logs_reasons_(model.has_event("sched_blocked_reason")) {
    for (const Flow& flow : model.flows) {
      if (model.slice_track(flow.from).kind == SliceKind::kernel) handlers_.put(flow.from, flow.to);
    }
    std::map<std::pair<std::optional<std::string>, std::optional<std::uint32_t>>, std::uint32_t> firsts;
    for (const Cpu& cpu : model.cpus) {
      // Where every core has a clock of its own, the class alone is what a person wants to know.
      alike_[cpu.id] =
          firsts.try_emplace({cpu.core_class, cpu.core_class ? std::nullopt : cpu.cluster}, cpu.id)
              .first->second;
    }
    find_resumed_runs();
  }

  /// Covers the whole trace.
  void stretches_of(Utid utid, std::vector<Stretch>& out) const {
    const Rows rows = states_[utid];
    const auto start_of = [&](std::size_t i) {
      return i < rows.size() ? model_.states.ts[rows[i]] : model_.last_ts();
    };
    out.clear();
    add_unseen({model_.first_ts(), start_of(0)}, utid, before_first_state(rows), out);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const RowId row = rows[i];
      const RowId next = i + 1 < rows.size() ? rows[i + 1] : none;
      const State state = model_.states.state[row];
      const bool is_lost = model_.states.dur[row].is_lost() || state == State::unknown;
      const Interval span =
          state == State::unknown ? Interval{start_of(i), start_of(i)} : known_part_of_state(model_, row);
      if (is_lost && span.length() == 0) {
        out.push_back({span.from, Reason{&circumstances::events_lost}});
      } else if (state == State::running) {
        add_running(span, model_.states.cpu(row), out);
      } else if (waits_for_cpu(state)) {
        add_waiting(span, i > 0 ? rows[i - 1] : none, row, next, out);
      } else if (next == none && (state == State::dead || state == State::zombie)) {
        out.push_back({span.from, Reason{&circumstances::exited}});
      } else {
        out.push_back({span.from, sleep_reason(i > 0 ? rows[i - 1] : none, row, next)});
      }
      if (is_lost)
        add_unseen({std::min(span.to, start_of(i + 1)), start_of(i + 1)}, utid,
                   Reason{&circumstances::events_lost}, out);
    }
    if (!reclaims_[utid].empty()) out = with_reclaim(model_, out, reclaims_[utid]);
  }

  /// For a part of a stretch with a `contended_cpu`. The first may start before it.
  std::vector<Stretch> holders_of(std::uint32_t cpu, Interval part) const {
    const std::size_t next = started_by(sched_[cpu], model_.sched.ts, part.from);
    std::vector<Stretch> holders;
    add_holders({model_.sched.ts[sched_[cpu][next - 1]], std::max(part.to, part.from + 1)}, cpu, next,
                holders);
    return holders;
  }

  /// How many sched slices of the CPU have begun by then.
  std::size_t switches_by(std::uint32_t cpu, Timestamp ts) const {
    return started_by(sched_[cpu], model_.sched.ts, ts);
  }

 private:
  /// The event that switched this CPU to `target`, or `none`.
  RowId switch_event(Utid target, Timestamp ts, std::uint32_t cpu) const {
    // A coarse clock gives thousands of events one time.
    constexpr std::size_t most_tried = 64;
    const std::size_t last = model_.events.ts.started_by(ts);
    for (std::size_t row = last; row-- > 0 && model_.events.ts[row] == ts && last - row <= most_tried;) {
      if (model_.events.target[row] == target && model_.events.cpu[row] == cpu)
        return static_cast<RowId>(row);
    }
    return none;
  }

  /// The one of these slices that is open at that time, or `none`. They do not overlap.
  RowId slice_open_at(Rows slices, Timestamp ts) const {
    const std::size_t begun = started_by(slices, model_.slices.ts, ts);
    return begun > 0 && reach_of_slice(model_, slices[begun - 1]).to > ts ? slices[begun - 1] : none;
  }

  // No switch says who has a CPU when its events resume, but its first event does.
  void find_resumed_runs() {
    constexpr std::size_t most_searched = 4096;
    const EventColumns& events = model_.events;
    for (const Gap& gap : model_.gaps) {
      if (!gap.hides_all_events() || model_.sched.ts.empty()) continue;
      std::set<std::uint32_t> seen;
      const std::size_t first = events.ts.started_by(gap.to - 1);
      for (std::size_t row = first; row < std::min(first + most_searched, events.ts.size()); ++row) {
        const std::uint32_t cpu = events.cpu[row];
        if ((gap.cpu != none && cpu != gap.cpu) || !seen.insert(cpu).second) continue;
        const Rows sched = sched_[cpu];
        const std::size_t next = started_by(sched, model_.sched.ts, gap.to - 1);
        Interval run{gap.to, next < sched.size() ? model_.sched.ts[sched[next]] : model_.last_ts()};
        if (const auto later = model_.gap_index.first_on(cpu, run)) run = before(*later, run);
        if (events.utid[row] != none && run.to > events.ts[row])
          resumed_runs_[{events.utid[row], run.from}] = {cpu, run.to};
        if (gap.cpu != none) break;
      }
    }
  }

  void add_unseen(Interval span, Utid utid, Reason reason, std::vector<Stretch>& out) const {
    out.push_back({span.from, reason});
    for (auto run = resumed_runs_.lower_bound({utid, span.from});
         run != resumed_runs_.end() && run->first < std::pair(utid, span.to); ++run) {
      const auto [cpu, end] = run->second;
      if (run->first.second < out.back().ts) continue;
      add_running({run->first.second, std::min(end, span.to)}, cpu, out);
      if (end < span.to) out.push_back({end, Reason{&circumstances::events_lost}});
    }
  }

  void add_own_work(Interval span, std::uint32_t cpu, std::vector<Stretch>& out) const {
    const Reason reason{.circumstance = &circumstances::on_cpu, .cause = Cause::running, .cpu = alike_[cpu]};
    out.push_back({span.from, reason});
    for_each_value(model_, frequencies_[cpu], span, [&](std::int64_t khz, Interval part) {
      if (part.from > out.back().ts) out.push_back({part.from, reason});
      out.back().khz = static_cast<std::uint32_t>(khz);
      if (part.to < span.to) out.push_back({part.to, reason});
    });
  }

  void add_running(Interval span, std::uint32_t cpu, std::vector<Stretch>& out) const {
    const Rows interrupts = interrupts_[cpu];
    Timestamp done = span.from;
    for (const RowId slice : interrupts.subspan(started_by(interrupts, model_.slices.ts, span.from - 1))) {
      if (model_.slices.ts[slice] >= span.to) break;
      const Interval taken = reach_of_slice(model_, slice).within({done, span.to});
      if (taken.length() == 0) continue;
      add_own_work({done, taken.from}, cpu, out);
      out.push_back({taken.from,
                     {.circumstance = &circumstances::in_interrupt,
                      .cause = Cause::running,
                      .cpu = alike_[cpu],
                      .interrupt = model_.slices.name[slice]}});
      done = taken.to;
    }
    add_own_work({done, span.to}, cpu, out);
  }

  // A recording of one command sees only the switches to and from its threads. The sched slice of another
  // thread then has no duration, and only its two ends say who was there.
  Reason holder_in(RowId row, Interval span, Reason reason) const {
    const Duration dur = model_.sched.dur[row];
    reason.other = model_.sched.utid[row];
    reason.priority = model_.sched.priority[row];
    reason.unsure = dur.is_lost() && known_part_of_sched(model_, row).to < span.to;
    if (reason.unsure && (span.from > model_.sched.ts[row] || model_.threads[reason.other].idle)) {
      reason.other = none;
      reason.priority.reset();
    }
    return reason;
  }

  Reason waiting_for(std::uint32_t cpu,
                     const Circumstance* circumstance = &circumstances::cpu_unknown) const {
    return {.circumstance = circumstance,
            .cause = Cause::waiting_for_cpu,
            .cpu = cpu == none ? none : alike_[cpu]};
  }

  // A thread waits in the queue of one CPU, and no CPU idles with a thread in its queue. So a preempted
  // thread waits for the CPU that it lost until that idles, and any thread for its next CPU since that last
  // idled.
  void add_waiting(Interval span, RowId earlier, RowId row, RowId next, std::vector<Stretch>& out) const {
    const StateColumns& states = model_.states;
    const std::uint32_t left =
        earlier == none ? model_.threads[states.utid[row]].lost_cpu : states.cpu(earlier);
    const std::uint32_t lost_cpu =
        states.waker_kind(row) == WakerKind::absent && left < cpu_slots(model_) ? left : none;
    const std::uint32_t next_cpu = next == none || !states.dur[row].is_known() ? none : states.cpu(next);
    const bool was_woken = lost_cpu == none && states.state[row] == State::runnable &&
                           (earlier != none || states.waker_kind(row) != WakerKind::absent);
    // Before a cut, it may have moved to any other queue.
    if (lost_cpu == none && !was_woken && earlier == none)
      return out.push_back({span.from, waiting_for(none)});
    if (lost_cpu != none) {
      const Rows idle = idle_sched_[lost_cpu];
      const std::size_t first = started_by(idle, model_.sched.ts, span.from - 1);
      const Timestamp idles = first < idle.size() ? std::min(model_.sched.ts[idle[first]], span.to) : span.to;
      add_queued({std::exchange(span.from, idles), idles}, lost_cpu, out);
      if (span.length() == 0) return;
    }
    if (next_cpu == none) return out.push_back({span.from, waiting_for(none)});

    const Rows idle = idle_sched_[next_cpu];
    if (const std::size_t begun = started_by(idle, model_.sched.ts, span.to - 1); begun > 0) {
      const Interval idled = known_part_of_sched(model_, idle[begun - 1]);
      // A wake-up may come just as the CPU is on its way to idle.
      const bool is_wake_up_latency =
          was_woken && idled.to == span.to &&
          switches_by(next_cpu, idled.from) <= switches_by(next_cpu, span.from) + 1;
      if (idled.to > span.from && !is_wake_up_latency)
        out.push_back({std::exchange(span.from, idled.to), waiting_for(none, &circumstances::passed_over)});
    }
    add_queued(span, next_cpu, out);
  }

  void add_queued(Interval span, std::uint32_t cpu, std::vector<Stretch>& out) const {
    constexpr std::size_t most_holders = 16;
    const Rows sched = sched_[cpu];
    const std::size_t next = started_by(sched, model_.sched.ts, span.from);
    if (next + most_holders >= sched.size() || model_.sched.ts[sched[next + most_holders]] >= span.to)
      return add_holders(span, cpu, next, out);
    const Timestamp first_change = model_.sched.ts[sched[next]];
    add_holders({span.from, first_change}, cpu, next, out);
    out.push_back({.ts = first_change, .reason = waiting_for(cpu), .contended_cpu = cpu});
  }

  /// `next` is the first of the CPU's sched slices to start after `span` does.
  void add_holders(Interval span, std::uint32_t cpu, std::size_t next, std::vector<Stretch>& out) const {
    const Reason waiting = waiting_for(cpu);
    const Rows sched = sched_[cpu];
    for (Timestamp at = span.from; at < span.to; ++next) {
      const Timestamp end = next < sched.size() ? model_.sched.ts[sched[next]] : span.to;
      Reason reason = next == 0 ? waiting : holder_in(sched[next - 1], {at, std::min(end, span.to)}, waiting);
      if (reason.other == none && next < sched.size()) {
        const RowId change = switch_event(model_.sched.utid[sched[next]], end, cpu);
        if (change != none) reason.other = model_.events.utid[change];
        reason.unsure = true;
      }
      if (reason.other == none) {
        reason = waiting;
      } else if (model_.threads[reason.other].idle) {
        reason = waiting_for(cpu, &circumstances::cpu_idle);
      } else {
        reason.circumstance = &circumstances::cpu_held;
      }
      out.push_back({std::exchange(at, end), reason});
    }
  }

  // Whoever wakes it brings other work, or just happened to be there, so it is no link in a chain.
  bool awaits_work(RowId row) const {
    const StateColumns& states = model_.states;
    if (slice_open_at(work_items_[states.utid[row]], states.ts[row]) != none) return false;
    const StringId name = model_.threads[states.utid[row]].name;
    return states.state[row] == State::idle ||
           (states.state[row] == State::sleeping && name != none &&
            (model_.strings[name].starts_with("kworker/") || model_.strings[name].starts_with("ksoftirqd/")));
  }

  // Android's kernels log why a thread was blocked just after they wake it (try_to_wake_up in
  // kernel/sched/core.c), and from 6.12 just after they switch it out (__schedule). A gap that hides the
  // second kind lies within the wait, whose length is then lost.
  bool has_lost_its_reason(RowId row) const {
    constexpr std::int64_t longest_delay = 50'000;
    const Duration dur = model_.states.dur[row];
    if (!logs_reasons_ || dur.is_open() || model_.states.io_wait(row) != IoWait::unknown) return false;
    const Timestamp end = model_.states.ts[row] + dur.extent();
    const bool ends_the_cut = model_.last_ts() - end < longest_delay && !model_.fact("cut").empty();
    return dur.is_lost() || ends_the_cut || model_.gap_index.first_in({end, end + longest_delay});
  }

  Reason sleep_reason(RowId earlier, RowId row, RowId next) const {
    const StateColumns& states = model_.states;
    Reason reason{&circumstances::waker_unknown, Cause::sleeping};
    if (states.state[row] == State::uninterruptible) {
      if (has_lost_its_reason(row)) return {&circumstances::blocked_until_gap};
      reason.cause = states.io_wait(row) == IoWait::yes ? Cause::io : Cause::blocked;
    }
    reason.function = states.blocked_function(row);
    if (states.state[row] == State::stopped || states.state[row] == State::traced) {
      reason.circumstance = &circumstances::stopped;
    } else if (states.dur[row].is_lost()) {
      reason.circumstance = &circumstances::woken_in_gap;
    } else if (next == none) {
      reason.circumstance = &circumstances::never_woken;
    } else if (states.waker_kind(next) != WakerKind::absent && !awaits_work(row)) {
      wake_ups_.explain(earlier == none ? none : states.cpu(earlier), row, next, reason);
    }
    if (awaits_work(row)) {
      reason.circumstance = &circumstances::awaiting_work;
      if (next != none && !states.dur[row].is_lost()) reason.other = states.waker(next);
    }

    const RowId call = slice_open_at(binder_calls_[states.utid[row]], states.ts[row]);
    if (call == none || reason.cause != Cause::sleeping) return reason;
    if (const RowId handling = handlers_.find(call); handling != none) {
      reason.wait_for(Link::binder, model_.slice_track(handling).utid);
    }
    return reason;
  }

  Reason before_first_state(Rows states) const {
    if (states.empty()) return {&circumstances::no_switches};
    const RowId first = states.front();
    if (model_.threads[model_.states.utid[first]].created) return {&circumstances::not_yet_created};
    const bool woken = model_.states.waker_kind(first) != WakerKind::absent;
    return {woken ? &circumstances::not_yet_woken : &circumstances::not_yet_seen};
  }

  const Model& model_;
  RowsByKey states_;
  RowsByKey sched_;
  RowsByKey idle_sched_;
  RowsByKey frequencies_;
  RowsByKey binder_calls_;
  RowsByKey work_items_;
  RowsByKey reclaims_;
  RowsByKey interrupts_;
  WakeUps wake_ups_;
  /// For a binder call, the slice that handles it.
  FlatMap<RowId> handlers_;
  /// By thread and start, the CPU and the end of a run that was under way where a gap ended.
  std::map<std::pair<Utid, Timestamp>, std::pair<std::uint32_t, Timestamp>> resumed_runs_;
  /// For each CPU, the first one of its class and cluster.
  std::vector<std::uint32_t> alike_;
  const bool logs_reasons_;
};

}  // namespace zonetrace::trace
