#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/tuner/space.hpp"
#include "runtime/tuner/statistics.hpp"

// What a tuner has learnt, as a value: what is saved, loaded and explained. docs/tuner.md has the file.
namespace zonetrace::tuning {

struct OptionState {
  Point point = 0;
  std::uint64_t runs = 0;
  /// Of a typical run, for each unit of work. Unknown while `weight` is 0.
  double cost = 0;
  /// How many fresh runs `cost` is worth.
  double weight = 0;
  /// The standard deviation of a run's log cost.
  double noise = 0;
  Tail tail;
};

struct ContextName {
  std::string key;
  /// The bits that the size takes; 0 for no size.
  std::uint64_t size_bits = 0;
  /// 0 for none, else one more than a cpu::CoreClass.
  std::uint64_t core_class = 0;
  /// The one that is shared by all past max_contexts.
  bool overflow = false;
};

struct ContextState {
  ContextName name;
  Point best = 0;
  std::uint64_t runs = 0;
  /// How often `best` changed, and how often its cost jumped.
  std::uint64_t switches = 0;
  std::uint64_t shifts = 0;
  /// What trials cost beyond the best option, in runs of that.
  double explored = 0;
  /// Added to costs to make them positive.
  double offset = 0;
  /// For a budget: frames over the limit, the room kept for noise in log cost, and the power of the
  /// value that the cost goes by.
  std::uint64_t over = 0;
  double margin = 0;
  double power = 0;
  std::vector<OptionState> options;
};

struct State {
  std::string name;
  std::string device;
  std::string tag;
  Space space;
  /// "time" or a counter's name.
  std::string cost;
  /// False if the costs were the caller's own numbers.
  bool measured = false;
  bool per_unit = false;
  double limit = 0;
  Failures failures;
  std::vector<std::string> notes;
  std::vector<ContextState> contexts;
};

/// "Pixel 8, Google Tensor G3, arm64, 9 CPUs".
const std::string& this_device();

}  // namespace zonetrace::tuning
