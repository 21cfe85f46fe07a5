#include "trace/analysis/findings/findings.hpp"

#include "trace/analysis/results.hpp"

namespace zonetrace::trace {

Findings ranked_findings(Explainer& explainer, const Filter& filter, std::size_t most_of_a_kind) {
  Selector selector(explainer.model(), filter);
  Findings all;
  for (const FindingRule& rule : finding_rules()) {
    Findings found = rule.find(explainer, selector);
    std::erase_if(found, [](const Finding& finding) { return finding.cost < least_cost; });
    std::ranges::stable_sort(found, std::greater(), &Finding::cost);
    found.resize(std::min(found.size(), most_of_a_kind));
    for (Finding& finding : found) all.emplace_back(std::move(finding)).kind = rule.kind;
  }
  std::ranges::stable_sort(all, std::greater(), &Finding::cost);
  return all;
}

TableSchema finding_schema() {
  TableSchema t("finding", "something that looks wrong, costliest first");
  t.add("kind", as::label, "such as `long_wait` or `missed_frames`");
  t.add("cost", as::duration, "the time that it took from its victim");
  t.add("detail", as::text, "the same in words");
  t.add("command", as::text, "the command that shows more");
  t.add("ts", as::time, "when it was worst");
  t.add("pid", as::pid, "the victim's process");
  t.add("tid", as::tid, "the victim's thread");
  return t;
}

Table findings_table(Explainer& explainer, const Filter& filter, std::size_t most_of_a_kind) {
  const Model& m = explainer.model();
  TableBuilder table(finding_schema().result_columns());
  for (const auto& [kind, cost, detail, command, worst] :
       ranked_findings(explainer, filter, most_of_a_kind)) {
    table.add_row({kind, cost, detail, command, worst.span.from,
                   worst.pid ? Value(*worst.pid) : pid_of(m, m.process_of(worst.utid)),
                   tid_of(m, worst.utid)});
  }
  return std::move(table).finish();
}

}  // namespace zonetrace::trace
