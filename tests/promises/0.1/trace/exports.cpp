#include <filesystem>
#include <zonetrace/convert.hpp>
#include <zonetrace/view.hpp>

#include "program.hpp"

using zonetrace::Trace;
using zonetrace::TraceFormat;

static zonetrace::Value time_in_mixes(const Trace& trace) {
  return trace.query("select sum(dur) from slice where name = 'mix'")->at(0, 0);
}

void use_exports(const Trace& trace) {
  CHECK(zonetrace::trace_format_named("chrome") == TraceFormat::chrome);
  CHECK(zonetrace::trace_format_of_path("a.pftrace") == TraceFormat::perfetto);
  for (const TraceFormat format : {TraceFormat::perfetto, TraceFormat::chrome, TraceFormat::systrace}) {
    std::string bytes;
    CHECK(zonetrace::convert(trace, format, into(bytes)));
    CHECK(time_in_mixes(Trace::from_bytes(bytes).value()) == 2'261'000);
  }

  const zonetrace::Filter within_a_mix{.names = {"mix"}, .from = "+4100us", .to = "+4200us"};
  const zonetrace::CutOptions whole{.whole_slices = true};
  CHECK(time_in_mixes(zonetrace::cut(trace, within_a_mix, whole).value()) == 738'000);
  const zonetrace::Conversion written =
      convert(trace, TraceFormat::sqlite, "cut.db", within_a_mix, {}).value();
  CHECK(!written.notes.empty() && std::filesystem::file_size("cut.db") > 0);

  std::string page;
  const zonetrace::ViewOptions options{.title = "My title", .max_events = 1000};
  CHECK(zonetrace::write_page(trace, into(page), options, {.threads = {"Audio Mixer"}}) &&
        has(page, "My title"));
  CHECK(time_in_mixes(Trace::from_bytes(page, {.threads = 1}).value()) == 2'261'000);
  CHECK(!zonetrace::write_page(trace, into(page), {.max_events = 1}));
}
