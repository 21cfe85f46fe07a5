#include "runtime/tuner/core.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "runtime/text/escape.hpp"
#include "runtime/tuner/environment.hpp"

namespace zonetrace::tuning {
namespace {

/// Anything larger is taken for infinity, so that sums and squares stay finite.
constexpr double largest_cost = 1e100;

/// From this headroom up, the aim falls by `heat_slope` of the limit for each unit, to a floor.
constexpr double warm_headroom = 0.8;
constexpr double heat_slope = 1.75;
constexpr double hottest_share = 0.5;

Situation situation_of(const Context& context, std::uint64_t core_class) {
  return {context.key, static_cast<std::uint64_t>(std::bit_width(context.size)), core_class};
}

bool is_limit(double limit) { return limit > 0 && limit < largest_cost; }

Result<void> check_rules(const Rules& rules) {
  if (Result<void> checked = rules.space.check(); !checked) return checked;
  const TunerOptions& settings = rules.settings;
  const char* problem =
      !(settings.exploration >= 0 && settings.exploration <= 1) ? "exploration must be from 0 to 1"
      : settings.warm_up > 1000                                 ? "warm_up must be 1,000 at most"
      : settings.max_contexts > context_limit                   ? "max_contexts must be 4,096 at most"
      : !(settings.caution > 0 && settings.caution <= 1000)     ? "caution must be above 0, up to 1,000"
      : !is_limit(rules.limit)                                  ? "the limit must be above 0"
                                                                : nullptr;
  return problem != nullptr ? Result<void>(Error{problem, ErrorKind::bad_argument}) : Result<void>();
}

/// Leaves one point, as near to what was meant as can be told.
void reduce_to_start(Space& space) {
  if (space.kind == Kind::choice) {
    space.options = {space.options.empty() || space.options[0].empty() ? "0" : space.options[0]};
    return;
  }
  space.ranges.resize(std::clamp<std::size_t>(space.ranges.size(), 1, detail::max_constants),
                      Range("", 0, 0));
  int number = 0;
  for (Range& range : space.ranges) {
    const int value = range.start.value_or(range.values.empty() ? 0 : range.values[0]);
    range = Range("constant" + std::to_string(++number), value, value);
  }
}

}  // namespace

struct Core::Setup {
  Setup(std::string_view name, Rules given) : rules(std::move(given)) {
    for (std::string& option : rules.space.options) option = text::printable(option);
    for (Range& range : rules.space.ranges) range.name = text::printable(range.name);
    if (const Result<void> checked = check_rules(rules); !checked) {
      status =
          Error{"tuner '" + text::printable(name) + "': " + checked.error().message, ErrorKind::bad_argument};
      reduce_to_start(rules.space);
      rules.settings = {};
      rules.limit = 1;
    }
    overrides = overrides_for(name, rules.space);
    rules.settings.seed = overrides.seed.value_or(rules.settings.seed);
  }

