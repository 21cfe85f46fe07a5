#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <utility>

#include "runtime/tuner/bandit.hpp"

namespace zonetrace::tuning {
namespace {

/// Fits constants. Its arms come from a compass search around the leader: a stride up and down each range,
/// halved when neither is better. A scan of each range then looks for other minima, and random steps find
/// diagonal valleys and changes.
class CompassSearch final : public Bandit {
 public:
  CompassSearch(const Rules& rules, std::uint64_t seed)
      : Bandit(rules, seed, 400.0 * (1 + rules.space.rank()), 400.0 * (2 + rules.space.rank())) {
    arms_.reserve(16 + 8 * space_.ranges.size());
    arms_.push_back({.point = space_.start()});
    widen(3);
  }

  void restore(const ContextState& state) override {
    Bandit::restore(state);
    if (std::ssize(state.options) <= 2 * space_.rank()) return;
    free_looks_ = 0;
    scanned_ = scan_length(true);
    strides_ = {};
    widen(16);
  }

  void avoid_failures() override {
    Bandit::avoid_failures();
    if (!leader().failed || rules_.failures.size() >= space_.size()) return;
    // Nothing that was tried works. Low values fail least, as they ask for less memory and fewer threads.
    Places places = space_.places_of(best());
    for (int& place : places) place /= 2;
    Point point = space_.point_at(places);
    while (rules_.failures.contains(point)) point = (point + 1) % space_.size();
    arm_for(point);
    Bandit::avoid_failures();
  }

 private:
  /// A value that is behind after this many runs waits until the search is over.
  static constexpr double runs_to_judge = 4;
  /// While the search goes on, a value is tried again only if it may gain this much.
  static constexpr double gain_worth_a_pause = 0.25;

  void plan() override {
    if (drift_from(searched_at_drift_) > large_drift) {
      searched_at_drift_ = drift_;
      widen(4);
    }
    if (try_challenger(runs_to_judge, gain_worth_a_pause)) return;
    if (free_looks_ > 0 || credit_ > 0) {
      const std::optional<Point> point = next_compass_point();
      // Fine steps wait until the scan has said which minimum is worth them.
      const bool coarse = point && strides_[range_] * 8 >= space_.length(range_);
      if (!coarse && credit_ > 0 && scan()) return;
      if (point && try_point(*point, free_looks_ == 0) && free_looks_ > 0) --free_looks_;
      if (point) return;
    }
    const double last_price = std::max(price(arms_[routine_slot_], shortest_trial()), 0.5);
    const auto waited = static_cast<double>(picks_ - routine_at_);
    if (waited * rules_.settings.exploration * routine_share >= last_price) {
      if (const Point point = random_point(); try_point(point, false)) {
        routine_slot_ = slot_of(arm_for(point));
        routine_at_ = picks_;
        return;
      }
    }
    try_challenger(HUGE_VAL);
  }

  void widen(int divisor) {
    for (int i = 0; i < space_.rank(); ++i)
      strides_[i] = std::max({strides_[i], space_.length(i) / divisor, 1});
  }

  void leader_changed() override { widen(16); }

  /// How many places the arm lies from `centre` on this range; 0 if it is not on that line.
  int offset_of(const Arm& arm, const Places& centre, int range) const {
    Places places = space_.places_of(arm.point);
    const int offset = std::exchange(places[range], centre[range]) - centre[range];
    return places == centre ? offset : 0;
  }

  std::optional<Point> next_compass_point() {
    const Places centre = space_.places_of(best());
    for (int finished = 0; finished < space_.rank(); range_ = (range_ + 1) % space_.rank()) {
      int& stride = strides_[range_];
      finished = stride == 0 ? finished + 1 : 0;
      if (stride == 0) continue;
      for (const int heading : {-1, 1}) {
        Places places = centre;
        places[range_] = std::clamp(centre[range_] + heading * stride, 0, space_.length(range_) - 1);
        const int step = places[range_] - centre[range_];
        const auto is_near = [&](const Arm& arm) {
          return std::abs(offset_of(arm, centre, range_) - step) <= std::abs(step) / 3 &&
                 (!arm.known() || drift_from(arm.drift) <= large_drift);
        };
        const Point point = space_.point_at(places);
        if (step != 0 && !rules_.failures.contains(point) &&
            std::none_of(arms_.begin(), arms_.end(), is_near))
          return point;
      }
      stride /= 2;
    }
    return std::nullopt;
  }

