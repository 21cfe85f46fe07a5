#include "runtime/tuner/fitter.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

namespace zonetrace::tuning {
namespace {

/// Tile sizes that collide in a cache make costs rugged, and call for the larger number. With several ranges
/// each gets fewer, as the strides need the credit.
constexpr int few_scouts(int ranges) { return 4 + 6 * ranges; }
constexpr int many_scouts(int ranges) { return 36 + 28 * ranges; }

/// While the search goes on, a value is tried again only if it is ahead, or may gain this much.
constexpr double gain_worth_a_pause = 0.25;
/// A value that is behind after this many runs waits until the search is over.
constexpr double runs_to_judge = 4;

int range_count(const Rules& rules) { return static_cast<int>(rules.space.ranges.size()); }

}  // namespace

Fitter::Fitter(const Rules& shared, std::uint64_t seed)
    : Contest(shared, seed, 400.0 * (1 + range_count(shared)), 400.0 * (2 + range_count(shared))),
      free_looks_(6 * range_count(shared)),
      scout_phase_(random.fraction()) {
  entrants.reserve(16 + 8 * rules.space.ranges.size());
  entrants.push_back({.point = rules.space.start()});
  for (int& heading : headings_) heading = random.below(2) == 0 ? 1 : -1;
  widen(3);
}

void Fitter::widen(int divisor) {
  for (std::size_t i = 0; i < rules.space.ranges.size(); ++i) {
    strides_[i] = std::max({strides_[i], rules.space.length(i) / divisor, 1});
  }
  random_steps_left_ = 6 * (range_count(rules) - 1);
  searched_ = now();
}

void Fitter::restore(const ContextState& state) {
  Contest::restore(state);
  if (state.options.size() <= 2 * rules.space.ranges.size()) return;
  free_looks_ = 0;
  scouts_sent_ = many_scouts(range_count(rules));
  strides_ = {};
  widen(16);
}

void Fitter::plan() {
  if (drift_since(searched_) > 0.1) widen(8);
  // A stride is judged before it is halved, but a near tie must not hold the search up.
  if (try_contender(runs_to_judge, gain_worth_a_pause)) return;
  if (free_looks_ > 0 || credit > 0) {
    const std::optional<Point> point = next_compass_point();
    // Fine steps wait until the scouts have said which minimum is worth them.
    const bool coarse = point && strides_[next_range_] * 8 >= rules.space.length(next_range_);
    if (!coarse && credit > 0 && send_scout()) return;
    if (point) {
      if (try_point(*point, free_looks_ > 0 ? Payer::nobody : Payer::credit) && free_looks_ > 0)
        --free_looks_;
      return;
    }
    while (random_steps_left_ > 0 && credit > 0) {
      --random_steps_left_;
      if (const Point near = random_point(); find(near) == nullptr && try_point(near, Payer::credit)) return;
    }
  }
  if (try_contender(runs_to_judge)) return;

  const Entrant* last = find(routine_point_);
  const double last_bill = std::max(last != nullptr ? bill(*last, shortest_trial()) : 0, 0.5);
  const auto waited = static_cast<double>(now().picks - last_routine_step_);
  if (waited * rules.settings.exploration * routine_share >= last_bill) {
    if (const Point point = random_point(); try_point(point, Payer::nobody)) {
      routine_point_ = point;
      last_routine_step_ = now().picks;
      return;
    }
  }
  if (!hear_appeal()) try_contender(std::numeric_limits<double>::infinity());
}

std::optional<Point> Fitter::next_compass_point() {
  const Places centre = rules.space.places_of(best());
  const std::size_t count = rules.space.ranges.size();
  for (std::size_t finished = 0; finished < count; next_range_ = (next_range_ + 1) % count) {
    int& stride = strides_[next_range_];
    finished = stride == 0 ? finished + 1 : 0;
    if (stride == 0) continue;
    for (const int heading : {headings_[next_range_], -headings_[next_range_]}) {
      Places places = centre;
      int& place = places[next_range_];
      place = std::clamp(place + heading * stride, 0, rules.space.length(next_range_) - 1);
      const int step = place - centre[next_range_];
      const Point point = rules.space.point_at(places);
      if (step != 0 && !rules.failures.contains(point) && !is_covered(centre, next_range_, step))
        return point;
    }
    stride /= 2;
  }
  return std::nullopt;
}

int Fitter::offset_of(const Entrant& entrant, const Places& centre, std::size_t range) const {
  Places places = rules.space.places_of(entrant.point);
  const int offset = std::exchange(places[range], centre[range]) - centre[range];
  return places == centre ? offset : 0;
}

bool Fitter::is_covered(const Places& centre, std::size_t range, int step) const {
  return std::any_of(entrants.begin(), entrants.end(), [&](const Entrant& entrant) {
    const int along = offset_of(entrant, centre, range) * (step > 0 ? 1 : -1);
    if (along <= 0) return false;
    const int length = std::abs(step);
    if (!entrant.evidence.known()) return along == length;
    if (drift_since(entrant.measured) > 0.1) return false;
    // With one minimum, all beyond a point that is clearly worse is worse still.
    return std::abs(along - length) <= length / 3 || (along < length && gap(entrant) > 3 * doubt(entrant));
  });
}

bool Fitter::has_seen_a_ridge() const {
  const Places centre = rules.space.places_of(best());
  for (std::size_t range = 0; range < rules.space.ranges.size(); ++range) {
    for (const Entrant& ridge : entrants) {
      const int near_offset = ridge.evidence.known() ? offset_of(ridge, centre, range) : 0;
      const auto dips_behind = [&](const Entrant& other) {
        return other.evidence.known() &&
               offset_of(other, centre, range) * near_offset > near_offset * near_offset &&
               gap(ridge) - gap(other) > 2.5 * std::hypot(doubt(ridge), doubt(other));
      };
      if (near_offset != 0 && std::any_of(entrants.begin(), entrants.end(), dips_behind)) return true;
    }
  }
  return false;
}

bool Fitter::send_scout() {
  const int count = range_count(rules);
  if (scouts_sent_ == few_scouts(count) && !rugged_ && ridge_checks_left_ > 0) {
    rugged_ = has_seen_a_ridge();
    --ridge_checks_left_;
  }
  const Places centre = rules.space.places_of(best());
  while (scouts_sent_ < (rugged_ ? many_scouts(count) : few_scouts(count))) {
    // Steps of the golden ratio leave no wide gap, however few they are.
    const int range = scouts_sent_ % count;
    const int turn = scouts_sent_++ / count;
    Places places = centre;
    const int length = rules.space.length(range);
    // The ends come first: what lies before a cliff at one of them shows nowhere else.
    const bool to_an_end = turn < 2;
    const double share = std::fmod(scout_phase_ + turn * std::numbers::phi, 1);
    // Low values get more scouts: a step there is a larger ratio, so their minima are narrower.
    places[range] = to_an_end ? turn * (length - 1) : static_cast<int>(share * share * length);
    const int step = places[range] - centre[range];
    const auto is_wall = [&](const Entrant& entrant) {
      const int along = offset_of(entrant, centre, range) * (step > 0 ? 1 : -1);
      return along > 0 && along < std::abs(step) && price(entrant) > (to_an_end ? 0.5 : 2);
    };
    const Point point = rules.space.point_at(places);
    if (find(point) != nullptr || std::any_of(entrants.begin(), entrants.end(), is_wall)) continue;
    if (try_point(point, Payer::credit)) return true;
  }
  return false;
}

// Every scale of step is as likely as any other.
Point Fitter::random_point() {
  Places places = rules.space.places_of(best());
  const double scale = random.fraction();
  const int count = range_count(rules);
  const int first = random.below(count);
  const int second = count > 1 && random.below(4) > 0 ? (first + 1 + random.below(count - 1)) % count : first;
  for (int range = 0; range < count; ++range) {
    if (range != first && range != second) continue;
    const int length = rules.space.length(range);
    int step = static_cast<int>(std::pow(length, scale * (0.5 + random.fraction() / 2)));
    if (places[range] == length - 1 || (places[range] > 0 && random.below(2) == 0)) step = -step;
    places[range] = std::clamp(places[range] + step, 0, length - 1);
  }
  return rules.space.point_at(places);
}

bool Fitter::try_point(Point point, Payer payer) {
  if (rules.failures.contains(point)) return false;
  Entrant& entrant = *admit(point);
  if (!can_visit(entrant)) return false;
  visit(entrant, shortest_trial(), payer);
  return true;
}

Entrant* Fitter::find(Point point) {
  const auto found = std::find_if(entrants.begin(), entrants.end(),
                                  [&](const Entrant& entrant) { return entrant.point == point; });
  return found != entrants.end() ? &*found : nullptr;
}

// The starting point keeps its place, as gains are told against it.
Entrant* Fitter::admit(Point point) {
  if (Entrant* known = find(point)) return known;
  if (entrants.size() < entrants.capacity()) return &entrants.emplace_back(Entrant{.point = point});
  const auto rank = [&](const Entrant& entrant) {
    return std::pair(&entrant == &leader(), entrant.failed ? 0 : entrant.visited.picks);
  };
  Entrant& oldest = *std::min_element(entrants.begin() + 1, entrants.end(),
                                      [&](const Entrant& a, const Entrant& b) { return rank(a) < rank(b); });
  return &(oldest = {.point = point});
}

void Fitter::leader_changed(Point from) {
  const Places before = rules.space.places_of(from);
  const Places after = rules.space.places_of(best());
  for (std::size_t i = 0; i < rules.space.ranges.size(); ++i) {
    const int moved = after[i] - before[i];
    if (moved != 0) headings_[i] = moved > 0 ? 1 : -1;
    const int wanted = moved != 0 ? std::abs(moved) * 3 / 2 + 1 : std::max(strides_[i], 2);
    strides_[i] = std::max(strides_[i], std::min(wanted, std::max(rules.space.length(i) / 4, 1)));
  }
  random_steps_left_ = 6 * (range_count(rules) - 1);
}

void Fitter::avoid_failures() {
  drop_failed();
  if (!leader().failed || rules.failures.size() >= rules.space.size()) return;
  // Nothing that was tried works. Low values fail least, as they ask for less memory and fewer threads.
  Places places = rules.space.places_of(best());
  for (int& place : places) place /= 2;
  Point point = rules.space.point_at(places);
  while (rules.failures.contains(point)) point = (point + 1) % rules.space.size();
  admit(point);
  drop_failed();
}

}  // namespace zonetrace::tuning
