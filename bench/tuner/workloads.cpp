// The examples' workloads, beside an oracle, each fixed choice, epsilon-greedy and UCB1. Policies learn from
// wall time, as in a product. Sorts and blurs are scored by CPU time, which other programs disturb less.
// usage: tuner_workloads_bench [FIRST_SEED]
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <numeric>

#include "baselines.hpp"
#include "timing.hpp"
#include "tuner/blur.hpp"
#include "tuner/ropes.hpp"
#include "tuner/sorts.hpp"

namespace {

using namespace zonetrace;
using worlds::Bandit;

constexpr Bandit::Setting greedy_setting{.boldness = 0.03};
constexpr Bandit::Setting ucb_setting{.ucb = true, .boldness = 0.2};

/// Never 0, as the baselines take its logarithm.
double wall_time(auto work) { return nanoseconds_each(work) + 1; }

double cpu_time(auto work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start);
}

double quantile(std::vector<double> values, double share) {
  std::sort(values.begin(), values.end());
  return values[static_cast<std::size_t>(share * static_cast<double>(values.size() - 1))];
}

namespace sorting {

using example::Keys;
constexpr std::array sorts = {example::standard_sort, example::insertion_sort, example::radix_sort};
constexpr std::size_t size_classes = 13;

std::size_t class_of(Keys keys) { return std::bit_width(keys.size()); }

/// The fastest sort for each class of size, found beforehand.
std::array<std::size_t, size_classes> oracle_table(std::mt19937_64& random) {
  std::array<std::array<std::vector<double>, sorts.size()>, size_classes> times;
  for (auto& keys : example::mixed_arrays(random, 40'000)) {
    const std::size_t sort = random() % sorts.size();
    times[class_of(keys)][sort].push_back(wall_time([&] { sorts[sort](keys); }) /
                                          static_cast<double>(keys.size()));
  }
  const auto typical = [](const std::vector<double>& all) { return all.empty() ? HUGE_VAL : median(all); };
  std::array<std::size_t, size_classes> table{};
  for (std::size_t size = 0; size < size_classes; ++size) {
    for (std::size_t sort = 0; sort < sorts.size(); ++sort) {
      if (typical(times[size][sort]) < typical(times[size][table[size]])) table[size] = sort;
    }
  }
  return table;
}

void compare(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto table = oracle_table(random);
  Choice choice("sort", {"standard", "insertion", "radix"}, {.seed = seed});
  const auto bandit_for_each_size = [&](const Bandit::Setting& setting) {
    return [bandits = std::vector(size_classes, Bandit(sorts.size(), setting, seed))](Keys keys) mutable {
      Bandit& bandit = bandits[class_of(keys)];
      const Pick pick = bandit.pick();
      bandit.report(pick, wall_time([&] { sorts[pick.index](keys); }) / static_cast<double>(keys.size()));
    };
  };
  struct Policy {
    const char* name;
    std::function<void(Keys)> sort;
    double time = 0;
  };
  std::vector<Policy> policies = {{"oracle", [&](Keys keys) { sorts[table[class_of(keys)]](keys); }},
                                  {"tuner",
                                   [&](Keys keys) {
                                     choice.run(
                                         {.size = keys.size()}, [&] { sorts[0](keys); },
                                         [&] { sorts[1](keys); }, [&] { sorts[2](keys); });
                                   }},
                                  {"always standard", sorts[0]},
                                  {"always insertion", sorts[1]},
                                  {"always radix", sorts[2]},
                                  {"epsilon-greedy", bandit_for_each_size(greedy_setting)},
                                  {"UCB1", bandit_for_each_size(ucb_setting)}};

  for (std::size_t batch = 0; batch < 50; ++batch) {
    const auto arrays = example::mixed_arrays(random, 2000);
    for (std::size_t turn = 0; turn < policies.size(); ++turn) {
      Policy& policy = policies[(batch + turn) % policies.size()];
      auto copies = arrays;
      policy.time += cpu_time([&] {
        for (auto& keys : copies) policy.sort(keys);
      });
    }
  }
  std::puts("Sorting 100,000 arrays of mixed sizes: time over the oracle's, learning and deciding included");
  for (const Policy& policy : policies)
    std::printf("  %-18s %5.2fx\n", policy.name, policy.time / policies[0].time);
}

}  // namespace sorting

void compare_tiles(std::uint64_t first_seed) {
  example::Blur blur;
  const Range range("tile", 4, 256, 4);
  const std::size_t count = range.values.size();
  std::vector<std::vector<double>> times(count);
  const auto search_all = [&] {
    for (std::size_t turn = 0; turn < 3 * count; ++turn) {
      const std::size_t index = turn * 27 % count;
      times[index].push_back(cpu_time([&] { blur.run(range.values[index]); }));
    }
  };
  const auto learn = [&](auto policy) {
    std::vector<std::size_t> picks;
    for (int trial = 0; trial < 300; ++trial) {
      const Pick pick = policy.pick();
      policy.report(pick, wall_time([&] { blur.run(range.values[pick.index]); }));
      picks.push_back(pick.index);
    }
    picks.push_back(policy.best().index);
    return picks;
  };
  constexpr std::array names = {"tuner", "epsilon-greedy", "UCB1"};
  std::array<std::vector<std::vector<std::size_t>>, names.size()> histories;
  for (std::uint64_t seed = first_seed; seed < first_seed + 5; ++seed) {
    search_all();
    histories[0].push_back(learn(Fit("blur", {range}, {.seed = seed})));
    histories[1].push_back(learn(Bandit(count, greedy_setting, seed)));
    histories[2].push_back(learn(Bandit(count, ucb_setting, seed)));
  }

  std::vector<double> costs(count);
  for (std::size_t i = 0; i < count; ++i) costs[i] = quantile(times[i], 0.25);
  const auto best = std::min_element(costs.begin(), costs.end());
  std::printf("\nBlur, 300 trials: cost over that of tile=%d, the best of an exhaustive search\n",
              range.values[best - costs.begin()]);
  std::printf("  %-18s %.2fx; the worst tile %.2fx\n", "the median tile", quantile(costs, 0.5) / *best,
              quantile(costs, 1) / *best);
  for (std::size_t policy = 0; policy < names.size(); ++policy) {
    std::printf("  %-18s", names[policy]);
    std::vector<double> trials;
    for (const auto& picks : histories[policy]) {
      std::printf(" %3d: %.2fx", range.values[picks.back()], costs[picks.back()] / *best);
      for (const std::size_t index : picks) trials.push_back(costs[index] / *best);
    }
    std::printf("; on the way %.2fx\n",
                std::reduce(trials.begin(), trials.end()) / static_cast<double>(trials.size()));
  }
}

// The oracle is known only afterwards: under each load, the most iterations that 99% of the frames had room
// for.
void hold_budget() {
  constexpr double limit = 2e6;
  constexpr int frames = 1500;
  example::Ropes ropes(40);
  Budget solver("solver", {"iterations", 1, 200}, limit);
  double over = 0, quality = 0, oracle = 0, ceiling = 0;
  for (int load = 0; load < 2; ++load, ropes.add(20)) {
    std::vector<double> room;
    for (int frame = 0; frame < frames; ++frame) {
      const Pick pick = solver.pick();
      const double time = wall_time([&] { ropes.step(pick.value); });
      solver.report(pick, time);
      over += time > limit ? 1 : 0;
      quality += pick.value;
      room.push_back(pick.value * limit / time);
    }
    oracle += frames * std::floor(quantile(room, 0.01));
    ceiling += frames * quantile(room, 0.5);
  }
  std::printf(
      "\nRopes in 2 ms, under a load that steps up by half: %.1f%% of frames over, at %.0f%% of the "
      "oracle's\n"
      "iterations, and %.0f%% of those that would fill the median frame\n",
      100 * over / (2 * frames), 100 * quality / oracle, 100 * quality / ceiling);
}

}  // namespace

int main(int argc, char** argv) {
  const std::uint64_t seed = argc > 1 ? std::strtoull(argv[1], nullptr, 10) : 1;
  sorting::compare(seed);
  compare_tiles(seed);
  hold_budget();
}
