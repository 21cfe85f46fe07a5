#pragma once

#include "worlds.hpp"

namespace zonetrace::worlds {

struct Scenarios {
  std::uint64_t first_seed;
  std::vector<ChoiceWorld> choices;
  std::vector<FitWorld> fits;
  std::vector<BudgetWorld> budgets;
};

inline double log_ratio(int value, int best) { return std::log(1.0 * value / best); }

// The method's constants were chosen on these two sets.
inline Scenarios plain_scenarios() {
  const Noise spiky{.sigma = 0.2, .spike_rate = 0.02};
  const Noise frames{.sigma = 0.05, .spike_rate = 0.005, .spike = 5};
  const std::vector<double> five = {1, 1.1, 1.3, 2, 4};
  const auto bowl = [](const int* v, const int* b) { return 1 + std::pow((v[0] - b[0]) / 20.0, 2); };
  const auto tile = [](const int* v, const int* b) { return std::cosh(log_ratio(v[0], b[0])); };
  const auto linear = [](int quality) { return 0.15 + quality / 60.0; };
  std::vector<double> restless(1000, 1);
  for (std::size_t part = 1; part < 40; part += 2) restless[part] = 1.3;
  return {
      1,
      {{"steady", {five}, spiky},
       {"steady, quiet", {five}, {.sigma = 0.03, .spike_rate = 0.01}},
       {"steady, close, Pareto", {{1, 1.05, 1.1, 1.15, 1.2}}, {.pareto = 2}},
       {"steady, sigma 0.6", {{1, 1.2, 1.5, 2, 3}}, {.sigma = 0.6, .spike_rate = 0.05}},
       {"one 100 times slower", {{1, 1.2, 1.5, 2, 100}}, spiky},
       {"shuffled twice", {five, {2, 4, 1.1, 1, 1.3}, {1.3, 1.1, 4, 2, 1}}, spiky},
       {"losers improve twice", {five, {1, 1.1, 1.3, 0.7, 4}, {1, 1.1, 1.3, 0.7, 0.5}}, spiky},
       {"swapped twice, Pareto",
        {{1, 1.2, 1.4, 1.6, 2}, {1.4, 1.2, 1, 1.6, 2}, {1.4, 1.2, 2, 1.6, 1}},
        {.pareto = 2.5}},
       {"all change, 4 frames late", {five, {3, 2.6, 2, 2.2, 5}, {1.2, 0.9, 1.3, 2, 4}}, spiky, 4},
       {.name = "throttling", .phases = {five}, .noise = spiky, .throttling = 2},
       {.name = "slow spells", .phases = {five}, .noise = {.sigma = 0.1, .spell_rate = 0.003}},
       {.name = "warm-up", .phases = {five}, .noise = spiky, .first_runs = 8, .after_switch = 1.5},
       {.name = "own tail", .phases = {{1, 1.5, 1.3, 2, 3}}, .noise = {.sigma = 0.1}, .spiky = 1},
       {.name = "a loser improves behind cold caches",
        .phases = {five, {1, 1.1, 0.7, 2, 4}},
        .noise = spiky,
        .after_switch = 1.8}},
      {{"bowl", {64}, bowl, spiky},
       {"tile", {64}, tile, spiky},
       {"tile, quiet", {64}, tile, {.sigma = 0.03, .spike_rate = 0.01}},
       {"V", {64}, [](const int* v, const int* b) { return 1 + std::abs(v[0] - b[0]) / 32.0; }, spiky},
       {"steep V, Pareto",
        {64},
        [](const int* v, const int* b) { return 1 + std::abs(v[0] - b[0]) / 10.0; },
        {.pareto = 3}},
       {"shallow, 4 frames late",
        {64},
        [](const int* v, const int* b) { return 1 + std::pow((v[0] - b[0]) / 64.0, 2); },
        spiky,
        300,
        4},
       {"steep bowl",
        {64},
        [](const int* v, const int* b) { return 1 + std::pow((v[0] - b[0]) / 6.0, 2); },
        spiky},
       {"valley of two",
        {32, 32},
        [](const int* v, const int* b) {
          const double x = (v[0] - b[0]) / 16.0, y = (v[1] - b[1]) / 16.0;
          return 1 + 0.3 * std::pow(x + y, 2) + 2 * std::pow(x - y, 2);
        },
        {.sigma = 0.1, .spike_rate = 0.02},
        1500},
       {"rugged",
        {64},
        [](const int* v, const int* b) {
          return 1 + std::abs(v[0] - b[0]) / 150.0 + 0.8 * std::pow(std::sin((v[0] - b[0]) / 5.0), 4);
        },
        {.sigma = 0.05, .spike_rate = 0.02}},
       {"moving", {64}, tile, spiky, 4000, 0, true}},
      {{"step", 64, linear, {1, 1.5}, frames},
       {"step and back, 3 frames late", 64, linear, {1, 1.5, 1}, frames, 3},
       {"step, noisy", 64, linear, {1, 1.5}, {.sigma = 0.12}},
       {"step, no noise, short", 64, linear, {1, 1.5}, {}, 0, 1000},
       {"step, 10 levels", 10, [](int quality) { return quality / 9.0; }, {1, 1.5}, frames},
       {"step, squares",
        100,
        [](int quality) { return 0.1 + std::pow(quality / 90.0, 2); },
        {1, 1.5},
        frames,
        2},
       {"step, mostly fixed cost",
        32,
        [](int quality) { return 0.45 + quality / 60.0; },
        {1, 1.3},
        {.sigma = 0.03}},
       {"cliff", 16, [](int quality) { return quality > 8 ? 1.5 : 0.2 + quality / 40.0; }, {1}, frames, 2},
       {"t noise", 64, linear, {1, 1.5}, {.sigma = 0.04, .degrees = 3}},
       {"calm after a restless start", 64, linear, restless, frames, 0, 20'000}}};
}

inline Scenarios harsh_scenarios() {
  const Noise heavy{.sigma = 0.15, .spike_rate = 0.03, .spike = 50};
  const Noise student{.sigma = 0.15, .degrees = 3};
  const Noise frames{.sigma = 0.04, .spike_rate = 0.008, .spike = 8};
  const std::vector<double> five = {1, 1.15, 1.5, 1.8, 3};
  const auto threads = [](const int* v, const int* b) { return 0.5 + 1.0 * b[0] / v[0] + 1.0 * v[0] / b[0]; };
  const auto solver = [](int quality) { return 0.1 + quality / 36.0; };
  return {
      1001,
      {{"steady, 3% spikes", {five}, heavy},
       {"steady, Student's t", {{1, 1.08, 1.25, 2.5, 6}}, student},
       {"steady, Pareto 1.7", {{1, 1.25, 1.5, 1.75, 2}}, {.pareto = 1.7}},
       {"steady, 30 options",
        {{1, 1.1, 1.2, 1.2, 1.3, 1.3, 1.4, 1.4, 1.5, 1.5, 1.6, 1.6, 1.7, 1.8, 1.9,
          2, 2,   2,   2,   2,   2.2, 2.4, 2.6, 2.8, 3,   3,   3,   4,   5,   8}},
        heavy},
       {"one 100 times slower", {{1, 1.15, 1.5, 3, 100}}, student},
       {"rotated twice", {five, {1.8, 3, 1, 1.15, 1.5}, {1.15, 1.5, 1.8, 3, 1}}, heavy},
       {"the best slows twice, 6 frames late",
        {five, {2.2, 1.15, 1.5, 1.8, 3}, {2.2, 2.5, 1.5, 1.8, 3}},
        student,
        6},
       {"losers improve twice", {five, {1, 1.15, 0.75, 1.8, 3}, {1, 1.15, 0.75, 1.8, 0.55}}, {.pareto = 2.2}},
       {.name = "throttling, slow spells",
        .phases = {five},
        .noise = {.sigma = 0.15, .spell_rate = 0.002},
        .throttling = 1.7},
       {.name = "warm-up, cold caches",
        .phases = {five},
        .noise = heavy,
        .first_runs = 15,
        .after_switch = 2},
       {.name = "an option's own spikes", .phases = {{1, 1.2, 1.4, 2, 3}}, .noise = student, .spiky = 2},
       {.name = "only 300 decisions", .phases = {five}, .noise = heavy, .decisions = 300}},
      {{"threads", {64}, threads, heavy},
       {"bowl, Student's t",
        {64},
        [](const int* v, const int* b) { return 1 + std::pow((v[0] - b[0]) / 28.0, 2); },
        student},
       {"cache cliff, 3 frames late",
        {64},
        [](const int* v, const int* b) {
          return v[0] > b[0] ? 1.8 + v[0] / 200.0 : 1 + (b[0] - v[0]) / 50.0;
        },
        heavy,
        300,
        3},
       {"log V, Pareto 2.5",
        {64},
        [](const int* v, const int* b) { return 1 + 0.6 * std::abs(log_ratio(v[0], b[0])); },
        {.pareto = 2.5}},
       {"three constants",
        {16, 16, 8},
        [](const int* v, const int* b) {
          return std::cosh(log_ratio(v[0] * v[1], b[0] * b[1]) / 2) * std::cosh(log_ratio(v[0], b[0]) / 2) *
                 std::cosh(log_ratio(v[2], b[2]));
        },
        student,
        1500},
       {"moving", {64}, threads, student, 6000, 0, true},
       {"plateau, Student's t of 2",
        {64},
        [](const int* v, const int* b) { return 1 + 0.7 * std::tanh(std::pow((v[0] - b[0]) / 16.0, 2)); },
        {.sigma = 0.15, .degrees = 2}}},
      {{"step", 40, solver, {1, 1.5}, frames},
       {"step, 4 frames late", 40, solver, {1, 1.5}, frames, 4},
       {"step, resolution scale",
        50,
        [](int quality) { return 0.05 + std::pow((20 + quality) / 68.0, 2); },
        {1, 1.5},
        {.sigma = 0.07},
        2},
       {"step, Pareto 12", 40, solver, {1, 1.5}, {.pareto = 12}},
       {"step, 5 presets", 5, [](int quality) { return 0.11 * std::pow(1.6, quality); }, {1, 1.5}, frames, 2},
       {"a new load every 300 frames", 40, solver, {1, 1.5, 1.1, 1.4, 0.9, 1.6, 1.2, 1, 1.5, 1}, frames, 2}}};
}

}  // namespace zonetrace::worlds
