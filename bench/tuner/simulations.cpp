// The tuner in simulated worlds, beside an oracle, the best fixed choice, epsilon-greedy and UCB1.
// usage: tuner_simulations_bench [held-out|plain|harsh [SEEDS [--no-baselines]]]
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <string_view>

#include "baselines.hpp"
#include "held_out.hpp"

namespace {

using namespace zonetrace;
using namespace zonetrace::worlds;

struct Plan {
  Scenarios scenarios;
  int seeds;
  bool baselines;

  template <class Measure>
  auto each_seed(Measure measure) const {
    std::vector<decltype(measure(0))> results;
    results.reserve(seeds);
    for (int i = 0; i < seeds; ++i) results.push_back(measure(scenarios.first_seed + i));
    return results;
  }
};

template <class Outcome, class Member>
std::vector<double> sorted(const std::vector<Outcome>& outcomes, Member member) {
  std::vector<double> values;
  values.reserve(outcomes.size());
  for (const Outcome& outcome : outcomes) values.push_back(outcome.*member);
  std::sort(values.begin(), values.end());
  return values;
}

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

void print_excess(double ratio) {
  if (!std::isnan(ratio)) std::printf(" %7.1f%%", 100 * (ratio - 1));
}

/// For each world, a baseline's score with the one setting that does best over all of them, and with the
/// setting that does best in that world. Both are chosen with hindsight.
template <class World, class Score>
std::vector<std::pair<double, double>> hindsight(const Plan& plan, const std::vector<World>& all, bool ucb,
                                                 Score score) {
  std::vector<std::pair<double, double>> best(all.size(), {NAN, NAN});
  double best_mean = HUGE_VAL;
  for (const Bandit::Setting& setting : plan.baselines ? Bandit::grid(ucb) : std::vector<Bandit::Setting>{}) {
    std::vector<double> scores;
    scores.reserve(all.size());
    for (const World& world : all) {
      scores.push_back(mean(plan.each_seed([&](std::uint64_t seed) { return score(world, setting, seed); })));
    }
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (mean(scores) < best_mean) best[i].first = scores[i];
      best[i].second = std::fmin(best[i].second, scores[i]);
    }
    best_mean = std::min(best_mean, mean(scores));
  }
  return best;
}

void print_choices(const Plan& plan) {
  const std::vector<ChoiceWorld>& all = plan.scenarios.choices;
  const auto score = [](const ChoiceWorld& world, const Bandit::Setting& setting, std::uint64_t seed) {
    Bandit bandit(world.phases[0].size(), setting, seed);
    return play(world, bandit, seed).policy;
  };
  const auto greedy = hindsight(plan, all, false, score);
  const auto ucb = hindsight(plan, all, true, score);
  std::printf("%-38s    tuner    worst    fixed   greedy  (tuned)     UCB1  (tuned)\n",
              "Choose: cost over the oracle's");
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto outcomes = plan.each_seed([&](std::uint64_t seed) {
      Choice choice("simulated", option_names(all[i].phases[0].size()), {.seed = seed});
      return play(all[i], choice, seed);
    });
    const std::vector<double> totals = sorted(outcomes, &ChoiceOutcome::policy);
    std::printf("%-38s", all[i].name.c_str());
    for (const double ratio :
         {mean(totals), totals.back(), mean(sorted(outcomes, &ChoiceOutcome::best_fixed)), greedy[i].first,
          greedy[i].second, ucb[i].first, ucb[i].second}) {
      print_excess(ratio);
    }
    std::puts("");
  }
}

void print_fits(const Plan& plan) {
  const std::vector<FitWorld>& all = plan.scenarios.fits;
  const auto score = [](const FitWorld& world, const Bandit::Setting& setting, std::uint64_t seed) {
    Bandit bandit(world.lengths[0], setting, seed);
    return play(world, bandit, seed).last;
  };
  std::printf("\n%-38s   trials     mean    worst  within 5%%  on the way   greedy     UCB1\n",
              "Fit: last choice over the best");
  for (const FitWorld& world : all) {
    const auto outcomes = plan.each_seed([&](std::uint64_t seed) {
      Fit fit("simulated", ranges_of(world), {.seed = seed});
      return play(world, fit, seed);
    });
    const std::vector<double> last = sorted(outcomes, &FitOutcome::last);
    std::printf("%-38s %8d", world.name.c_str(), world.trials);
    print_excess(mean(last));
    print_excess(last.back());
    const auto close = std::upper_bound(last.begin(), last.end(), 1.05) - last.begin();
    std::printf(" %9.0f%%   ", 100.0 * static_cast<double>(close) / plan.seeds);
    print_excess(mean(sorted(outcomes, &FitOutcome::total)));
    for (const bool ucb : {false, true}) {
      if (world.lengths.size() == 1) print_excess(hindsight(plan, std::vector{world}, ucb, score)[0].second);
    }
    std::puts("");
  }
}

void print_budgets(const Plan& plan) {
  std::printf("\n%-38s     over    worst  quality    worst    fixed    turns\n",
              "Budget: frames, and the oracle's quality");
  for (const BudgetWorld& world : plan.scenarios.budgets) {
    const auto outcomes = plan.each_seed([&](std::uint64_t seed) {
      Budget budget("simulated", {"quality", 1, world.levels}, 1.0, {.seed = seed});
      return play(world, budget, seed);
    });
    const std::vector<double> over = sorted(outcomes, &BudgetOutcome::over);
    const std::vector<double> quality = sorted(outcomes, &BudgetOutcome::quality);
    std::printf("%-38s", world.name.c_str());
    for (const double share : {mean(over), over.back(), mean(quality), quality.front(),
                               mean(sorted(outcomes, &BudgetOutcome::fixed_quality))}) {
      print_excess(1 + share);
    }
    std::printf(" %8.1f\n", mean(sorted(outcomes, &BudgetOutcome::turns)));
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view set = argc > 1 ? argv[1] : "held-out";
  const int seeds = argc > 2 ? std::atoi(argv[2]) : 50;
  if ((set != "held-out" && set != "plain" && set != "harsh") || seeds < 1) {
    std::fputs("usage: tuner_simulations_bench [held-out|plain|harsh [SEEDS [--no-baselines]]]\n", stderr);
    return 2;
  }
  const auto scenarios = set == "plain"   ? plain_scenarios
                         : set == "harsh" ? harsh_scenarios
                                          : held_out_scenarios;
  const Plan plan{scenarios(), seeds, argc <= 3};
  print_choices(plan);
  print_fits(plan);
  print_budgets(plan);
}
