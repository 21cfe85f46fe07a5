#include "trace/analysis/findings/findings.hpp"

#include <fmt/core.h>

#include <map>

#include "trace/analysis/android/frames.hpp"
#include "trace/analysis/view_maker.hpp"

namespace zonetrace::trace {
namespace {

/// The cost is the time past the budget.
Findings missed_frames(Explainer& explainer, Filter filter) {
  filter.names.clear();
  const Table frames = frames_table(explainer, filter, std::nullopt);
  std::map<std::int64_t, std::pair<Trouble, std::size_t>> processes;
  for (std::size_t row = 0; row < frames.row_count(); ++row) {
    if (frames.at(row, "missed") != Value(1) || frames.at(row, "pid").is_null()) continue;
    auto& [trouble, worst_row] = processes[frames.at(row, "pid").integer()];
    const Timestamp ts = frames.at(row, "ts").integer();
    const std::int64_t dur = frames.at(row, "least_dur").integer();
    trouble.add({ts, ts + dur}, std::max<std::int64_t>(dur - frames.at(row, "budget").integer(), 0));
    if (trouble.worst.from == ts) worst_row = row;
  }
  Findings findings;
  for (const auto& [pid, missed] : processes) {
    const Value name = frames.at(missed.second, "process_name");
    findings.push_back({"missed_frames",
                        missed.first.cost,
                        fmt::format("{} ({}) missed {}", name.is_null() ? "a process" : name.text(), pid,
                                    text::format_count(missed.first.count, "frame")),
                        fmt::format("zonetrace frames FILE --process {}", pid),
                        {.span = missed.first.worst,
                         .frame = static_cast<RowId>(frames.at(missed.second, "id").integer()),
                         .pid = static_cast<std::int32_t>(pid)}});
  }
  return findings;
}

void sort_by_cost(Findings& findings) {
  std::stable_sort(findings.begin(), findings.end(),
                   [](const Finding& a, const Finding& b) { return a.cost > b.cost; });
}

}  // namespace

Findings ranked_findings(Explainer& explainer, const Filter& filter, std::size_t most_of_a_kind) {
  Selector selector(explainer.model(), filter);
  Findings all;
  for (Findings kind :
       {long_waits(selector), main_threads_in_io(selector), priority_inversions(explainer, selector),
        capped_frequencies(selector), interrupt_storms(selector), missed_frames(explainer, filter)}) {
    std::erase_if(kind, [](const Finding& finding) { return finding.cost < least_cost; });
    sort_by_cost(kind);
    all.insert(all.end(), kind.begin(),
               kind.begin() + static_cast<std::ptrdiff_t>(std::min(kind.size(), most_of_a_kind)));
  }
  sort_by_cost(all);
  return all;
}

Table findings_table(Explainer& explainer, const Filter& filter, std::size_t most_of_a_kind) {
  const Model& m = explainer.model();
  TableBuilder table({{"kind"},
                      {"cost", Unit::duration},
                      {"detail"},
                      {"command"},
                      {"ts", Unit::timestamp},
                      {"pid"},
                      {"tid"}});
  for (const auto& [kind, cost, detail, command, worst] :
       ranked_findings(explainer, filter, most_of_a_kind)) {
    table.add_row({kind, cost, detail, command, worst.span.from,
                   worst.pid ? Value(*worst.pid) : pid_of(m, m.process_of(worst.utid)),
                   tid_of(m, worst.utid)});
  }
  return std::move(table).finish();
}

}  // namespace zonetrace::trace
