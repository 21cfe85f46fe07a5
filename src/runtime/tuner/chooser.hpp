#pragma once

#include "runtime/tuner/contest.hpp"

namespace zonetrace::tuning {

/// A contest among unrelated options: each gets a first look, and none is ever written off.
class Chooser final : public Contest {
 public:
  Chooser(const Rules& shared, std::uint64_t seed);

  void avoid_failures() override { drop_failed(); }

 private:
  void plan() override;
  Entrant* admit(Point point) override { return &entrants[point]; }

  bool take_first_look();
  bool take_second_look();
  void check_routinely();
};

}  // namespace zonetrace::tuning
