#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/tuner/evidence.hpp"
#include "runtime/tuner/learner.hpp"
#include "runtime/tuner/margin.hpp"

namespace zonetrace::tuning {

/// Holds a budget. It follows the typical frame's log cost, predicts other values' from what its moves
/// have shown, drops at once to one that fits, and climbs only part of the way after a quiet spell.
class Governor final : public Learner {
 public:
  explicit Governor(const Rules& rules);

  void pick(Pick& pick) override;
  void report(const Pick& pick, double cost) override;
  Point best() const override { return place_; }
  void avoid_failures() override;
  ContextState save() const override;
  void restore(const ContextState& state) override;

 private:
  struct Rung {
    /// The log of the value over the one below, and of the cost where a move has shown it.
    double height = 0;
    std::optional<double> rise;
    /// The rise was seen in a move of this one step.
    bool tested = false;
    std::uint64_t runs = 0;
    std::optional<double> level;
  };

  /// False while the level is not to be trusted.
  bool follow(double cost);
  void steer();
  void learn_from_move();
  double rise_to(Point place) const;
  /// The first place that it may not take.
  Point end() const;
  double room_to_climb() const;
  void back_off(double excess);
  void climb(double room);
  void move_to(Point place);

  const Rules& rules_;
  std::vector<Rung> rungs_;
  Point place_;
  Margin margin_;
  /// The cost goes by this power of the value.
  double power_ = 1;
  bool knows_power_ = false;

  double level_ = 0;
  Scatter scatter_{0.05 * 0.05, 2};
  Streak streak_;
  /// Frames that the level rests on, and the first few of them.
  std::uint64_t frames_ = 0;
  std::array<double, 3> first_frames_{};
  struct Move {
    Point from;
    double level;
  };
  /// Until it has been learnt from.
  std::optional<Move> move_;

  std::uint64_t picks_ = 0;
  std::uint64_t moved_at_ = 0;
  bool climbed_last_ = false;
  /// Until it first comes near the limit, there is no picture to keep steady.
  bool starting_ = true;
  std::uint64_t patience_;
  std::uint64_t quiet_frames_ = 0;

  std::uint64_t runs_ = 0;
  std::uint64_t over_ = 0;
  std::uint64_t switches_ = 0;
  std::uint64_t shifts_ = 0;
};

}  // namespace zonetrace::tuning
