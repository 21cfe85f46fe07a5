#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "runtime/tuner/learner.hpp"
#include "runtime/tuner/statistics.hpp"

namespace zonetrace::tuning {
namespace {

/// How far below its limit a budget keeps the typical frame, in log cost. It weighs that room against the
/// frames that it saves, so it covers noise and frequent heavy frames, and not hitches that nothing would.
class Margin {
 public:
  explicit Margin(double start = 0.1) : value_(start) {}

  double value() const { return value_; }

  /// `error` is a frame's log cost above the typical frame's.
  void add(double error, double caution) {
    const double bin = error > 0 ? std::sqrt(error / bin_scale) + 1 : 0;
    ++counts_[static_cast<std::size_t>(std::min<double>(bin, bin_count - 1))];
    ++total_;
    if (++frames_ % frames_between_updates != 0) return;
    value_ += (best_value(caution) - value_) * std::clamp(2 * frames_between_updates / total_, 0.1, 0.5);
    if (total_ < frames_remembered) return;
    for (float& count : counts_) count = count > 1e-3F ? count * 0.75F : 0;
    total_ *= 0.75;
  }

 private:
  /// Bin n ends at `bin_scale` times n squared: fine near 0, and five times the typical frame at the end.
  static constexpr int bin_count = 96;
  static constexpr double bin_scale = 1.6 / (95 * 95);
  static constexpr unsigned frames_between_updates = 32;
  static constexpr double frames_remembered = 2000;
  /// Misses weigh double at this share of frames: they are then the load, and no accident.
  static constexpr double frequent_share = 0.05;

  double best_value(double caution) const {
    double best = 0, least_loss = HUGE_VAL, above = 0;
    for (int bin = bin_count - 2; bin >= 0; --bin) {
      above += counts_[bin + 1];
      const double missed = above / total_;
      const double room = bin_scale * bin * bin;
      const double loss = room + caution * missed * (1 + missed / frequent_share);
      if (loss < least_loss) best = room;
      least_loss = std::min(least_loss, loss);
    }
    return best;
  }

  std::array<float, bin_count> counts_{};
  double total_ = 0;
  unsigned frames_ = 0;
  double value_;
};

/// Holds a budget. It follows the typical frame's log cost, predicts other values' from what its moves
/// have shown, drops at once to one that fits, and climbs only part of the way after a quiet spell.
class BudgetController final : public Learner {
 public:
  explicit BudgetController(const Rules& rules) : rules_(rules), steps_(rules.space.size()) {
    const std::vector<int>& values = rules.space.ranges[0].values;
    const bool amounts = values[0] > 0 && std::is_sorted(values.begin(), values.end());
    for (Point place = 1; place < steps_.size(); ++place) {
      const auto rank = static_cast<double>(place);
      steps_[place].height = std::log(amounts ? 1.0 * values[place] / values[place - 1] : (rank + 1) / rank);
    }
  }

  void pick(Pick& pick) override {
    pick.index = place_;
    pick.ticket.serial = ++picks_;
    pick.ticket.cold = picks_ - moved_at_ <= rules_.settings.warm_up;
  }

  void report(const Pick& pick, double cost) override {
    if (pick.index >= steps_.size()) return;
    ++totals_.runs;
    ++steps_[pick.index].runs;
    if (cost > rules_.limit) ++totals_.over;
    // Frames from before the last move are still arriving, and have been acted on.
    if (pick.ticket.serial <= moved_at_ || pick.ticket.cold) return;
    follow(std::log(std::max(cost, rules_.limit * 1e-6)));
    if (has_level()) steer();
  }

  Point best() const override { return place_; }

  void avoid_failures() override {
    if (place_ > highest()) move_to(highest());
  }

