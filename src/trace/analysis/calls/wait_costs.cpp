#include "trace/analysis/calls/wait_costs.hpp"

#include <map>

#include "trace/model/base_names.hpp"

namespace zonetrace::trace {
namespace {

class WaitTotals {
 public:
  void add(Utid utid, std::string name, Upid server, std::uint32_t index, std::int64_t dur) {
    WaitCost& cost = costs_[{utid, server, std::move(name)}];
    ++cost.count;
    cost.total_dur += dur;
    if (cost.longest != none && dur <= cost.max_dur) return;
    cost.max_dur = dur;
    cost.longest = index;
  }

  std::vector<WaitCost> costliest_first() && {
    std::vector<WaitCost> costs;
    costs.reserve(costs_.size());
    for (auto& [key, cost] : costs_) {
      std::tie(cost.utid, std::ignore, cost.name) = key;
      costs.push_back(std::move(cost));
    }
    std::ranges::stable_sort(costs, std::greater(), &WaitCost::total_dur);
    return costs;
  }

 private:
  std::map<std::tuple<Utid, Upid, std::string>, WaitCost> costs_;
};

}  // namespace

Interval known_wait_of(const Model& m, const BinderCall& call) {
  // A call that fails gets no reply, so one with no end was still waiting only if its server was at work.
  const bool is_sure = m.slices.dur[call.slice].is_known() ||
                       (m.slices.dur[call.slice].is_open() && call.server_slice != none &&
                        m.slices.dur[call.server_slice].is_open());
  const Timestamp ts = m.slices.ts[call.slice];
  return is_sure ? reach_of_slice(m, call.slice) : Interval{ts, ts};
}

std::vector<WaitCost> binder_costs(const BinderCalls& calls, Rows chosen) {
  const Model& m = calls.model();
  WaitTotals totals;
  for (const RowId index : chosen) {
    const BinderCall& call = calls.all()[index];
    if (call.oneway) continue;
    totals.add(call.utid, calls.name_of(call), m.process_of(call.server), index,
               known_wait_of(m, call).length());
  }
  return std::move(totals).costliest_first();
}

std::vector<WaitCost> lock_costs(const Model& m, std::span<const LockWait> waits, Rows chosen) {
  WaitTotals totals;
  for (const RowId index : chosen) {
    const RowId slice = waits[index].slice;
    totals.add(waits[index].utid, std::string(m.base_names().of(slice)), none, index,
               known_part_of_slice(m, slice).length());
  }
  return std::move(totals).costliest_first();
}

bool is_unnamed_call(std::string_view name) {
  return name.starts_with("code ") || name == "binder transaction";
}

std::string call_in_words(const BinderCalls& calls, const BinderCall& call) {
  const std::string name = calls.name_of(call);
  const std::string server(calls.server_name_of(call));
  if (!is_unnamed_call(name)) return server.empty() ? name : name + " in " + server;
  return (server.empty() ? "a call" : "a call to " + server) +
         (name.starts_with("code ") ? " (transaction " + name + ")" : "");
}

}  // namespace zonetrace::trace
