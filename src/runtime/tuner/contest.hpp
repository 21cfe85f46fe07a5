#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "runtime/tuner/evidence.hpp"
#include "runtime/tuner/learner.hpp"

namespace zonetrace::tuning {

/// A moment in a context's life.
struct Moment {
  std::uint64_t picks = 0;
  double drift = 0;
};

struct Entrant {
  Point point = 0;
  Evidence evidence;
  bool failed = false;
  std::uint64_t runs = 0;
  std::uint64_t visits = 0;
  Moment measured;
  Moment visited;
  /// The last visit's length, and the serial of its last pick until that is reported.
  unsigned visit_runs = 0;
  std::uint64_t awaited = 0;
  /// Looks that are owed to a fallen leader, which may only have met a slow spell.
  int appeals = 0;
  /// How far the last two cold runs lay above the leader's level.
  std::array<double, 2> cold_gaps{};
  /// Its gap and its doubt, as of the last review.
  double behind = 0;
  double unsure = 0;
};

/// What choosing and fitting share. The leader runs nearly always, and so measures the device's drift;
/// the others are measured against it in short visits, which are paid for from a credit.
class Contest : public Learner {
 public:
  void pick(Pick& pick) final;
  void report(const Pick& pick, double cost) final;
  Point best() const final { return leader().point; }
  ContextState save() const final;
  void restore(const ContextState& state) override;

 protected:
  /// The part of the exploration that goes to routine checks, at intervals that their price sets.
  /// The rest is the credit's income.
  static constexpr double routine_share = 0.32;

  /// `allowance` is the credit to start with, and `savings` the most that it holds, both in runs' worth
  /// of exploration.
  Contest(const Rules& rules, std::uint64_t seed, double allowance, double savings);

  /// Calls visit(), or else the leader runs for a while.
  virtual void plan() = 0;
  /// The entrant for a saved option, or null if there is no room.
  virtual Entrant* admit(Point point) = 0;
  virtual void leader_changed(Point /*from*/) {}

  /// Who pays for a visit. The first look at an option is free: its price cannot be known.
  enum class Payer { credit, nobody };
  void visit(Entrant& entrant, unsigned runs, Payer payer);
  /// Ends any visit to an entrant that has failed, and replaces a leader that has.
  void drop_failed();

  const Entrant& leader() const { return entrants[leader_]; }
  bool can_visit(const Entrant& entrant) const;
  /// Log cost above the leader's, and its standard deviation.
  double gap(const Entrant& entrant) const;
  double doubt(const Entrant& entrant) const;
  /// What a run costs beyond the leader's, in runs of that.
  double price(const Entrant& entrant) const;
  /// The same for a whole visit, after which the leader's caches are cold too.
  double bill(const Entrant& entrant, unsigned runs) const {
    return price(entrant) * runs * spacing_ + price(leader());
  }
  /// The drift since then that the leader's noise does not explain.
  double drift_since(const Moment& moment) const;
  Moment now() const { return {picks_, drift_}; }
  /// The runs that give one sample.
  unsigned shortest_trial() const { return rules.settings.warm_up + 1; }
  /// Looks again at a fallen leader, after a while.
  bool hear_appeal();
  /// Visits the entrant that may beat the leader by most, if its level weighs less than this, and it is
  /// ahead or may gain that much.
  bool try_contender(double below_weight, double worthwhile_gain = 0);

  const Rules& rules;
  Random random;
  /// Never reallocated once picks begin.
  std::vector<Entrant> entrants;
  double credit;

 private:
  double log_cost(double cost);
  void drop_offset(double typical);
  unsigned trial_length(const Entrant& entrant) const;
  double staleness(const Entrant& entrant) const;
  void report_trial(Entrant& entrant, const Pick& pick, double cost);
  void note_shift(double amount);
  void review();
  void gauge_spacing();
  void gauge_field();
  /// False if a winner must wait for the leader's next cost.
  bool elect();
  void crown(std::size_t slot);

  double savings_;
  std::size_t leader_ = 0;
  Scatter scatter_;
  /// Levels are kept without it.
  double drift_ = 0;
  double offset_ = 0;
  std::uint64_t dwarfed_ = 0;
  unsigned offsets_dropped_ = 0;
  /// As of the last review: the drift that the leader's noise explains, and the variance of its level.
  double wander_ = 0;
  double leader_error_ = 0;

  std::uint64_t picks_ = 0;
  std::uint64_t latest_report_ = 0;
  /// How far the last few reports each moved that on, and the picks for each report that follow from it.
  std::array<std::uint64_t, 8> report_steps_{};
  unsigned spacing_ = 1;
  std::uint64_t next_review_ = 0;
  std::uint64_t paid_until_ = 0;
  /// The leader runs at least until then.
  std::uint64_t rest_until_ = 0;
  /// The last jump in cost, or clear change of leader.
  std::uint64_t upset_at_ = 0;
  std::size_t visitor_ = 0;
  unsigned visit_left_ = 0;
  Payer payer_ = Payer::nobody;
  Point last_point_ = 0;
  unsigned runs_in_a_row_ = 0;

  std::uint64_t runs_ = 0;
  std::uint64_t switches_ = 0;
  std::uint64_t shifts_ = 0;
  double explored_ = 0;
};

}  // namespace zonetrace::tuning
