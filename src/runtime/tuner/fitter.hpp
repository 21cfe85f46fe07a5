#pragma once

#include <optional>

#include "runtime/tuner/contest.hpp"

namespace zonetrace::tuning {

/// A contest whose entrants come from a compass search around the leader: a stride up and down each range,
/// halved when neither is better. Scouts then look along the ranges for other minima, and random
/// steps find diagonal valleys and changes.
class Fitter final : public Contest {
 public:
  Fitter(const Rules& shared, std::uint64_t seed);

  void avoid_failures() override;
  void restore(const ContextState& state) override;

 private:
  void plan() override;
  Entrant* admit(Point point) override;
  void leader_changed(Point from) override;

  void widen(int divisor);
  std::optional<Point> next_compass_point();
  /// Whether an entrant on this line already tells about a step from the leader.
  bool is_covered(const Places& centre, std::size_t range, int step) const;
  /// How many places the entrant lies from `centre` on this range; 0 if it is not on that line.
  int offset_of(const Entrant& entrant, const Places& centre, std::size_t range) const;
  bool send_scout();
  /// Whether the cost rises and clearly falls again on some line from the leader.
  bool has_seen_a_ridge() const;
  Point random_point();
  bool try_point(Point point, Payer payer);
  Entrant* find(Point point);

  /// 0 once a range has been searched down to its neighbours.
  Places strides_{};
  std::size_t next_range_ = 0;
  /// Which way each range last moved.
  Places headings_{};
  int free_looks_;
  int random_steps_left_ = 0;
  int scouts_sent_ = 0;
  double scout_phase_;
  int ridge_checks_left_ = 16;
  bool rugged_ = false;
  Moment searched_;
  std::uint64_t last_routine_step_ = 0;
  Point routine_point_ = 0;
};

}  // namespace zonetrace::tuning
