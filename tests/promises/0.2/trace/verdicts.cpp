#include <zonetrace/compare.hpp>
#include <zonetrace/convert.hpp>
#include <zonetrace/profiler.hpp>
#include <zonetrace/view.hpp>

#include "../../0.1/check.h"

static zonetrace::Run run_of(int milliseconds) {
  zonetrace::Profiler profiler;
  profiler.add_span("GPU", "frame", std::chrono::steady_clock::now(),
                    std::chrono::milliseconds(milliseconds));
  return {profiler.snapshot()};
}

static void keep_private_things() {
  const auto recorded =
      zonetrace::Trace::from_bytes("# zonetrace fact: command=game --token=1\na-1 [000] 1.0: tick: x\n")
          .value();
  const auto command_of = [](const zonetrace::Result<zonetrace::Trace>& trace) {
    return trace->query("select value from metadata where name = 'command'")->at(0, 0).text();
  };
  CHECK(command_of(zonetrace::cut(recorded, {})) == "game");
  CHECK(command_of(zonetrace::cut(recorded, {}, {.keep_names = true, .keep_arguments = true})) ==
        "game --token=1");
  std::string page;
  const auto sink = [&](std::string_view piece) -> zonetrace::Result<void> {
    page += piece;
    return {};
  };
  CHECK(zonetrace::write_page(recorded, sink, {.keep_names = true, .keep_arguments = true}));
  CHECK(command_of(zonetrace::Trace::from_bytes(page)) == "game --token=1");
}

int main() {
  keep_private_things();
  using zonetrace::Verdict;
  const zonetrace::DiffRules gate{.fail_above = 10};
  CHECK(!zonetrace::diff(run_of(10), run_of(20))->verdict);
  CHECK(zonetrace::diff(run_of(10), run_of(10), {}, gate)->verdict == Verdict::passed);
  CHECK(zonetrace::diff(run_of(10), run_of(20), {}, gate)->verdict == Verdict::failed);
  const zonetrace::Comparison noisy =
      zonetrace::diff_sets({run_of(7), run_of(10), run_of(13)}, {run_of(9), run_of(12), run_of(15)}, {}, gate)
          .value();
  CHECK(noisy.verdict == Verdict::unknown && !noisy.failures.empty());
}
