#include "runtime/tuner/contest.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace zonetrace::tuning {
namespace {

/// The variance that a level gains with each pick, so that old evidence counts for less.
constexpr double ageing = 1.5e-6;
/// An entrant is tried while it may be this many standard deviations better than it seems,
constexpr double optimism = 2.2;
/// and would then gain this much.
constexpr double least_gain = 0.005;
/// A pick is given up for lost once one that is this much later has been reported.
constexpr std::uint64_t report_disorder = 32;
/// A leader that is this far behind, in log cost, is too dear to be given another run.
constexpr double rout = 1.6;
/// Picks for which a rise in the leader's cost may yet be a slow spell.
constexpr std::uint64_t longest_spell = 40;
/// Costs in a row that are dwarfed by the offset before it is given up. Each time doubles the number.
constexpr std::uint64_t least_dwarfed = 16;
/// The longest visit is this many times the usual, however few picks are reported.
constexpr std::uint64_t widest_spacing = 128;
/// What is assumed of the noise until it has been seen.
constexpr Scatter first_scatter{0.15 * 0.15, 3};
/// Bounds a price, which is an exponential.
constexpr double widest_gap = 30;

double excess_of(double gap) { return std::expm1(std::clamp(gap, 0.0, widest_gap)); }

}  // namespace

Contest::Contest(const Rules& shared, std::uint64_t seed, double allowance, double savings)
    : rules(shared),
      random(seed),
      credit(allowance * shared.settings.exploration),
      savings_(savings * shared.settings.exploration),
      scatter_(first_scatter) {}

void Contest::pick(Pick& pick) {
  ++picks_;
  if (visit_left_ == 0 && picks_ >= next_review_) review();
  std::size_t slot = leader_;
  if (visit_left_ > 0) {
    --visit_left_;
    slot = visitor_;
  }
  pick.index = entrants[slot].point;
  pick.trial = slot != leader_;
  if (pick.index != last_point_) runs_in_a_row_ = 0;
  last_point_ = pick.index;
  pick.ticket.cold = runs_in_a_row_ < rules.settings.warm_up;
  if (pick.ticket.cold) ++runs_in_a_row_;
  pick.ticket.slot = static_cast<std::uint16_t>(slot);
  pick.ticket.serial = picks_;
}

void Contest::review() {
  const double income = rules.settings.exploration * (1 - routine_share);
  credit = std::min(credit + income * static_cast<double>(picks_ - paid_until_), savings_);
  paid_until_ = picks_;
  // A leader whose costs never come, as when it always throws, is not waited for without end.
  const bool awaited = !leader().evidence.known() && picks_ < 2 * report_disorder + shortest_trial();
  if (picks_ < rest_until_ || awaited) {
    next_review_ = rest_until_;
    return;
  }
  gauge_spacing();
  gauge_field();
  // Another trial now would keep a late answer from ever being the latest news.
  if (!elect()) return;
  // Where reports are sparse, a visit would be lost until their spacing is known.
  if (runs_ < report_steps_.size() && latest_report_ > 2 * runs_ && leader().evidence.known()) return;
  // A random wait keeps visits from falling in step with periodic work.
  next_review_ = picks_ + 8 + entrants.size() + random.below(16);
  plan();
}

void Contest::visit(Entrant& entrant, unsigned runs, Payer payer) {
  visitor_ = static_cast<std::size_t>(&entrant - entrants.data());
  visit_left_ = runs * spacing_;
  payer_ = payer;
  ++entrant.visits;
  entrant.visited = now();
  entrant.visit_runs = runs;
  entrant.awaited = picks_ + visit_left_ - 1;
  explored_ += price(leader());
  if (payer == Payer::credit) credit -= bill(entrant, runs);
  // The leader needs runs too, between any two visits, or drift would pass for a difference.
  const bool urgent = drift_ - entrant.measured.drift > rout;
  // After a long calm only near ties are left, and planning visits to them costs more than they gain.
  const std::uint64_t calm = std::min<std::uint64_t>((picks_ - upset_at_) / 256, 3 * entrants.size());
  const std::uint64_t rest = urgent ? 0 : shortest_trial() * spacing_ + random.below(2) + calm;
  rest_until_ = next_review_ = picks_ + visit_left_ + rest;
}

