#include "trace/analysis/fold_thread_history.hpp"

#include <algorithm>

namespace zonetrace::trace {

ThreadHistories::ThreadHistories(const Model& model)
    : trace_end_(model.last_ts()), threads_(model.threads.size()) {
  const StateColumns& states = model.states;
  for (std::size_t row = 0; row < states.ts.size(); ++row) {
    History& thread = threads_[states.utid[row]];
    const State state = states.state[row];
    thread.has_states = true;
    if (!thread.death && (state == State::dead || state == State::zombie)) thread.death = states.ts[row];
    if (!waits_for_cpu(state) || !states.dur[row].is_known()) continue;
    const std::int64_t length = states.dur[row].extent();
    thread.waits.push_back(
        {states.ts[row] + length, length + (thread.waits.empty() ? 0 : thread.waits.back().sum)});
  }
}

Timestamp ThreadHistories::end_of(Utid utid) const {
  return utid == none ? trace_end_ : threads_[utid].death.value_or(trace_end_);
}

std::optional<std::int64_t> ThreadHistories::time_waiting_for_cpu(Utid utid, Timestamp from,
                                                                  Timestamp to) const {
  if (utid == none || !threads_[utid].has_states) return std::nullopt;
  return std::max<std::int64_t>(threads_[utid].waited_until(to) - threads_[utid].waited_until(from), 0);
}

std::int64_t ThreadHistories::History::waited_until(Timestamp ts) const {
  const auto next =
      std::partition_point(waits.begin(), waits.end(), [ts](const Wait& wait) { return wait.end <= ts; });
  const std::int64_t before = next == waits.begin() ? 0 : next[-1].sum;
  return next == waits.end() ? before : std::max(before, next->sum - (next->end - ts));
}

}  // namespace zonetrace::trace
