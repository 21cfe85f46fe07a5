#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <deque>
#include <functional>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include "runtime/tuner/learner.hpp"
#include "zonetrace/tuner.hpp"

// Simulated costs, for the benchmarks and the tests. Every policy meets the same noise at the same step.
namespace zonetrace::worlds {

using tuning::Random;

/// Multiplies a cost.
struct Noise {
  /// Of the log cost.
  double sigma = 0;
  /// How often a run is preempted, and takes 2 to `spike` times as long.
  double spike_rate = 0;
  double spike = 20;
  /// If set, the factor has a Pareto tail of this index.
  double pareto = 0;
  /// If set, the log cost has Student's t distribution of this many degrees.
  int degrees = 0;
  /// How often a slow spell begins. It triples the cost of about 10 runs.
  double spell_rate = 0;
};

class NoiseSource {
 public:
  NoiseSource(const Noise& noise, std::uint64_t seed) : noise_(noise), random_(seed * 7919 + 1) {}

  double next() {
    double spread = 0;
    for (int i = 0; i < noise_.degrees; ++i) spread += std::pow(normal(), 2) / noise_.degrees;
    double factor = std::exp(std::min(noise_.sigma * normal() / std::sqrt(spread > 0 ? spread : 1), 5.0));
    if (random_.fraction() < noise_.spike_rate) factor *= 2 * std::pow(noise_.spike / 2, random_.fraction());
    if (noise_.pareto > 0) factor *= std::pow(1 - random_.fraction(), -1 / noise_.pareto);
    in_spell_ = random_.fraction() < (in_spell_ ? 0.9 : noise_.spell_rate);
    return in_spell_ ? 3 * factor : factor;
  }

 private:
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - random_.fraction()));
    return radius * std::cos(2 * std::numbers::pi * random_.fraction());
  }

  Noise noise_;
  Random random_;
  bool in_spell_ = false;
};

/// Hands each report over `delay` decisions late, as a GPU does.
template <class Policy>
class Mail {
 public:
  Mail(Policy& policy, std::size_t delay) : policy_(policy), delay_(delay) {}

  void post(const Pick& pick, double cost) {
    waiting_.emplace_back(pick, cost);
    if (waiting_.size() <= delay_) return;
    policy_.report(waiting_.front().first, waiting_.front().second);
    waiting_.pop_front();
  }

 private:
  Policy& policy_;
  std::size_t delay_;
  std::deque<std::pair<Pick, double>> waiting_;
};

struct ChoiceWorld {
  std::string name;
  /// Mean costs. Each list holds for an equal part of the run, give or take a twentieth of it.
  std::vector<std::vector<double>> phases;
  Noise noise;
  std::size_t delay = 0;
  /// All costs rise by this factor over the run.
  double throttling = 1;
  /// Factors for an option's first three runs, and for a run after another option's.
  double first_runs = 1;
  double after_switch = 1;
  /// The option in this place of the lists takes ten times as long in one run of ten, at the same mean.
  int spiky = -1;
  int decisions = 10'000;
};

struct ChoiceOutcome {
  /// Total costs over the oracle's, which knows every mean and pays for no warm-up.
  double policy = 0;
  double best_fixed = 0;
  /// In the order of the world's lists.
  std::vector<int> runs;
};

inline std::vector<std::string> option_names(std::size_t count) {
  std::vector<std::string> names;
  while (names.size() < count) names.push_back("option" + std::to_string(names.size()));
  return names;
}

/// The seed also shuffles the options, so that the best is seldom the first.
template <class Policy>
ChoiceOutcome play(const ChoiceWorld& world, Policy& policy, std::uint64_t seed) {
  const std::size_t count = world.phases[0].size();
  Random random(seed);
  std::vector<std::size_t> places(count);
  for (std::size_t i = 0; i < count; ++i) {
    places[i] = i;
    std::swap(places[i], places[random.next() % (i + 1)]);
  }
  const double shift = (random.fraction() - 0.5) / 10;

  NoiseSource noise(world.noise, seed);
  Mail mail(policy, world.delay);
  ChoiceOutcome outcome{.runs = std::vector<int>(count)};
  std::vector<double> fixed(count);
  double oracle = 0;
  std::size_t last = 0;
  for (int step = 0; step < world.decisions; ++step) {
    const double time = 1.0 * step / world.decisions;
    const double phase = std::clamp(time + shift, 0.0, 0.999) * static_cast<double>(world.phases.size());
    const std::vector<double>& means = world.phases[static_cast<std::size_t>(phase)];
    const double common = noise.next() * std::pow(world.throttling, time);
    const double own_spike = (random.below(10) == 0 ? 10 : 1) / 1.9;
    const auto cost_of = [&](std::size_t place) {
      return means[place] * common * (static_cast<int>(place) == world.spiky ? own_spike : 1);
    };
    for (std::size_t place = 0; place < count; ++place) fixed[place] += cost_of(place);
    oracle += cost_of(static_cast<std::size_t>(std::min_element(means.begin(), means.end()) - means.begin()));

    const Pick pick = policy.pick();
    const std::size_t place = places[pick.index];
    const double cost = cost_of(place) * (++outcome.runs[place] <= 3 ? world.first_runs : 1) *
                        (std::exchange(last, place) != place ? world.after_switch : 1);
    outcome.policy += cost;
    mail.post(pick, cost);
  }
  outcome.policy /= oracle;
  outcome.best_fixed = *std::min_element(fixed.begin(), fixed.end()) / oracle;
  return outcome;
}

