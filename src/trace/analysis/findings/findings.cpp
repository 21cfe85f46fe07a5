#include "trace/analysis/findings/findings.hpp"

#include "trace/analysis/view_maker.hpp"

namespace zonetrace::trace {
namespace {

void sort_by_cost(Findings& findings) {
  std::stable_sort(findings.begin(), findings.end(),
                   [](const Finding& a, const Finding& b) { return a.cost > b.cost; });
}

}  // namespace

Findings ranked_findings(Explainer& explainer, const Filter& filter, std::size_t most_of_a_kind) {
  Selector selector(explainer.model(), filter);
  Findings all;
  for (const FindingRule& rule : finding_rules()) {
    Findings found = rule.find(explainer, selector);
    std::erase_if(found, [](const Finding& finding) { return finding.cost < least_cost; });
    sort_by_cost(found);
    found.resize(std::min(found.size(), most_of_a_kind));
    for (Finding& finding : found) all.emplace_back(std::move(finding)).kind = rule.kind;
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
