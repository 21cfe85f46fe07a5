#include "runtime/tuner/chooser.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace zonetrace::tuning {
namespace {

/// An option's first runs may all be slow, while it compiles a shader or fills a table.
constexpr std::uint64_t runs_to_believe = 7;
/// Even an option that is as good as the leader is not worth checking all the time.
constexpr double least_price = 0.1;

/// For a given total, changes are found soonest if each option's spending goes by the root of its price.
/// One that is far behind is unlikely ever to win, and gets no more.
double claim_of(double price) { return std::min(std::sqrt(price), 2.0); }

}  // namespace

Chooser::Chooser(const Rules& shared, std::uint64_t seed) : Contest(shared, seed, 400, 1000) {
  entrants.resize(rules.space.size());
  for (Point point = 0; point < entrants.size(); ++point) entrants[point].point = point;
}

void Chooser::plan() {
  if (take_first_look() || rules.settings.exploration == 0) return;
  // With much noise, close contenders could use every turn.
  if (try_contender(4) || hear_appeal() || take_second_look()) return;
  if (random.below(2) == 0 && try_contender(std::numeric_limits<double>::infinity())) return;
  check_routinely();
}

bool Chooser::take_first_look() {
  for (Entrant& entrant : entrants) {
    if (entrant.evidence.known() || !can_visit(entrant)) continue;
    // An option whose runs are never reported, as when they throw, must not be tried without end.
    if (now().picks - entrant.visited.picks <
        (std::uint64_t{1} << std::min<std::uint64_t>(entrant.visits, 16)) - 1) {
      continue;
    }
    visit(entrant, shortest_trial(), Payer::nobody);
    return true;
  }
  return false;
}

// What changed the leader's cost may have changed any other's.
bool Chooser::take_second_look() {
  Entrant* cheapest = nullptr;
  for (Entrant& entrant : entrants) {
    if (!entrant.evidence.known() || !can_visit(entrant)) continue;
    if (entrant.runs >= runs_to_believe && drift_since(entrant.visited) < 0.1) continue;
    if (cheapest == nullptr || entrant.evidence.level() < cheapest->evidence.level()) cheapest = &entrant;
  }
  if (cheapest == nullptr || bill(*cheapest, 1) > credit) return false;
  visit(*cheapest, 1, Payer::credit);
  return true;
}

void Chooser::check_routinely() {
  double claims = 0;
  Entrant* due = nullptr;
  double most_overdue = 0;
  for (Entrant& entrant : entrants) {
    if (!entrant.evidence.known() || !can_visit(entrant)) continue;
    const double cost = std::max(bill(entrant, 1), least_price);
    claims += claim_of(cost);
    const auto waited = static_cast<double>(now().picks - entrant.visited.picks);
    const double overdue = waited * claim_of(cost) / (cost * std::max(entrant.visit_runs, 1U));
    if (overdue > most_overdue) {
      most_overdue = overdue;
      due = &entrant;
    }
  }
  if (most_overdue * rules.settings.exploration * routine_share < std::max(claims, 3.0)) return;
  // One cold run is enough to notice a large gain. A smaller one can hide behind the cold caches.
  visit(*due, due->visits % 4 == 3 ? shortest_trial() : 1, Payer::nobody);
}

}  // namespace zonetrace::tuning
