// Whether the profiler tells the truth about planted work, and whether its memory stays the same.
#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "zonetrace/profiler.hpp"

namespace {

using namespace std::chrono_literals;
using Steady = std::chrono::steady_clock;

void spin_until(Steady::time_point end) {
  while (Steady::now() < end) continue;
}

/// Each period is 70% "a", 20% "b" and 10% "c". With `exact`, every one is 1 ms on the dot.
void measure_shares(const char* name, bool exact) {
  zonetrace::Profiler profiler;
  if (!profiler.start_sampling(1ms)) std::abort();
  std::mt19937 random(1);
  for (Steady::time_point start = Steady::now(); profiler.ticks() < 5000;) {
    const auto tenth = exact ? 100us : std::chrono::microseconds(20 + random() % 600);
    for (const auto& [zone, tenths] : {std::pair("a", 7), std::pair("b", 2), std::pair("c", 1)}) {
      const zonetrace::Zone timed(profiler, zone);
      spin_until(start += tenth * tenths);
    }
  }
  profiler.stop_sampling();

  const std::vector<zonetrace::PathStats> paths = profiler.paths();
  double time = 0, samples = 0, worst = 0;
  for (const auto& path : paths) {
    time += static_cast<double>(path.self.count());
    samples += static_cast<double>(path.samples);
  }
  std::printf("%s, %.0f samples\n", name, samples);
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const double planted[] = {70, 20, 10};
    const double timed = 100 * static_cast<double>(paths[i].self.count()) / time;
    const double sampled = 100 * static_cast<double>(paths[i].samples) / samples;
    worst = std::max({worst, std::abs(timed - planted[i]), std::abs(sampled - planted[i])});
    std::printf("  planted %2.0f%%   timed %5.2f%%   sampled %5.2f%%\n", planted[i], timed, sampled);
  }
  std::printf("  worst error %.2f points   target 2%s\n", worst, worst > 2 ? ": MISSED" : "");
}

void run_zones(long count) {
  for (long i = 0; i < count / 2; ++i) {
    ZT_ZONE("outer");
    ZT_ZONE("inner");
  }
}

std::size_t heap_bytes() {
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

void measure_memory() {
  const std::size_t before = heap_bytes();
  run_zones(1000);
  const std::size_t early = heap_bytes();
  run_zones(100'000'000);
  const std::size_t late = heap_bytes();
  std::printf("heap after 1,000 zones: %zu bytes; after 100 million: %zu%s\n", early - before, late - before,
              late != early ? ": MISSED" : "");
}

}  // namespace

int main() {
  measure_memory();
  measure_shares("periods of 0.2 to 6 ms", false);
  measure_shares("a period of exactly 1 ms", true);
}
