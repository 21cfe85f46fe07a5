#include "runtime/tuner/governor.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace zonetrace::tuning {
namespace {

constexpr double level_memory = 24;
/// Frames with room to spare before a climb. A climb that has to be undone doubles the wait.
constexpr std::uint64_t least_patience = 30;
constexpr std::uint64_t most_patience = 1920;
/// After this many frames in one place, what a climb once showed may have been a change of load.
constexpr std::uint64_t frames_to_forget = 2048;
constexpr std::uint64_t frames_to_judge_a_move = 12;
constexpr double least_power = 0.02;
constexpr double most_power = 4;

}  // namespace

Governor::Governor(const Rules& rules)
    : rules_(rules), rungs_(rules.space.size()), place_(rules.space.start()), patience_(least_patience) {
  const std::vector<int>& values = rules.space.ranges[0].values;
  const bool amounts = values[0] > 0 && std::is_sorted(values.begin(), values.end());
  for (Point place = 1; place < rungs_.size(); ++place) {
    const auto rank = static_cast<double>(place);
    rungs_[place].height = std::log(amounts ? 1.0 * values[place] / values[place - 1] : (rank + 1) / rank);
  }
}

void Governor::pick(Pick& pick) {
  pick.index = place_;
  pick.ticket.serial = ++picks_;
  pick.ticket.cold = picks_ - moved_at_ <= rules_.settings.warm_up;
}

void Governor::report(const Pick& pick, double cost) {
  if (pick.index >= rungs_.size()) return;
  ++runs_;
  ++rungs_[pick.index].runs;
  if (cost > rules_.limit) ++over_;
  // Frames from before the last move are still arriving, and have been acted on.
  if (pick.ticket.serial <= moved_at_ || pick.ticket.cold) return;
  if (follow(std::log(std::max(cost, rules_.limit * 1e-6)))) steer();
}

bool Governor::follow(double cost) {
  if (frames_ < first_frames_.size()) {
    first_frames_[frames_++] = cost;
    if (frames_ < first_frames_.size()) return false;
    std::sort(first_frames_.begin(), first_frames_.end());
    const bool two_spikes = first_frames_[1] - first_frames_[0] > margin_.value() + 0.2;
    level_ = first_frames_[two_spikes ? 0 : 1];
    return true;
  }

  const double error = cost - level_;
  const double far = 2.5 * std::sqrt(scatter_.variance) + 0.01;
  const double weight = std::min(static_cast<double>(++frames_), level_memory);
  // Only the first of a streak may be noise: the rest would teach the margin a change of load.
  if (frames_ > 8 && streak_.length <= 0) margin_.add(error, rules_.settings.caution);
  if (error > std::max(far, margin_.value()) || error < -far) {
    streak_.add(error);
  } else {
    streak_ = {};
  }
  if (streak_.length >= 3 || streak_.length <= -6) {
    level_ += std::exchange(streak_, {}).nearest;
    if (frames_ > frames_to_judge_a_move) {
      ++shifts_;
      patience_ = least_patience;
      climbed_last_ = false;
    }
    frames_ = first_frames_.size();
    return true;
  }
  const double clipped = std::clamp(error, -far, far);
  scatter_.add(clipped * clipped * (1 - 1 / weight), 256);
  level_ += clipped / (streak_.length == 0 ? weight : level_memory);
  return true;
}

void Governor::steer() {
  if (frames_ == frames_to_judge_a_move) learn_from_move();
  if (frames_ % frames_to_forget == 0 && place_ + 1 < end()) {
    rungs_[place_ + 1].rise.reset();
    rungs_[place_ + 1].tested = false;
  }
  const double noise = std::sqrt(scatter_.variance);
  const double room = rules_.aim - margin_.value() - level_;
  const double unsure = noise / std::sqrt(std::min(static_cast<double>(frames_), 2 * level_memory));
  if (room < -2 * unsure && place_ > 0) return back_off(-room);

  // The dead band: a climb must leave room to spare, and a fall needs a clear lack of it.
  const double spare = room - 0.005 - (starting_ ? unsure : 0);
  if (place_ + 1 >= end() || room_to_climb() > spare) {
    quiet_frames_ -= std::min<std::uint64_t>(quiet_frames_, 2);
    if (frames_ > least_patience) starting_ = false;
    return;
  }
  const bool plenty = spare > rise_to(place_ + 1) + 0.15 && rungs_[place_ + 1].tested;
  if (++quiet_frames_ >= (starting_ ? 1 : plenty ? least_patience : patience_)) climb(spare);
}

Point Governor::end() const {
  return rules_.failures.empty() ? rungs_.size() : rules_.failures.begin()->first;
}

