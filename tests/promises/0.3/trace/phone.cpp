// What the user saw, logs, and several files on one timeline.
#include <zonetrace/convert.hpp>
#include <zonetrace/reports.hpp>
#include <zonetrace/trace.hpp>

#include "program.hpp"

namespace phone {

const char* const markers =
    "app-7 (7) [000] .... 1.000: tracing_mark_write: B|7|VerifyClass a.B\n"
    "app-7 (7) [000] .... 1.020: tracing_mark_write: E|7\n";
const char* const lines =
    "1700000000.005     7     7 I Tag     : started\n"
    "1700000000.010     7     7 E Tag     : failed\n";

const Checks of_verdicts([] {
  const zonetrace::Trace trace = zonetrace::Trace::from_bytes(markers).value();
  CHECK(trace.explain({}, 1)->diagnoses.at(0, "diagnosis") == zonetrace::Value("class_loading"));
  CHECK(trace.surfaces()->empty() && trace.input_events()->empty());
  const zonetrace::Summary summary = trace.summary().value();
  CHECK(!summary.headline.columns().empty() && summary.sections.empty());
  CHECK(!to_string(summary, "trace", {}, true)->empty());
});

const Checks of_logs([] {
  const zonetrace::MergeInput kernel{.trace = zonetrace::Trace::from_bytes(markers).value(), .name = "trace"};
  const zonetrace::MergeInput log{.trace = zonetrace::Trace::from_bytes(lines).value(),
                                  .name = "log",
                                  .offset = -1'699'999'999'000'000'000};
  const zonetrace::Trace both = zonetrace::merge({kernel, log}).value();
  CHECK(both.explain({}, 1)->log.row_count() == 2);
  const zonetrace::Table errors =
      both.logs({}, zonetrace::LogSearch{.priority = "E", .texts = {"FAIL"}}).value();
  CHECK(errors.row_count() == 1 && errors.at(0, "ts") == zonetrace::Value(1'010'000'000));
  std::string text;
  CHECK(zonetrace::write_log(both, errors, {}, [&](std::string_view piece) {
    text += piece;
    return zonetrace::Result<void>();
  }));
  CHECK(text.find("failed") != std::string::npos);
});

const Checks of_weights([] {
  const zonetrace::Run run{zonetrace::Trace::from_bytes(markers).value()};
  for (const auto weight :
       {zonetrace::ZoneWeight::bytes, zonetrace::ZoneWeight::live_bytes, zonetrace::ZoneWeight::cpu})
    CHECK(!zonetrace::hot_spots(run, {.weight = weight}));
  zonetrace::TableBuilder sizes({{"size", zonetrace::Unit::bytes}});
  CHECK(std::move(sizes).finish().columns()[0].unit == zonetrace::Unit::bytes);
});

}  // namespace phone
