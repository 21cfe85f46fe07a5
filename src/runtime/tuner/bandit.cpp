#include "runtime/tuner/bandit.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace zonetrace::tuning {
namespace {

/// The lower confidence bound and the distance of an outlier, in standard deviations.
constexpr double optimism = 2.2, outlier_distance = 2.5;
/// A smaller gain is worth no trial.
constexpr double tie = 0.005;
/// A pick is given up for lost once one that is this much later has been reported.
constexpr std::uint64_t report_disorder = 32;
/// Picks for which a rise in the leader's cost may yet be a slow spell.
constexpr std::uint64_t longest_spell = 40;
/// The longest trial is this many times the usual, however few picks are reported.
constexpr std::uint64_t widest_spacing = 128;
/// What is assumed of the noise until it has been seen.
constexpr Variance first_noise{0.15 * 0.15, 3};
/// After this many runs the leader's level is settled, and any change is more likely the device's.
constexpr double drift_memory = 32;
constexpr double most_weight = 1000;

}  // namespace

Bandit::Bandit(const Rules& rules, std::uint64_t seed, double first_credit, double most_credit)
    : rules_(rules),
      random_(seed),
      credit_(first_credit * rules.settings.exploration),
      most_credit_(most_credit * rules.settings.exploration),
      noise_(first_noise) {}

void Bandit::pick(Pick& pick) {
  if (++picks_ >= next_review_ && trial_left_ == 0) review();
  const std::size_t slot = trial_left_ > 0 ? on_trial_ : leader_;
  if (trial_left_ > 0) --trial_left_;
  pick.index = arms_[slot].point;
  pick.trial = slot != leader_;
  if (pick.index != std::exchange(last_point_, pick.index)) runs_in_a_row_ = 0;
  pick.ticket.cold = runs_in_a_row_ < rules_.settings.warm_up;
  if (pick.ticket.cold) ++runs_in_a_row_;
  pick.ticket.slot = static_cast<std::uint16_t>(slot);
  pick.ticket.serial = picks_;
}

void Bandit::review() {
  const double income = rules_.settings.exploration * (1 - routine_share);
  credit_ = std::min(credit_ + income * static_cast<double>(picks_ - paid_until_), most_credit_);
  paid_until_ = picks_;
  next_review_ = rest_until_;
  // A leader whose costs never come, as when it always throws, is not waited for without end.
  if (picks_ < rest_until_ || (!leader().known() && picks_ < 2 * report_disorder + shortest_trial())) return;
  drift_noise_ = 0.45 * std::sqrt(variance());

  Arm* winner = nullptr;
  double least_bound = -tie / 2;
  for (Arm& arm : arms_) {
    if (arm.failed || !arm.known()) continue;
    const double behind = leader().known() ? gap(arm) : -HUGE_VAL;
    const double upper_bound = behind < least_bound ? behind + 0.7 * error(arm) : 0;
    if (upper_bound < least_bound) winner = &arm;
    least_bound = std::min(least_bound, upper_bound);
  }
  if (winner != nullptr) set_leader(*winner);

  // A random wait keeps trials from falling in step with periodic work.
  next_review_ = picks_ + 8 + arms_.size() + random_.below(16);
  plan();
}

void Bandit::set_leader(Arm& arm) {
  Arm& old = arms_[std::exchange(leader_, slot_of(arm))];
  // It may only have met a slow spell, so it is due for a second look.
  old.trial = {.pick = picks_, .drift = HUGE_VAL};
  old.cold_gaps = arm.cold_gaps = {};
  arm.weight = fresh_weight(arm);
  arm.drift = drift_;
  arm.cusum = 0;
  calm_since_ = picks_;
  ++totals_.switches;
  leader_changed();
}

// Drift may have been the leader's alone, so it makes the others' levels unsure by about as much.
double Bandit::fresh_weight(const Arm& arm) const {
  const double drift = drift_from(arm.drift);
  return arm.weight / (1 + arm.weight * 0.4 * drift * drift / variance());
}

double Bandit::gap(const Arm& arm) const {
  return arm.level - leader().level + arm.tail.excess_over(leader().tail);
}

double Bandit::regret(const Arm& arm) const {
  if (!arm.known() || !leader().known()) return 0;
  // One slow cold run may be a spike; two show what a trial really costs.
  const double cold_gap = std::min(arm.cold_gaps[0], arm.cold_gaps[1]);
  return std::expm1(std::clamp(std::max(gap(arm), cold_gap), 0.0, 30.0));
}

bool Bandit::can_try(const Arm& arm) const {
  const bool waiting = arm.trial.awaited != 0 && latest_report_ < arm.trial.awaited + report_disorder;
  return &arm != &leader() && !arm.failed && !waiting;
}