// A rise that is only a guess must not rule a long step out for good: most of the cost may be fixed.
double Governor::room_to_climb() const {
  const double rise = rise_to(place_ + 1);
  if (rungs_[place_ + 1].tested) return rise;
  if (!knows_power_) return std::min(rise, 0.03);
  return frames_ > 8 * least_patience ? std::min(rise, std::max(0.08, 0.6 * rise)) : rise;
}

double Governor::rise_to(Point place) const {
  return rungs_[place].rise.value_or(power_ * rungs_[place].height);
}

void Governor::learn_from_move() {
  if (!move_) return;
  const Move move = *std::exchange(move_, std::nullopt);
  const auto [low, high] = std::minmax(move.from, place_);
  double height = 0;
  for (Point place = low + 1; place <= high; ++place) height += rungs_[place].height;
  const double shown = (level_ - move.level) * (place_ > move.from ? 1 : -1);
  const double frames = std::min(static_cast<double>(frames_), level_memory);
  const double error_variance = 2 * scatter_.variance / frames + 1e-5;
  // A short move shows little but noise.
  const double signal = std::max(height * height / 4, shown > 0 ? shown * shown / 9 : 0);
  const double trust = signal / (signal + error_variance);
  const double power = std::max(power_ + trust * (shown / height - power_), least_power);
  for (Point place = low + 1; place <= high; ++place) {
    rungs_[place].rise = trust > 0.8 ? std::optional(power * rungs_[place].height) : std::nullopt;
    rungs_[place].tested = trust > 0.8 && high == low + 1;
  }
  knows_power_ = knows_power_ || trust > 0.5;
  power_ = std::min(power > power_ ? (power_ + power) / 2 : power, most_power);
}

void Governor::back_off(double excess) {
  learn_from_move();
  if (climbed_last_ && !starting_ && picks_ - moved_at_ < 8 * patience_) {
    patience_ = std::min(2 * patience_, most_patience);
  }
  starting_ = false;
  // Well over the limit, a second miss costs more than a step too many.
  double wanted = excess > margin_.value() ? 1.15 * excess : excess;
  Point place = place_;
  for (; place > 0 && wanted > 0; --place) wanted -= rise_to(place);
  move_to(place);
}

void Governor::climb(double room) {
  learn_from_move();
  if (room_to_climb() > room) return;
  if (climbed_last_) patience_ = std::max(patience_ / 2, least_patience);
  // Part of the way, in case the cost rises faster than it has so far.
  double left = 0.6 * room - rise_to(place_ + 1);
  double height = rungs_[place_ + 1].height;
  Point place = place_ + 1;
  for (; place + 1 < end(); ++place) {
    left -= rise_to(place + 1);
    height += rungs_[place + 1].height;
    if (left < 0 || height > (starting_ ? 1.4 : 0.4)) break;
  }
  move_to(place);
}

void Governor::move_to(Point place) {
  move_.reset();
  if (frames_ >= first_frames_.size()) {
    rungs_[place_].level = level_;
    move_ = {place_, level_};
  }
  climbed_last_ = place > place_;
  place_ = place;
  moved_at_ = picks_;
  frames_ = quiet_frames_ = 0;
  streak_ = {};
  ++switches_;
}

void Governor::avoid_failures() {
  const Point highest = std::max<Point>(end(), 1) - 1;
  if (place_ > highest) move_to(highest);
}

ContextState Governor::save() const {
  ContextState state{.best = place_,
                     .runs = runs_,
                     .switches = switches_,
                     .shifts = shifts_,
                     .over = over_,
                     .margin = margin_.value(),
                     .power = power_};
  for (Point place = 0; place < rungs_.size(); ++place) {
    if (rungs_[place].runs == 0) continue;
    OptionState& option = state.options.emplace_back(OptionState{place, rungs_[place].runs});
    const bool current = place == place_ && frames_ >= first_frames_.size();
    if (const std::optional<double> level = current ? level_ : rungs_[place].level) {
      option.cost = std::exp(*level);
      option.weight = std::min(static_cast<double>(option.runs), level_memory);
      option.noise = std::sqrt(scatter_.variance);
    }
  }
  return state;
}

void Governor::restore(const ContextState& state) {
  place_ = state.best;
  runs_ = state.runs;
  switches_ = state.switches;
  shifts_ = state.shifts;
  over_ = state.over;
  margin_ = Margin(std::min(state.margin, 2.0));
  power_ = std::clamp(state.power, least_power, most_power);
  for (const OptionState& option : state.options) {
    rungs_[option.point].runs = option.runs;
    if (option.weight > 0 && option.cost > 0) rungs_[option.point].level = std::log(option.cost);
  }
}

}  // namespace zonetrace::tuning