  ContextState save() const override {
    ContextState state = totals_;
    state.best = place_;
    state.margin = margin_.value();
    state.power = power_;
    for (Point place = 0; place < steps_.size(); ++place) {
      if (steps_[place].runs == 0) continue;
      OptionState& option = state.options.emplace_back(OptionState{place, steps_[place].runs});
      if (const std::optional<double> level = place == place_ && has_level() ? level_ : steps_[place].level) {
        option.cost = std::exp(*level);
        option.weight = std::min(static_cast<double>(option.runs), level_memory);
        option.noise = std::sqrt(noise_.value);
      }
    }
    return state;
  }

  void restore(const ContextState& state) override {
    totals_ = state;
    totals_.options.clear();
    place_ = state.best;
    margin_ = Margin(std::min(state.margin, 2.0));
    power_ = std::clamp(state.power, least_power, most_power);
    for (const OptionState& option : state.options) {
      steps_[option.point].runs = option.runs;
      if (option.weight > 0 && option.cost > 0) steps_[option.point].level = std::log(option.cost);
    }
  }

 private:
  static constexpr double level_memory = 24;
  /// Frames with room to spare before a climb. A climb that has to be undone doubles the wait.
  static constexpr std::uint64_t least_patience = 30, most_patience = 1920;
  /// After this many frames in one place, what a climb once showed may have been a change of load.
  static constexpr std::uint64_t frames_to_forget = 2048;
  static constexpr std::uint64_t frames_to_judge_a_move = 12;
  static constexpr double least_power = 0.02, most_power = 4;

  /// A value of the range.
  struct Step {
    /// The log of the value over the one below, and of the cost where a move has shown it.
    double height = 0;
    std::optional<double> rise;
    /// The rise was seen in a move of this one step.
    bool tested = false;
    std::uint64_t runs = 0;
    std::optional<double> level;
  };

  bool has_level() const { return frames_ >= first_frames_.size(); }
  double rise_to(Point place) const { return steps_[place].rise.value_or(power_ * steps_[place].height); }
  Point highest() const {
    return std::max<Point>(rules_.failures.empty() ? steps_.size() : rules_.failures.begin()->first, 1) - 1;
  }

  void follow(double cost) {
    if (!has_level()) {
      first_frames_[frames_++] = cost;
      if (has_level()) std::sort(first_frames_.begin(), first_frames_.end());
      level_ = first_frames_[1];
      return;
    }
    const double error = cost - level_;
    const double far = 2.5 * std::sqrt(noise_.value) + 0.01;
    const double weight = std::min(static_cast<double>(++frames_), level_memory);
    // Only the first of a streak may be noise: the rest would teach the margin a change of load.
    if (frames_ > 8 && streak_.length <= 0) margin_.add(error, rules_.settings.caution);
    if (error > std::max(far, margin_.value()) || error < -far) {
      streak_.add(error);
    } else {
      streak_ = {};
    }
    if (streak_.length >= 3 || streak_.length <= -6) {
      level_ += std::exchange(streak_, {}).least_error;
      if (frames_ > frames_to_judge_a_move) {
        ++totals_.shifts;
        patience_ = least_patience;
        climbed_last_ = false;
      }
      frames_ = first_frames_.size();
    } else {
      const double clipped = std::clamp(error, -far, far);
      noise_.add(clipped * clipped * (1 - 1 / weight), 256);
      level_ += clipped / weight;
    }
  }

  void steer() {
    if (frames_ == frames_to_judge_a_move) learn_from_move();
    if (frames_ % frames_to_forget == 0 && place_ < highest()) {
      steps_[place_ + 1].rise.reset();
      steps_[place_ + 1].tested = false;
    }
    const double room = rules_.aim - margin_.value() - level_;
    const double error = std::sqrt(noise_.value / std::min(static_cast<double>(frames_), 2 * level_memory));
    if (room < -2 * error && place_ > 0) return back_off(-room);

    // The dead band: a climb must leave room to spare, and a fall needs a clear lack of it.
    const double spare = room - 0.005 - (starting_ ? error : 0);
    if (place_ >= highest() || room_to_climb() > spare) {
      quiet_frames_ = 0;
      if (frames_ > least_patience) starting_ = false;
    } else if (++quiet_frames_ >= (starting_ ? 1 : patience_)) {
      climb(spare);
    }
  }