  Rules rules;
  Result<void> status;
  Overrides overrides;
};

Core::Core(std::string_view name, Space space, const TunerOptions& settings, double limit,
           LimitUnit limit_unit)
    : Core(name, Setup(name, {.space = std::move(space), .settings = settings, .limit = limit}), limit_unit) {
}

Core::Core(std::string_view name, Setup setup, LimitUnit limit_unit)
    : name_(text::printable(name)),
      status_(std::move(setup.status)),
      meter_(setup.rules.settings.cost, limit_unit),
      expected_(setup.rules.space.options.size() + setup.rules.space.ranges.size()),
      rules_(std::move(setup.rules)),
      contexts_(rules_),
      frozen_(setup.overrides.frozen),
      forced_(setup.overrides.forced),
      frozen_outside_(frozen_),
      forced_outside_(forced_.has_value()),
      measured_(limit_unit == LimitUnit::time),
      environment_note_(std::move(setup.overrides.problem)) {
  restart({});
  aim();
}

inline std::uint64_t Core::core_class_now() const {
  if (!rules_.settings.by_core_class) return 0;
  const std::optional<cpu::CoreClass> core_class = current_class();
  return core_class ? 1 + static_cast<int>(*core_class) : 0;
}

void Core::fill_values(Pick& pick) const {
  const std::vector<Range>& ranges = rules_.space.ranges;
  if (ranges.empty()) return;
  const Places places = rules_.space.places_of(pick.index);
  for (std::size_t i = 0; i < ranges.size(); ++i) pick.values[i] = ranges[i].values[places[i]];
  pick.value = pick.values[0];
}

std::string Core::label(const Pick& pick) const {
  return pick.index < rules_.space.size() ? rules_.space.label(pick.index) : "";
}

Point Core::settled_point(const Situation& situation) const {
  if (forced_) return *forced_;
  const Learner* learner = contexts_.find_nearest(situation);
  return learner != nullptr ? learner->best() : contexts_.first_choice();
}

Pick Core::pick(const Context& context) {
  const std::uint64_t core_class = core_class_now();
  const std::uint64_t hash = situation_of(context, core_class).hash();
  Pick picked = blank_;
  if (rules_.space.kind != Kind::budget && meter_.grows_with_work()) {
    picked.ticket.work = context.work > 0 ? context.work : std::max(static_cast<double>(context.size), 1.0);
  }
  picked.ticket.core_class = static_cast<std::uint8_t>(core_class);
  if (const std::lock_guard lock(mutex_); frozen_ || forced_) {
    picked.index = settled_point(situation_of(context, core_class));
  } else {
    picked.ticket.issuer = issuer_;
    const std::optional<std::uint32_t> known = contexts_.look_up(hash);
    picked.ticket.context = known ? *known : contexts_.admit(situation_of(context, core_class));
    contexts_[picked.ticket.context].pick(picked);
  }
  fill_values(picked);
  return picked;
}

Pick Core::best(const Context& context) const {
  const Situation situation = situation_of(context, core_class_now());
  const std::lock_guard lock(mutex_);
  Pick picked{.index = settled_point(situation)};
  fill_values(picked);
  return picked;
}

void Core::report(const Pick& pick, double cost, bool measured) {
  const double unit_cost = cost / pick.ticket.work;
  const std::lock_guard lock(mutex_);
  if (pick.ticket.issuer != issuer_ || frozen_ || forced_) return;
  if (!(std::abs(unit_cost) < largest_cost)) {
    ++unusable_costs_;
    return;
  }
  measured_ = measured_ || measured;
  per_unit_ = per_unit_ || pick.ticket.work != 1;
  contexts_[pick.ticket.context].report(pick, unit_cost);
}

Pick Core::start(const Context& context) {
  Pick picked = pick(context);
  if (picked.ticket.issuer != 0) picked.ticket.started = meter_.start();
  return picked;
}

void Core::finish(const Pick& pick) {
  if (pick.ticket.started == 0) return;
  const std::optional<double> cost = meter_.stop(pick.ticket.started);
  // A run that moved to another class of core tells about neither.
  if (core_class_now() != pick.ticket.core_class) return;
  report(pick, cost.value_or(NAN), true);
}

void Core::adapt_to(std::size_t count) {
  const Space& space = rules_.space;
  const std::lock_guard lock(mutex_);
  const std::size_t wanted = space.options.size() + space.ranges.size();
  if (count != wanted) {
    mismatch_note_ = "run() was ready for " + std::to_string(count) + " of " + std::to_string(wanted) +
                     (space.kind == Kind::choice ? " options" : " constants");
  }
  for (Point point = count; point < space.options.size(); ++point) {
    rules_.failures.emplace(point, no_function);
  }
  contexts_.avoid_failures();
  expected_ = count;
}

void Core::fail(Point point, std::string_view reason) {
  const std::lock_guard lock(mutex_);
  if (point < rules_.space.size() && rules_.failures.emplace(point, text::printable(reason)).second) {
    contexts_.avoid_failures();
  }
}

Result<void> Core::fail(std::string_view option, std::string_view reason) {
  const Result<Point> point = rules_.space.find(option);
  if (!point) return point.error();
  fail(*point, reason);
  return {};
}

void Core::freeze(bool frozen) {
  const std::lock_guard lock(mutex_);
  frozen_ = frozen || frozen_outside_;
}

Result<void> Core::force(std::string_view option) {
  const Result<Point> point = rules_.space.find(option);
  if (!point && !option.empty()) return point.error();
  const std::lock_guard lock(mutex_);
  if (!forced_outside_) forced_ = point ? std::optional(*point) : std::nullopt;
  return {};
}

void Core::restart(const std::vector<ContextState>& states) {
  static std::atomic<std::uint32_t> issuers = 0;
  do {
    issuer_ = ++issuers;
  } while (issuer_ == 0);
  expected_ = rules_.space.options.size() + rules_.space.ranges.size();
  contexts_.restore(states);
}

void Core::reset() {
  const std::lock_guard lock(mutex_);
  rules_.failures.clear();
  unusable_costs_ = 0;
  load_note_.clear();
  restart({});
}

void Core::aim() {
  const double share = std::clamp(1 - heat_slope * (headroom_ - warm_headroom), hottest_share, 1.0);
  rules_.aim = std::log(rules_.limit * share);
}

void Core::set_limit(double limit) {
  const std::lock_guard lock(mutex_);
  if (is_limit(limit)) rules_.limit = limit;
  aim();
}

void Core::set_thermal_headroom(double headroom) {
  const std::lock_guard lock(mutex_);
  if (!std::isnan(headroom)) headroom_ = headroom;
  aim();
}

}  // namespace zonetrace::tuning
