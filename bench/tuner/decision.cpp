// What one decision with its report costs, as a ratio to two bare reads of the cycle counter. Each round is
// measured beside its own baseline, and the median ratio is printed.
#include <cstdio>
#include <thread>
#include <vector>

#include "runtime/profiler/cycle_counter.hpp"
#include "timing.hpp"
#include "worlds.hpp"

namespace {

using namespace zonetrace;

constexpr int rounds = 101;
constexpr int decisions_in_a_round = 8192;

void two_reads() {
  const std::uint64_t start = zones::cycle_counter::read();
  const std::uint64_t end = zones::cycle_counter::read();
  asm volatile("" : : "r"(start), "r"(end));
}

void measure(const char* name, auto decide) {
  std::vector<double> times, ratios;
  for (int round = 0; round < rounds; ++round) {
    const double baseline = nanoseconds_each([] { two_reads(); }, decisions_in_a_round);
    std::size_t step = 0;
    times.push_back(nanoseconds_each([&] { decide(step++); }, decisions_in_a_round));
    ratios.push_back(times.back() / baseline);
  }
  std::printf("%-42s %5.2fx %6.0f ns\n", name, median(ratios), median(times));
}

}  // namespace

int main() {
  // Until a process has had a second thread, glibc's mutexes skip their atomic instructions.
  std::thread([] {}).join();
  worlds::NoiseSource source({.sigma = 0.1, .spike_rate = 0.01}, 1);
  std::vector<double> noise(decisions_in_a_round);
  for (double& factor : noise) factor = source.next();

  const auto choosing = [&](const char* name, auto context_at) {
    Choice choice("choice", worlds::option_names(5));
    measure(name, [&](std::size_t step) {
      const Pick pick = choice.pick(context_at(step));
      choice.report(pick, static_cast<double>(pick.index + 4) * noise[step]);
    });
  };
  choosing("Choice: pick and report", [](std::size_t) { return Context{}; });
  choosing("Choice: the same with 8 sizes and a key", [](std::size_t step) {
    return Context{std::uint64_t{16} << step % 8, "shadows"};
  });

  Fit fit("fit", {{"tile", 1, 64}, {"threads", 1, 8}});
  measure("Fit of two: pick and report", [&](std::size_t step) {
    const Pick pick = fit.pick();
    fit.report(pick, (20 + std::abs(pick.values[0] - 20) + std::abs(pick.values[1] - 3)) * noise[step]);
  });

  Budget budget("budget", {"quality", 1, 64}, 40.0);
  measure("Budget: pick and report", [&](std::size_t step) {
    const Pick pick = budget.pick();
    budget.report(pick, pick.value * noise[step]);
  });

  Choice timed("timed", {"one", "other"});
  measure("Choice: run, which reads the clock too", [&](std::size_t) { timed.run([] {}, [] {}); });
  timed.freeze();
  measure("Choice: run, frozen", [&](std::size_t) { timed.run([] {}, [] {}); });
}