void Bandit::start_trial(Arm& arm, unsigned runs, bool on_credit) {
  on_trial_ = slot_of(arm);
  trial_left_ = runs * spacing_;
  ++arm.trials;
  arm.trial = {picks_, drift_, runs, picks_ + trial_left_ - 1, on_credit};
  totals_.explored += regret(leader());
  if (on_credit) credit_ -= price(arm, runs);
  // After a long calm only near ties are left, and planning trials of them costs more than they gain.
  const std::uint64_t calm = std::min<std::uint64_t>((picks_ - calm_since_) / 256, 3 * arms_.size());
  // The leader needs runs too, between any two trials, or drift would pass for a difference.
  rest_until_ = next_review_ = picks_ + trial_left_ + shortest_trial() * spacing_ + random_.below(2) + calm;
}

bool Bandit::try_challenger(double enough_runs, double least_gain) {
  if (rules_.settings.exploration == 0) return false;
  const Tail& lead = leader().tail;
  const double lead_excess = lead.spikes >= 4 ? lead.log_excess() : 0;
  const double lead_spike_rate = lead.spikes / std::max(lead.samples, 1.0);
  const unsigned runs = rules_.settings.warm_up + 4;
  Arm* challenger = nullptr;
  double least_bound = -std::max(tie, least_gain);
  for (Arm& arm : arms_) {
    if (!arm.known() || !can_try(arm)) continue;
    const double behind = gap(arm);
    const bool improved = arm.may_have_improved();
    if (!improved && behind > 0 && arm.weight >= enough_runs) continue;
    double bound = improved ? -1 : behind - optimism * error(arm);
    // Until it shows about as many spikes, the leader's may be the leader's own.
    const double spikes_due = arm.tail.samples * lead_spike_rate;
    if (arm.tail.spikes <= 1 + spikes_due / 2 && spikes_due < 24)
      bound = std::min(bound, behind - 0.8 * lead_excess);
    if (bound >= least_bound) continue;
    // Where the price itself is in doubt, it is enough to have any credit.
    if (!(improved && credit_ > 0) && price(arm, runs) > credit_) continue;
    least_bound = bound;
    challenger = &arm;
  }
  if (challenger != nullptr) start_trial(*challenger, runs, true);
  return challenger != nullptr;
}

void Bandit::report(const Pick& pick, double cost) {
  ++totals_.runs;
  // A program may time only one frame in ten, and a trial must then last until one of them. One wide step
  // may be a lost report, and the first step tells nothing.
  const std::uint64_t step = std::max(latest_report_, pick.ticket.serial) - latest_report_;
  latest_report_ += step;
  spacing_ =
      static_cast<unsigned>(std::clamp<std::uint64_t>(std::min(step, report_step_), 1, widest_spacing));
  report_step_ = totals_.runs > 1 ? step : widest_spacing;

  if (pick.ticket.slot >= arms_.size() || arms_[pick.ticket.slot].point != pick.index) return;
  Arm& arm = arms_[pick.ticket.slot];
  ++arm.runs;
  if (arm.trial.awaited == pick.ticket.serial) arm.trial.awaited = 0;
  const double measured = log_cost(cost);
  const bool leads = &arm == &leader(), was_known = arm.known();
  if (pick.ticket.cold) {
    add_cold_run(arm, measured);
  } else if (leads && arm.weight >= drift_memory) {
    follow_drift(arm, measured);
  } else {
    add_warm_run(arm, measured);
  }
  if (leads) return;
  if (arm.trial.awaited == 0) next_review_ = 0;
  if (!pick.trial) return;
  // The price of a first trial is known only now.
  const double added = regret(arm) * spacing_ * (was_known ? 1 : arm.trial.runs);
  totals_.explored += added;
  if (!was_known && arm.trial.on_credit) credit_ -= added;
}

// Costs are compared as logarithms, since noise and drift multiply. A cost that is not positive moves
// the zero point down, by enough that it is seldom moved again.
double Bandit::log_cost(double cost) {
  double& offset = totals_.offset;
  if (offset > 0 && cost != 0) dwarfed_ = std::abs(cost) < offset / 16 ? dwarfed_ + 1 : 0;
  if (dwarfed_ >= most_dwarfed_) {
    // An offset that a stray cost set, such as a timer's first 0, would hide all differences for good. What
    // was learnt under it is a tie, which the jump in drift marks as out of date.
    drift_ += std::log(std::abs(cost) / std::exchange(offset, 0));
    dwarfed_ = 0;
    most_dwarfed_ *= 2;
    noise_ = first_noise;
    for (Arm& arm : arms_) {
      arm.level = std::log(std::abs(cost)) - drift_;
      arm.weight = std::min(arm.weight, 1.0);
    }
  }
  if (cost + offset <= offset / 4) {
    double raise = std::max(-2 * cost, leader().known() ? std::exp(leader().level + drift_) : 0);
    if (raise == 0) raise = 1;
    for (Arm& arm : arms_) arm.level = std::log(std::exp(arm.level + drift_) + raise) - drift_;
    offset += raise;
  }
  return std::log(cost + offset) - drift_;
}