  /// Tile sizes that collide in a cache make costs rugged, and call for more points.
  int scan_length(bool rugged) const { return rugged ? 28 * (1 + space_.rank()) : 4 + 6 * space_.rank(); }

  bool scan() {
    const Places centre = space_.places_of(best());
    for (int range = 0; scanned_ == scan_length(false) && !checked_ridges_ && range < space_.rank(); ++range)
      rugged_ = rugged_ || has_ridge(centre, range);
    checked_ridges_ = scanned_ >= scan_length(false);
    while (scanned_ < scan_length(rugged_)) {
      const int range = scanned_ % space_.rank(), turn = scanned_++ / space_.rank();
      // Steps of the golden ratio leave no wide gap, however few they are. Low values get more of them: a
      // step there is a larger ratio, so their minima are narrower.
      const double share = std::fmod(scan_phase_ + turn * std::numbers::phi, 1);
      Places places = centre;
      places[range] = static_cast<int>(share * share * space_.length(range));
      const int step = places[range] - centre[range];
      const Point point = space_.point_at(places);
      // What lies behind a far dearer value is not worth its price.
      const auto rules_out = [&](const Arm& arm) {
        const int along = offset_of(arm, centre, range) * (step > 0 ? 1 : -1);
        return arm.point == point || (along > 0 && along < std::abs(step) && regret(arm) > 2);
      };
      if (std::none_of(arms_.begin(), arms_.end(), rules_out) && try_point(point, true)) return true;
    }
    return false;
  }

  /// Whether the cost rises and clearly falls again on this line from the leader.
  bool has_ridge(const Places& centre, int range) const {
    return std::any_of(arms_.begin(), arms_.end(), [&](const Arm& ridge) {
      const int offset = ridge.known() ? offset_of(ridge, centre, range) : 0;
      return offset != 0 && std::any_of(arms_.begin(), arms_.end(), [&](const Arm& behind) {
               return behind.known() && offset_of(behind, centre, range) * offset > offset * offset &&
                      gap(ridge) - gap(behind) > 2.5 * std::hypot(error(ridge), error(behind));
             });
    });
  }

  // A step on one or two ranges. Every scale of step is as likely as any other.
  Point random_point() {
    Places places = space_.places_of(best());
    const double scale = random_.fraction();
    const int first = random_.below(space_.rank()), second = random_.below(space_.rank());
    for (int range = 0; range < space_.rank(); ++range) {
      if (range != first && range != second) continue;
      const int length = space_.length(range);
      int step = static_cast<int>(std::pow(length, scale * (0.5 + random_.fraction() / 2)));
      if (places[range] == length - 1 || (places[range] > 0 && random_.below(2) == 0)) step = -step;
      places[range] = std::clamp(places[range] + step, 0, length - 1);
    }
    return space_.point_at(places);
  }

  bool try_point(Point point, bool on_credit) {
    if (rules_.failures.contains(point) || !can_try(arm_for(point))) return false;
    start_trial(arm_for(point), shortest_trial(), on_credit);
    return true;
  }

  // The starting point keeps its place, as gains are told against it.
  Arm& arm_for(Point point) override {
    for (Arm& arm : arms_) {
      if (arm.point == point) return arm;
    }
    if (arms_.size() < arms_.capacity()) return arms_.emplace_back(Arm{.point = point});
    const auto age = [&](const Arm& arm) {
      return std::pair(&arm == &leader(), arm.failed ? 0 : arm.trial.pick);
    };
    const auto older = [&](const Arm& a, const Arm& b) { return age(a) < age(b); };
    return *std::min_element(arms_.begin() + 1, arms_.end(), older) = {.point = point};
  }

  const Space& space_ = rules_.space;
  /// 0 once a range has been searched down to its neighbours.
  Places strides_{};
  int range_ = 0;
  double searched_at_drift_ = 0;
  int free_looks_ = 6 * space_.rank();
  int scanned_ = 0;
  double scan_phase_ = random_.fraction();
  bool checked_ridges_ = false, rugged_ = false;
  /// The last random step.
  std::size_t routine_slot_ = 0;
  std::uint64_t routine_at_ = 0;
};

}  // namespace

std::unique_ptr<Learner> make_compass_search(const Rules& rules, std::uint64_t seed) {
  return std::make_unique<CompassSearch>(rules, seed);
}

}  // namespace zonetrace::tuning