// Costs are compared as logarithms, since noise and drift multiply. A cost that is not positive moves
// the zero point down, by enough that it is seldom moved again.
double Contest::log_cost(double cost) {
  if (offset_ > 0 && cost != 0) {
    dwarfed_ = std::abs(cost) < offset_ / 16 ? dwarfed_ + 1 : 0;
    if (dwarfed_ >= least_dwarfed << offsets_dropped_) drop_offset(std::abs(cost));
  }
  if (cost + offset_ <= offset_ / 4) {
    const double typical = leader().evidence.known() ? std::exp(leader().evidence.level() + drift_) : 0;
    double raise = std::max(-2 * cost, typical);
    if (raise == 0) raise = 1;
    for (Entrant& entrant : entrants) {
      entrant.evidence.move_to(std::log(std::exp(entrant.evidence.level() + drift_) + raise) - drift_);
    }
    offset_ += raise;
  }
  return std::log(cost + offset_) - drift_;
}

// An offset that a stray cost set, such as a timer's first 0, would hide all differences for good. What was
// learnt under it is a tie, which the jump in drift marks as out of date.
void Contest::drop_offset(double typical) {
  drift_ += std::log(typical / offset_);
  offset_ = 0;
  dwarfed_ = 0;
  ++offsets_dropped_;
  scatter_ = first_scatter;
  for (Entrant& entrant : entrants) {
    entrant.cold_gaps = {};
    if (std::exchange(entrant.evidence, {}).known())
      entrant.evidence.add(std::log(typical) - drift_, scatter_);
  }
}

void Contest::report(const Pick& pick, double cost) {
  const std::uint64_t previous = latest_report_;
  latest_report_ = std::max(previous, pick.ticket.serial);
  report_steps_[++runs_ % report_steps_.size()] = latest_report_ - previous;
  if (pick.ticket.slot >= entrants.size() || entrants[pick.ticket.slot].point != pick.index) return;
  Entrant& entrant = entrants[pick.ticket.slot];
  ++entrant.runs;
  if (entrant.awaited == pick.ticket.serial) entrant.awaited = 0;
  const double measured = log_cost(cost);
  if (pick.ticket.slot != leader_) return report_trial(entrant, pick, measured);
  if (pick.ticket.cold) {
    if (!entrant.evidence.known()) return entrant.evidence.add_bound(measured, scatter_);
    entrant.cold_gaps = {measured - entrant.evidence.level(), entrant.cold_gaps[0]};
    return;
  }
  const Evidence::Drift drift = entrant.evidence.follow(measured, scatter_);
  drift_ += drift.amount;
  entrant.measured = now();
  if (drift.sudden) note_shift(drift.amount);
  if (drift.sudden || entrant.evidence.weight() < 3) next_review_ = 0;
}

void Contest::note_shift(double amount) {
  ++shifts_;
  upset_at_ = picks_;
  // Most rises are slow spells, which end by themselves and would only confuse a trial.
  if (amount > 0 && amount < rout) rest_until_ = std::max(rest_until_, picks_ + longest_spell);
  // A fall takes a few runs to be believed. A visit just before then may have shared in it already.
  for (Entrant& entrant : entrants) {
    if (amount > 0 || &entrant == &leader() || picks_ - entrant.measured.picks > 4 * shortest_trial())
      continue;
    entrant.evidence.move_to(entrant.evidence.level() - amount);
  }
}

void Contest::report_trial(Entrant& entrant, const Pick& pick, double cost) {
  const bool was_known = entrant.evidence.known();
  if (pick.ticket.cold) {
    entrant.evidence.add_bound(cost, scatter_);
    entrant.cold_gaps = {cost - leader().evidence.level(), entrant.cold_gaps[0]};
  } else {
    entrant.evidence.blur(staleness(entrant), scatter_);
    entrant.evidence.add(cost, scatter_);
    entrant.measured = now();
  }
  if (pick.trial && was_known) explored_ += price(entrant) * spacing_;
  if (pick.trial && !was_known && entrant.evidence.known()) {
    const double owed = price(entrant) * entrant.visit_runs * spacing_;
    explored_ += owed;
    if (payer_ == Payer::credit) credit -= owed;
  }
  if (entrant.awaited == 0) next_review_ = 0;
}

