#pragma once

#include "scenarios.hpp"

namespace zonetrace::worlds {

/// For reporting: first run once the method was fixed. Whoever tunes on these must write new ones.
inline Scenarios held_out_scenarios() {
  const Noise preempted{.sigma = 0.25, .spike_rate = 0.015, .spike = 30};
  const Noise busy{.sigma = 0.3, .spike_rate = 0.025, .spike = 15};
  const Noise student{.sigma = 0.12, .degrees = 2};
  const Noise pareto{.sigma = 0.05, .pareto = 1.9};
  const Noise frames{.sigma = 0.06, .spike_rate = 0.006, .spike = 6};
  const std::vector<double> five = {1, 1.12, 1.35, 2.2, 3.5};
  const auto batch = [](const int* v, const int* b) { return 2 + 1.0 * b[0] / v[0] + log_ratio(v[0], b[0]); };
  const auto lopsided = [](const int* v, const int* b) {
    return 1 + std::pow(std::abs(v[0] - b[0]) / (v[0] > b[0] ? 15.0 : 40.0), 1.5);
  };
  const auto spill = [](const int* v, const int* b) {
    return v[0] > b[0] ? 1.4 + (v[0] - b[0]) / 60.0 : (1 + 6.0 / v[0]) / (1 + 6.0 / b[0]);
  };
  const auto well = [](const int* v, const int* b) {
    return 2 - std::exp(-std::pow((v[0] - b[0]) / 14.0, 2));
  };
  const auto hinge = [](const int* v, const int* b) {
    return 1 + (v[0] > b[0] ? (v[0] - b[0]) / 12.0 : (b[0] - v[0]) / 70.0);
  };
  const auto ridges = [](const int* v, const int* b) {
    const int apart = std::abs(v[0] - b[0]);
    return 1 + apart / 100.0 + 0.25 * (1 - std::cos(apart / 2.0)) + (apart % 7 == 3 ? 0.5 : 0);
  };
  const auto pair = [](const int* v, const int* b) {
    return std::cosh(0.8 * log_ratio(v[0] * b[1], b[0] * v[1])) + std::pow((v[1] - b[1]) / 8.0, 2);
  };
  const auto samples = [](int quality) { return 0.2 + quality / 55.0; };
  const auto pixels = [](int quality) { return 0.08 + std::pow((15 + quality) / 47.0, 2); };
  return {
      9'200'001,
      {{"steady, preempted", {five}, preempted},
       {"steady, Student's t of 2", {{1, 1.06, 1.2, 1.7, 5}}, student},
       {"steady, Pareto 1.9", {{1, 1.18, 1.4, 1.9, 2.6}}, pareto},
       {"steady, 100 decisions late", {{1, 1.07, 1.45, 1.6, 2.8}}, busy, 100},
       {"two changes, all options", {five, {2.4, 1.5, 3, 1.1, 1.3}, {1.6, 2.5, 0.9, 1.4, 1.2}}, preempted},
       {"two changes, the best slows, late",
        {five, {1.7, 1.12, 1.35, 2.2, 3.5}, {1.7, 1.9, 1.35, 2.2, 3.5}},
        pareto,
        5},
       {"two changes, a loser speeds up",
        {five, {1, 1.12, 0.8, 2.2, 3.5}, {1, 1.12, 0.8, 0.6, 3.5}},
        student},
       {"two changes, dear losers speed up",
        {{1, 1.07, 1.45, 1.6, 2.8}, {1, 1.07, 1.45, 1.6, 0.7}, {1, 1.07, 1.45, 0.5, 0.7}},
        busy},
       {"one option 100 times slower", {{1, 1.12, 1.35, 2.2, 100}}, pareto},
       {.name = "throttling and slow spells",
        .phases = {five},
        .noise = {.sigma = 0.2, .spell_rate = 0.004},
        .throttling = 2.5},
       {.name = "warm-up and cold caches",
        .phases = {five},
        .noise = preempted,
        .first_runs = 10,
        .after_switch = 1.7},
       {.name = "an option with its own spikes", .phases = {five}, .noise = preempted, .spiky = 2},
       {.name = "only 500 decisions", .phases = {five}, .noise = student, .decisions = 500}},
      {{"batch size, preempted", {64}, batch, preempted},
       {"lopsided bowl, Student's t of 2", {64}, lopsided, student},
       {"lopsided bowl, Pareto 1.9", {64}, lopsided, pareto},
       {"cache spill, preempted, late", {64}, spill, preempted, 300, 2},
       {"well with flat sides, Pareto 1.9", {64}, well, pareto},
       {"hinge, 30% noise", {64}, hinge, busy},
       {"several minima", {64}, ridges, {.sigma = 0.08, .spike_rate = 0.015}},
       {"two constants", {24, 12}, pair, student, 1000},
       {"the optimum moves", {64}, lopsided, preempted, 5000, 0, true}},
      {{"step", 48, samples, {1, 1.5}, frames},
       {"step, resolution, 3 frames late", 35, pixels, {1, 1.5}, frames, 3},
       {"step, Student's t of 4", 48, samples, {1, 1.5}, {.sigma = 0.05, .degrees = 4}, 1},
       {"step, 8 presets", 8, [](int quality) { return 0.1 * std::pow(1.35, quality); }, {1, 1.5}, frames, 2},
       {"step, only 600 frames",
        48,
        samples,
        {1, 1.5},
        {.sigma = 0.08, .spike_rate = 0.004, .spike = 4},
        2,
        600},
       {"a new load every 375 frames", 48, samples, {1, 1.5, 1.2, 0.8, 1.3, 1.7, 1.1, 1.5}, frames, 2}}};
}

}  // namespace zonetrace::worlds
