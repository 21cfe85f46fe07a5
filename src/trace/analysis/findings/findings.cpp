#include "trace/analysis/findings/findings.hpp"

#include <fmt/core.h>

#include <map>

#include "trace/analysis/android/frames.hpp"
#include "trace/analysis/findings/finding.hpp"

namespace zonetrace::trace {
namespace {

constexpr std::size_t most_of_a_kind = 3;

/// The cost is the time past the budget.
Findings missed_frames(Explainer& explainer, Filter filter) {
  filter.names.clear();
  const Table frames = frames_table(explainer, filter, std::nullopt);
  std::map<std::int64_t, std::pair<Trouble, Value>> processes;
  for (std::size_t row = 0; row < frames.row_count(); ++row) {
    if (frames.at(row, "missed") != Value(1) || frames.at(row, "pid").is_null()) continue;
    auto& [trouble, name] = processes[frames.at(row, "pid").integer()];
    trouble.add({}, frames.at(row, "dur").integer() - frames.at(row, "budget").integer());
    name = frames.at(row, "process_name");
  }
  Findings findings;
  for (const auto& [pid, missed] : processes) {
    findings.push_back(
        {"missed_frames", missed.first.cost,
         fmt::format("{} ({}) missed {}", missed.second.is_null() ? "a process" : missed.second.text(), pid,
                     text::format_count(missed.first.count, "frame")),
         fmt::format("zonetrace frames FILE --process {}", pid)});
  }
  return findings;
}

void sort_by_cost(Findings& findings) {
  std::stable_sort(findings.begin(), findings.end(),
                   [](const Finding& a, const Finding& b) { return a.cost > b.cost; });
}

}  // namespace

Table findings_table(Explainer& explainer, const Filter& filter) {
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
  TableBuilder table({{"kind"}, {"cost", Unit::duration}, {"detail"}, {"command"}});
  for (const Finding& finding : all)
    table.add_row({finding.kind, finding.cost, finding.detail, finding.command});
  return std::move(table).finish();
}

}  // namespace zonetrace::trace