// A program may time only one frame in ten, and a visit must then last until one of them.
void Contest::gauge_spacing() {
  spacing_ = 1;
  const auto wide =
      std::count_if(report_steps_.begin(), report_steps_.end(), [](auto step) { return step > 1; });
  if (wide < std::ssize(report_steps_) - 2) return;
  auto steps = report_steps_;
  std::sort(steps.begin(), steps.end());
  spacing_ = static_cast<unsigned>(std::min(steps[steps.size() / 2], widest_spacing));
}

void Contest::gauge_field() {
  const double variance = leader().evidence.variance(scatter_);
  wander_ = 0.45 * std::sqrt(variance);
  leader_error_ = variance / leader().evidence.weight();
  for (Entrant& entrant : entrants) {
    if (!entrant.evidence.known()) continue;
    entrant.behind = gap(entrant);
    entrant.unsure = doubt(entrant);
  }
}

double Contest::drift_since(const Moment& moment) const {
  return std::max(std::abs(drift_ - moment.drift) - wander_, 0.0);
}

// Drift may have been the leader's alone, so it makes the others' levels unsure by about as much.
double Contest::staleness(const Entrant& entrant) const {
  const double drift = drift_since(entrant.measured);
  return ageing * static_cast<double>(picks_ - entrant.measured.picks) + 0.4 * drift * drift;
}

double Contest::gap(const Entrant& entrant) const {
  const Evidence& own = entrant.evidence;
  const Evidence& lead = leader().evidence;
  return own.level() - lead.level() + own.tail().burden_over(lead.tail());
}

double Contest::doubt(const Entrant& entrant) const {
  const Evidence& own = entrant.evidence;
  return std::sqrt(own.variance(scatter_) / own.weight() + staleness(entrant) + leader_error_);
}

double Contest::price(const Entrant& entrant) const {
  if (!entrant.evidence.known() || !leader().evidence.known()) return 0;
  // One slow cold run may be a spike; two show what a visit really costs.
  return excess_of(std::max(gap(entrant), std::min(entrant.cold_gaps[0], entrant.cold_gaps[1])));
}

bool Contest::can_visit(const Entrant& entrant) const {
  const bool waiting = entrant.awaited != 0 && latest_report_ < entrant.awaited + report_disorder;
  return &entrant != &leader() && !entrant.failed && !waiting;
}

// The closer the race, the longer the trial, so that fewer of its runs are cold.
unsigned Contest::trial_length(const Entrant& entrant) const {
  const double samples = entrant.evidence.in_doubt() ? 2 : std::clamp(entrant.evidence.weight(), 2.0, 5.0);
  return rules.settings.warm_up + static_cast<unsigned>(samples);
}

bool Contest::hear_appeal() {
  for (Entrant& entrant : entrants) {
    if (entrant.appeals == 0 || !can_visit(entrant)) continue;
    if (picks_ - entrant.visited.picks < (entrant.appeals == 2 ? 8U : 32U) || bill(entrant, 1) > credit)
      continue;
    --entrant.appeals;
    visit(entrant, 1, Payer::credit);
    return true;
  }
  return false;
}

bool Contest::try_contender(double below_weight, double worthwhile_gain) {
  if (rules.settings.exploration == 0) return false;
  const Tail& lead = leader().evidence.tail();
  const double lead_burden = lead.spikes >= 4 ? lead.burden() : 0;
  const double lead_spike_rate = lead.spikes / std::max(lead.samples, 1.0);
  Entrant* contender = nullptr;
  double best_hope = -std::max(least_gain, worthwhile_gain);
  for (Entrant& entrant : entrants) {
    if (!entrant.evidence.known() || !can_visit(entrant)) continue;
    const double behind = entrant.behind;
    const bool suspect = entrant.evidence.in_doubt();
    if (!suspect && behind > 0 && entrant.evidence.weight() >= below_weight) continue;
    double hope = behind - optimism * entrant.unsure;
    // Until it shows about as many spikes, the leader's may be the leader's own.
    const Tail& tail = entrant.evidence.tail();
    const double spikes_due = tail.samples * lead_spike_rate;
    if (tail.spikes <= 1 + spikes_due * 0.5 && spikes_due < 24) {
      hope = std::min(hope, behind - 0.8 * lead_burden);
    }
    if (worthwhile_gain > 0 && behind < -0.03) hope = std::min(hope, behind - worthwhile_gain);
    if (suspect) hope = std::min(hope, -1.0);
    if (hope >= best_hope) continue;
    // Where the price itself is in doubt, it is enough to have any credit.
    const bool unsure_price = suspect || drift_since(entrant.measured) > behind / 2;
    if (bill(entrant, trial_length(entrant)) > credit && !(unsure_price && credit > 0)) continue;
    best_hope = hope;
    contender = &entrant;
  }
  if (contender == nullptr) return false;
  const double before = credit;
  visit(*contender, trial_length(*contender), Payer::credit);
  credit = std::max(credit, std::min(before, 0.0) - 1);
  return true;
}