  // A rise that is only a guess must not rule a long step out for good: most of the cost may be fixed.
  double room_to_climb() const {
    const double rise = rise_to(place_ + 1);
    if (steps_[place_ + 1].tested) return rise;
    if (!knows_power_) return std::min(rise, 0.03);
    return frames_ > 8 * least_patience ? std::min(rise, std::max(0.08, 0.6 * rise)) : rise;
  }

  void learn_from_move() {
    if (!moved_from_) return;
    const Point from = *std::exchange(moved_from_, std::nullopt);
    const auto [low, high] = std::minmax(from, place_);
    double height = 0;
    for (Point place = low + 1; place <= high; ++place) height += steps_[place].height;
    const double shown = (level_ - steps_[from].level.value_or(level_)) * (place_ > from ? 1 : -1);
    // A short move shows little but noise.
    const double signal = std::max(height * height / 4, shown > 0 ? shown * shown / 9 : 0);
    const double trust = signal / (signal + 2 * noise_.value / static_cast<double>(frames_) + 1e-5);
    const double power = std::max(power_ + trust * (shown / height - power_), least_power);
    for (Point place = low + 1; place <= high; ++place) {
      steps_[place].rise = trust > 0.8 ? std::optional(power * steps_[place].height) : std::nullopt;
      steps_[place].tested = trust > 0.8 && high == low + 1;
    }
    knows_power_ = knows_power_ || trust > 0.5;
    power_ = std::min(power, most_power);
  }

  void back_off(double excess) {
    learn_from_move();
    if (climbed_last_ && !starting_ && picks_ - moved_at_ < 8 * patience_)
      patience_ = std::min(2 * patience_, most_patience);
    starting_ = false;
    Point place = place_;
    for (; place > 0 && excess > 0; --place) excess -= rise_to(place);
    move_to(place);
  }

  void climb(double room) {
    learn_from_move();
    if (room_to_climb() > room) return;
    // Part of the way, in case the cost rises faster than it has so far.
    Point place = place_ + 1;
    double rise = rise_to(place), height = steps_[place].height;
    for (; place < highest(); ++place) {
      rise += rise_to(place + 1);
      height += steps_[place + 1].height;
      if (rise > 0.6 * room || height > (starting_ ? 1.4 : 0.4)) break;
    }
    move_to(place);
  }

  void move_to(Point place) {
    moved_from_ = has_level() ? std::optional(place_) : std::nullopt;
    if (has_level()) steps_[place_].level = level_;
    climbed_last_ = place > place_;
    place_ = place;
    moved_at_ = picks_;
    frames_ = quiet_frames_ = 0;
    streak_ = {};
    ++totals_.switches;
  }

  const Rules& rules_;
  std::vector<Step> steps_;
  Point place_ = rules_.space.start();
  Margin margin_;
  /// The cost goes by this power of the value.
  double power_ = 1;
  bool knows_power_ = false;

  double level_ = 0;
  Variance noise_{0.05 * 0.05, 2};
  Streak streak_;
  /// Frames that the level rests on, and the first few of them, whose median it starts from.
  std::uint64_t frames_ = 0;
  std::array<double, 3> first_frames_{};

  /// Until the move has been learnt from.
  std::optional<Point> moved_from_;
  std::uint64_t picks_ = 0, moved_at_ = 0;
  bool climbed_last_ = false;
  /// Until it first comes near the limit, there is no picture to keep steady.
  bool starting_ = true;
  std::uint64_t patience_ = least_patience, quiet_frames_ = 0;
  ContextState totals_;
};

}  // namespace

std::unique_ptr<Learner> make_budget_controller(const Rules& rules, std::uint64_t /*seed*/) {
  return std::make_unique<BudgetController>(rules);
}

}  // namespace zonetrace::tuning
