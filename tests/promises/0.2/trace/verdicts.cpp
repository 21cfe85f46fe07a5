#include <zonetrace/compare.hpp>
#include <zonetrace/profiler.hpp>

#include "../../0.1/check.h"

static zonetrace::Run run_of(int milliseconds) {
  zonetrace::Profiler profiler;
  profiler.add_span("GPU", "frame", std::chrono::steady_clock::now(),
                    std::chrono::milliseconds(milliseconds));
  return {profiler.snapshot()};
}

int main() {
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