struct FitWorld {
  std::string name;
  /// Each range counts from 1 to its length.
  std::vector<int> lengths;
  /// The mean cost of some values, given those that the seed has made the best.
  std::function<double(const int* values, const int* best)> cost;
  Noise noise;
  int trials = 300;
  std::size_t delay = 0;
  /// The best values change halfway through.
  bool moves = false;
};

struct FitOutcome {
  /// The cost of what it would pick in the end, and the mean cost of its trials, over the lowest.
  double last = 0;
  double total = 0;
};

inline std::vector<Range> ranges_of(const FitWorld& world) {
  std::vector<Range> ranges;
  for (const int length : world.lengths) ranges.emplace_back("c" + std::to_string(ranges.size()), 1, length);
  return ranges;
}

template <class Policy>
FitOutcome play(const FitWorld& world, Policy& policy, std::uint64_t seed) {
  Random random(seed);
  std::vector<int> best(world.lengths.size());
  NoiseSource noise(world.noise, seed);
  Mail mail(policy, world.delay);
  const auto relative = [&](const Pick& pick) {
    return world.cost(pick.values.data(), best.data()) / world.cost(best.data(), best.data());
  };
  double total = 0;
  for (int trial = 0; trial < world.trials; ++trial) {
    if (trial == 0 || (world.moves && trial == world.trials / 2)) {
      for (std::size_t i = 0; i < best.size(); ++i) best[i] = 1 + random.below(world.lengths[i]);
    }
    const Pick pick = policy.pick();
    total += relative(pick);
    mail.post(pick, relative(pick) * noise.next());
  }
  return {relative(policy.best()), total / world.trials};
}

struct BudgetWorld {
  std::string name;
  /// Quality counts from 1 to this. The limit is 1.
  int levels = 0;
  /// The typical cost of a quality under a load of 1.
  std::function<double(int quality)> cost;
  /// Each holds for an equal part of the run.
  std::vector<double> loads;
  Noise noise;
  std::size_t delay = 0;
  int frames = 3000;
};

struct BudgetOutcome {
  /// The share of frames over the limit.
  double over = 0;
  /// Mean quality over that of an oracle that knows the load and the noise. It takes the highest quality
  /// that misses 1% of frames at most, preemptions apart.
  double quality = 0;
  /// The same for the highest fixed quality that the oracle would take under every load.
  double fixed_quality = 0;
  /// How often it turned from climbing to falling or back.
  int turns = 0;
};

inline BudgetOutcome play(const BudgetWorld& world, Budget& budget, std::uint64_t seed) {
  Noise steady = world.noise;
  steady.spike_rate = 0;
  NoiseSource sampler(steady, 0);
  std::vector<double> factors(5000);
  for (double& factor : factors) factor = sampler.next();
  std::nth_element(factors.begin(), factors.end() - 50, factors.end());
  const double rare_factor = *(factors.end() - 50);

  const double device = 0.85 + 0.3 * Random(seed).fraction();
  NoiseSource noise(world.noise, seed);
  Mail mail(budget, world.delay);
  BudgetOutcome outcome;
  double oracle_sum = 0;
  int oracle = 1, lowest = world.levels, last = 1, heading = 1;
  for (int frame = 0; frame < world.frames; ++frame) {
    const double load = device * world.loads[frame * world.loads.size() / world.frames];
    while (oracle < world.levels && load * world.cost(oracle + 1) * rare_factor <= 1) ++oracle;
    while (oracle > 1 && load * world.cost(oracle) * rare_factor > 1) --oracle;
    oracle_sum += oracle;
    lowest = std::min(lowest, oracle);

    const Pick pick = budget.pick();
    const double cost = load * world.cost(pick.value) * noise.next();
    outcome.over += cost > 1 ? 1.0 / world.frames : 0;
    outcome.quality += pick.value;
    if ((pick.value - std::exchange(last, pick.value)) * heading < 0) {
      heading = -heading;
      ++outcome.turns;
    }
    mail.post(pick, cost);
  }
  outcome.quality /= oracle_sum;
  outcome.fixed_quality = 1.0 * lowest * world.frames / oracle_sum;
  return outcome;
}

}  // namespace zonetrace::worlds
