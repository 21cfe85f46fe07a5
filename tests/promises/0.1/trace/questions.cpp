#include <algorithm>
#include <zonetrace/batch.hpp>
#include <zonetrace/trace.hpp>

#include "program.hpp"

using zonetrace::Filter;
using zonetrace::Table;
using zonetrace::Trace;

static void ask_for_rows(const Trace& trace) {
  const std::vector<std::string> names = Trace::table_names();
  CHECK(std::count(names.begin(), names.end(), "sched_latency") == 1);
  CHECK(trace.table("cpu")->at(3, "class") == "performance");
  CHECK(trace.table("nothing").error().kind == zonetrace::ErrorKind::bad_argument);

  const Filter mixer{
      .processes = {"4100"}, .threads = {"Audio*"}, .cpus = {0}, .from = "+20ms", .to = "5120.03"};
  CHECK(trace.processes(mixer)->at(0, "name") == "com.example.player" &&
        trace.threads(mixer)->at(0, "tid") == 4130);
  CHECK(trace.sched(mixer)->at(0, "dur") == 815'000 &&
        trace.slices({.threads = {"4130"}})->at(0, "name") == "mix");
  CHECK(trace.events({.names = {"sched_blocked_reason"}})->at(0, "ts") == 5120'033'071'000);
  CHECK(trace.states({.names = {"D"}})->at(0, "dur") == 14'880'000);
  CHECK(trace.counters({.names = {"queued samples"}})->at(0, "value") == 960);
}

static void ask_why(const Trace& trace) {
  const Table frames = trace.frames().value();
  CHECK(frames.row_count() == 3 && frames.at(1, "missed") == 1 && frames.at(0, "missed") == 0);
  CHECK(trace.frames({}, 1'000'000)->at(0, "missed") == 1 && trace.startups()->at(0, "dur") == 8'740'000);

  const auto slow = static_cast<std::uint64_t>(frames.at(1, "slice_id").integer());
  const zonetrace::WhyRequest request{.filter = {}, .slices = {slow}};
  CHECK(trace.why(request)->at(0, "cause") == "io" && trace.why_chain(request)->at(1, "tid") == 57);
  CHECK(trace.why_typical(request)->at(0, "in_slice") == "read playlist" && !trace.why()->empty());
  const zonetrace::Explanation all = trace.explain(request, 1).value();
  CHECK(all.subjects.at(0, "dur") == 23'490'000 && all.causes.at(0, "dur") == 14'880'000);
  CHECK(all.chain.at(0, "slice_id") == slow && all.typical.at(0, "instances") == 3);

  const zonetrace::Summary summary = trace.summary().value();
  CHECK(summary.overview.at(0, "cpus") == 4 && summary.cpus.row_count() == 4 &&
        summary.processes.at(0, "pid") == 4100);
  CHECK(summary.diagnostics.find_column("harmful") && summary.hints.find_column("advice"));
  CHECK(!summary.metadata.empty() && summary.findings.at(0, "cost").integer() > 0);
}

static void ask_in_sql(const Trace& trace) {
  CHECK(trace.query("select count(*) from slice where name = ? and dur > ?", {"layout", 10'000'000})
            ->at(0, 0) == 1);
  zonetrace::Sql sql = trace.sql({.threads = {"4130"}}).value();
  CHECK(sql.query("create view mixes as select * from slice where name = 'mix'"));
  sql.interrupt();
  CHECK(sql.query("select count(*) from mixes where dur > ?", {0})->at(0, 0) == 3 && !sql.query("selekt"));
  CHECK(zonetrace::Sql::is_complete("select 1;") && !zonetrace::Sql::is_complete("select"));
}

static void ask_many() {
  const std::vector<std::string> stored = zonetrace::find_traces({STORED}).value();
  CHECK(std::count(stored.begin(), stored.end(), player) == 1);

  const zonetrace::BatchOptions options{
      .filter = {.names = {"mix"}}, .parameters = {0}, .load = {.threads = 2}};
  std::vector<zonetrace::BatchAnswer> answers;
  CHECK(zonetrace::query_each({player, "no such file"}, "select count(*) n from slice where dur > ?", options,
                              [&](zonetrace::BatchAnswer answer) {
                                answers.push_back(std::move(answer));
                                return zonetrace::Result<void>();
                              }));
  CHECK(answers.size() == 2 && answers[0].path == player && answers[0].warnings.empty() && !answers[1].rows);
  CHECK(answers[0].rows->at(0, "trace") == player && answers[0].rows->at(0, "n") == 3);
}

void use_questions(const Trace& trace) {
  ask_for_rows(trace);
  ask_why(trace);
  ask_in_sql(trace);
  ask_many();
}
