#include <fmt/core.h>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/android/display.hpp"
#include "trace/analysis/android/startups.hpp"
#include "trace/analysis/choose_subjects.hpp"
#include "trace/analysis/findings/findings.hpp"
#include "trace/analysis/results.hpp"
#include "trace/analysis/summary.hpp"
#include "trace/analysis/why/why.hpp"
#include "trace/export/view/contents.hpp"
#include "trace/export/view/json.hpp"

namespace zonetrace::trace::page {
namespace {

/// With where each was worst. Those that point to a thread are appended to `stretches`, to be explained.
Table placed_findings(Explainer& explainer, std::vector<Subject>& stretches) {
  TableBuilder table({{"kind"},
                      {"cost", Unit::duration},
                      {"detail"},
                      {"command"},
                      {"from", Unit::timestamp},
                      {"to", Unit::timestamp},
                      {"utid"},
                      {"cpu"},
                      {"frame"},
                      {"subject"},
                      {"diagnosis"},
                      {"advice"}});
  for (const auto& [kind, cost, detail, command, worst, diagnosis, advice, impact, felt_dur] :
       ranked_findings(explainer, {})) {
    const RowId subject =
        worst.utid == none ? none : static_cast<RowId>(explainer.model().slices.ts.size() + stretches.size());
    if (worst.utid != none) stretches.push_back({none, worst.utid, worst.span});
    table.add_row({kind, cost, detail, command, worst.span.from, worst.span.to, id_or_null(worst.utid),
                   id_or_null(worst.cpu), id_or_null(worst.frame), id_or_null(subject), name_of(diagnosis),
                   advice});
  }
  return std::move(table).finish();
}

/// A slow frame that no slice spans, such as a game's, is explained by the thread that held it up.
Table frame_stretches(Display& display, std::vector<Subject>& stretches) {
  const Model& m = display.model();
  TableBuilder table({{"frame"}, {"subject"}, {"utid"}, {"command"}});
  for (std::size_t id = 0; id < display.frames().size(); ++id) {
    const Frame& frame = display.frames()[id];
    if (frame.kind != Frame::Kind::buffer && !frame.slices.empty()) continue;
    const Utid utid =
        frame.missed == true || frame.has_drops() ? display.verdict(frame).value_or(Verdict()).utid : none;
    if (utid == none || frame.span.length() == 0) continue;
    table.add_row(
        {id, m.slices.ts.size() + stretches.size(), utid,
         fmt::format("zonetrace why FILE --thread {} --from {} --to {}", m.threads[utid].tid,
                     text::format_timestamp(frame.span.from), text::format_timestamp(frame.span.to))});
    stretches.push_back({none, utid, frame.span});
  }
  return std::move(table).finish();
}

}  // namespace

Page answers_of(const Model& m, const std::vector<std::string>& notes) {
  constexpr std::size_t processes_shown = 8;
  const Summary summary = summarise(m, {});
  Explainer explainer(m);
  std::vector<Subject> slowest = subjects_of(m, {}).list;
  std::erase_if(slowest, [](const Subject& one) { return one.slice == none; });
  TableBuilder causes({{"slice_id"}, {"cause"}});
  for (const Subject& one : slowest) causes.add_row({one.slice, main_cause(explainer, {&one, 1}).cause});
  Display display(explainer);
  std::vector<Subject> stretches;
  const auto json = [&](const Table& table) { return json_of_table(table, m.first_ts()); };
  const std::string tables = json_object({{"overview", json(summary.overview)},
                                          {"cpus", json(summary.cpus)},
                                          {"processes", json(summary.processes.head(processes_shown))},
                                          {"diagnostics", json(summary.diagnostics)},
                                          {"hints", json(summary.hints)},
                                          {"metadata", json(summary.metadata)},
                                          {"findings", json(placed_findings(explainer, stretches))},
                                          {"headline", json(summary.headline)},
                                          {"sections", json(summary.sections)},
                                          {"slowest", json(std::move(causes).finish())},
                                          {"frames", json(frames_table(display, {}))},
                                          {"frame_stretches", json(frame_stretches(display, stretches))},
                                          {"startups", json(startups_table(explainer, {}))}});
  Page page;
  page.add_json("answers.json", json_object({{"origin", json_of_text(std::to_string(m.first_ts()))},
                                             {"dur", std::to_string(m.last_ts() - m.first_ts())},
                                             {"notes", json_of_texts(notes)},
                                             {"tables", tables}}));
  add_explanations(page, explainer, slowest, stretches);
  return page;
}

}  // namespace zonetrace::trace::page