bool Contest::elect() {
  std::size_t winner = leader_;
  double best_case = -least_gain / 2;
  bool waiting = false;
  for (std::size_t slot = 0; slot < entrants.size(); ++slot) {
    const Entrant& entrant = entrants[slot];
    if (slot == leader_ || entrant.failed || !entrant.evidence.known()) continue;
    if (!leader().evidence.known()) {
      winner = slot;
      break;
    }
    const double cautious = entrant.behind + 0.7 * entrant.unsure;
    if (cautious >= best_case) continue;
    // The leader must have run since, or the device may simply have sped up.
    const bool answered = leader().measured.picks >= entrant.measured.picks && !leader().evidence.in_doubt();
    if (answered || entrant.behind <= -rout) {
      best_case = cautious;
      winner = slot;
    } else if (picks_ < entrant.measured.picks + report_disorder) {
      waiting = true;
    }
  }
  if (winner == leader_) return !waiting;
  crown(winner);
  return true;
}

void Contest::crown(std::size_t slot) {
  Entrant& old = entrants[leader_];
  Entrant& winner = entrants[slot];
  if (gap(winner) < -0.1) upset_at_ = picks_;
  old.appeals = 2;
  old.visited = now();
  old.visit_runs = 1;
  old.cold_gaps = {};
  winner.evidence.blur(staleness(winner), scatter_);
  winner.measured = now();
  winner.awaited = 0;
  winner.cold_gaps = {};
  winner.evidence.forget_hint();
  leader_ = slot;
  gauge_field();
  ++switches_;
  leader_changed(old.point);
}

void Contest::drop_failed() {
  for (Entrant& entrant : entrants) entrant.failed = rules.failures.contains(entrant.point);
  if (entrants[visitor_].failed) visit_left_ = 0;
  next_review_ = 0;
  if (!leader().failed) return;
  const auto rank = [](const Entrant& entrant) {
    return std::tuple(entrant.failed, !entrant.evidence.known(), entrant.evidence.level());
  };
  const auto next = std::min_element(entrants.begin(), entrants.end(),
                                     [&](const Entrant& a, const Entrant& b) { return rank(a) < rank(b); });
  if (!next->failed) crown(static_cast<std::size_t>(next - entrants.begin()));
}

ContextState Contest::save() const {
  ContextState state{.best = best(),
                     .runs = runs_,
                     .switches = switches_,
                     .shifts = shifts_,
                     .explored = explored_,
                     .offset = offset_};
  for (const Entrant& entrant : entrants) {
    if (entrant.runs == 0 && !entrant.evidence.known()) continue;
    OptionState& option = state.options.emplace_back(OptionState{entrant.point, entrant.runs});
    if (!entrant.evidence.known()) continue;
    Evidence evidence = entrant.evidence;
    evidence.blur(staleness(entrant), scatter_);
    evidence.save(option, scatter_);
    option.cost = std::exp(std::min(evidence.level() + drift_, 700.0)) - offset_;
  }
  return state;
}

void Contest::restore(const ContextState& state) {
  runs_ = state.runs;
  switches_ = state.switches;
  shifts_ = state.shifts;
  explored_ = state.explored;
  offset_ = state.offset;
  leader_ = static_cast<std::size_t>(admit(state.best) - entrants.data());
  for (const OptionState& option : state.options) {
    Entrant* entrant = admit(option.point);
    if (entrant == nullptr) continue;
    entrant->runs = option.runs;
    if (option.weight == 0 || option.cost + offset_ <= 0) continue;
    entrant->evidence.restore(option, std::log(option.cost + offset_));
    entrant->visit_runs = 1;
    if (entrant == &leader()) scatter_ = {option.noise * option.noise, 8};
  }
}

}  // namespace zonetrace::tuning
