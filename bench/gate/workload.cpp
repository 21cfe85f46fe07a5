// A game's loop with a planted regression, for trial.py. It does a fixed amount of work, so a busy machine
// slows it.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <string_view>

#include "zonetrace/profiler.hpp"

namespace {

/// Roughly, on a CPU of 3 GHz.
constexpr double steps_per_microsecond = 600;
constexpr double microseconds_per_run = 130'000;

volatile std::uint64_t kept = 1;

void work(double microseconds) {
  std::uint64_t state = kept;
  for (auto steps = static_cast<std::int64_t>(microseconds * steps_per_microsecond); steps > 0; --steps)
    state = (state ^ state >> 29) * 0xbf58476d1ce4e5b9U;
  kept = state;
}

/// `physics` is 65% of the run. Frames differ in their work by up to 20%, as real ones do.
void play(std::string_view change, double frame_length) {
  const int frames = std::max(static_cast<int>(microseconds_per_run / frame_length), 1);
  std::minstd_rand random(1);
  std::uniform_real_distribution<double> variation(0.8, 1.2);
  for (int frame = 0; frame < frames; ++frame) {
    ZT_ZONE("frame");
    const double length = frame_length * variation(random);
    {
      ZT_ZONE("input");
      work(0.02 * length);
    }
    for (int calls = change == "more_calls" && frame % 5 == 0 ? 2 : 1; calls > 0; --calls) {
      ZT_ZONE("physics");
      work((change == "slower" ? 1.15 : 1) * 0.65 * length);
      if (change == "stall" && frame == frames / 2) work(0.2 * 0.65 * microseconds_per_run);
    }
    {
      ZT_ZONE("render");
      work(0.25 * length);
    }
    ZT_ZONE("audio");
    work(0.08 * length);
  }
}

}  // namespace

int main(int count, char** words) {
  const double frame_length = count == 4 ? std::strtod(words[2], nullptr) : 0;
  if (!(frame_length >= 1)) {
    std::fputs("usage: gate_workload same|slower|more_calls|stall MICROSECONDS_PER_FRAME OUTPUT_STEM\n",
               stderr);
    return 2;
  }
  zonetrace::Profiler& profiler = zonetrace::profiler();
  if (!profiler.start_timeline()) return 1;
  play(words[1], frame_length);
  const std::string stem = words[3];
  return profiler.snapshot().write_json(stem + ".profile.json") &&
                 profiler.write_timeline(stem + ".trace.json")
             ? 0
             : 1;
}