// Also keeps the streak, the tail and the noise.
double Bandit::clipped_error(Arm& arm, double cost, double weight) {
  const double error = cost - arm.level;
  const double widening = 1 + 1 / weight;
  const double far_square = outlier_distance * outlier_distance * variance() * widening;
  if (weight >= 2) arm.tail.add(error);
  if (weight >= 0.5) noise_.add(std::min(error * error, far_square) / widening, 128);
  if (error * error <= far_square) {
    arm.streak = {};
    return error;
  }
  arm.streak.add(error);
  return std::copysign(std::sqrt(far_square), error);
}

void Bandit::add_cold_run(Arm& arm, double cost) {
  arm.coldest = std::min(arm.coldest, cost);
  if (leader().known()) arm.cold_gaps = {cost - leader().level, arm.cold_gaps[0]};
  if (!arm.known() || &arm == &leader()) return;
  const double deviation = std::sqrt(variance() * (1 + 1 / std::max(arm.weight, 1.0)));
  arm.cusum = std::max(arm.cusum + (arm.level - cost) / deviation - 0.5, 0.0);
}

void Bandit::add_warm_run(Arm& arm, double cost) {
  if (!arm.known()) {
    const bool spike = cost > arm.coldest + outlier_distance * std::sqrt(2 * variance());
    arm.level = spike ? arm.coldest : cost;
    arm.weight = 1;
    arm.drift = drift_;
    return;
  }
  arm.weight = std::clamp(fresh_weight(arm), 1e-6, arm.cusum > Arm::cusum_limit ? 3 : most_weight);
  arm.drift = drift_;
  arm.cusum = 0;
  const double error = clipped_error(arm, cost, arm.weight);
  // A level that rests on a run or two is most likely a spike or a warm-up itself.
  if (arm.streak.length <= (arm.weight < 2.5 ? -1 : -2) || arm.streak.length >= 3) {
    arm.weight = std::min(std::abs(arm.streak.length), 2);
    arm.level += std::exchange(arm.streak, {}).least_error;
  } else {
    arm.level += error / ++arm.weight;
  }
}

void Bandit::follow_drift(Arm& arm, double cost) {
  const double error = clipped_error(arm, cost, drift_memory);
  arm.weight = std::min(arm.weight + 1, most_weight);
  if (arm.streak.length <= -3 || arm.streak.length >= 4) {
    // Most rises are slow spells, which end by themselves and would only confuse a trial.
    if (error > 0) rest_until_ = std::max(rest_until_, picks_ + longest_spell);
    drift_ += std::exchange(arm.streak, {}).least_error;
    calm_since_ = picks_;
    ++totals_.shifts;
  } else {
    drift_ += error / drift_memory;
  }
  arm.drift = drift_;
}

void Bandit::avoid_failures() {
  for (Arm& arm : arms_) arm.failed = rules_.failures.contains(arm.point);
  if (arms_[on_trial_].failed) trial_left_ = 0;
  next_review_ = 0;
  const auto next = std::min_element(arms_.begin(), arms_.end(), [](const Arm& a, const Arm& b) {
    return std::tuple(a.failed, !a.known(), a.level) < std::tuple(b.failed, !b.known(), b.level);
  });
  if (leader().failed && !next->failed) set_leader(*next);
}

ContextState Bandit::save() const {
  ContextState state = totals_;
  state.best = best();
  for (const Arm& arm : arms_) {
    if (arm.known()) {
      const double cost = std::exp(std::min(arm.level + drift_, 700.0)) - state.offset;
      state.options.push_back(
          {arm.point, arm.runs, cost, fresh_weight(arm), std::sqrt(variance()), arm.tail});
    } else if (arm.runs > 0) {
      state.options.push_back({arm.point, arm.runs});
    }
  }
  return state;
}

void Bandit::restore(const ContextState& state) {
  totals_ = state;
  totals_.options.clear();
  leader_ = slot_of(arm_for(state.best));
  for (const OptionState& option : state.options) {
    Arm& arm = arm_for(option.point);
    arm.runs = option.runs;
    if (option.weight == 0 || option.cost + state.offset <= 0) continue;
    arm.level = std::log(option.cost + state.offset);
    arm.weight = std::min(option.weight, most_weight);
    arm.tail = option.tail;
    if (&arm == &leader()) noise_ = {option.noise * option.noise, 8};
  }
}

}  // namespace zonetrace::tuning
