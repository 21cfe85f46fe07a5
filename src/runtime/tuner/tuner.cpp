#include "zonetrace/tuner.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "runtime/text/escape.hpp"
#include "runtime/text/quantities.hpp"
#include "runtime/tuner/impl.hpp"

namespace zonetrace {
namespace tuning {
namespace {

/// Anything larger is taken for infinity, so that sums and squares stay finite.
constexpr double largest_cost = 1e100;

bool is_limit(double limit) { return limit > 0 && limit < largest_cost; }

const char* problem_in(const TunerOptions& settings, double limit) {
  if (!(settings.exploration >= 0 && settings.exploration <= 1)) return "exploration must be from 0 to 1";
  if (settings.warm_up > 1000) return "warm_up must be 1,000 at most";
  if (settings.max_contexts > 4096) return "max_contexts must be 4,096 at most";
  if (!(settings.caution > 0 && settings.caution <= 1000)) return "caution must be above 0, up to 1,000";
  return is_limit(limit) ? "" : "the limit must be above 0";
}

/// Rules that make no sense are left with one point, as near to what was meant as can be told.
Result<void> check_or_reduce(Rules& rules, const std::string& name) {
  Space& space = rules.space;
  for (std::string& option : space.options) option = text::printable(option);
  for (Range& range : space.ranges) range.name = text::printable(range.name);
  std::string problem = space.problem();
  if (problem.empty()) problem = problem_in(rules.settings, rules.limit);
  if (problem.empty()) return {};

  if (space.kind == Kind::choice) {
    space.options = {space.options.empty() || space.options[0].empty() ? "0" : space.options[0]};
  } else {
    space.ranges.resize(std::clamp<std::size_t>(space.ranges.size(), 1, detail::max_constants), {"", 0, 0});
  }
  for (int number = 0; Range & range : space.ranges) {
    const int value = range.start.value_or(range.values.empty() ? 0 : range.values[0]);
    range = Range("constant" + std::to_string(++number), value, value);
  }
  rules = {space};
  return Error{"tuner '" + name + "': " + problem, ErrorKind::bad_argument};
}

inline std::uint8_t core_class_now(const TunerImpl& tuner) {
  const auto core_class = tuner.rules.settings.by_core_class ? tuner.current_class() : std::nullopt;
  return core_class ? 1 + static_cast<int>(*core_class) : 0;
}

inline ContextKey key_of(const TunerImpl& tuner, const Context& context) {
  return {context.key, static_cast<std::uint64_t>(std::bit_width(context.size)), core_class_now(tuner)};
}

inline void fill_values(const Space& space, Pick& pick) {
  if (space.ranges.empty()) return;
  const Places places = space.places_of(pick.index);
  for (int i = 0; i < space.rank(); ++i) pick.values[i] = space.ranges[i].values[places[i]];
  pick.value = pick.values[0];
}

/// A caller of run() is ready for this many options or constants.
[[gnu::noinline]] void expect(TunerImpl& tuner, std::size_t count) {
  const Space& space = tuner.rules.space;
  const std::lock_guard lock(tuner.mutex);
  if (const std::size_t wanted = space.options.size() + space.ranges.size(); count != wanted) {
    tuner.mismatch_note = "run() was ready for " + std::to_string(count) + " of " + std::to_string(wanted) +
                          (space.kind == Kind::choice ? " options" : " constants");
  }
  for (Point point = count; point < space.options.size(); ++point)
    tuner.rules.failures.emplace(point, no_function);
  tuner.contexts.avoid_failures();
  tuner.expected = count;
}

}  // namespace

TunerImpl::TunerImpl(std::string_view tuner_name, Rules given, LimitUnit limit_unit)
    : name(text::printable(tuner_name)),
      rules(std::move(given)),
      status(check_or_reduce(rules, name)),
      environment(tuner_name, rules.space),
      meter(rules.settings.cost, limit_unit),
      measured(limit_unit == LimitUnit::time) {
  rules.settings.seed = environment.seed.value_or(rules.settings.seed);
  set_limit(rules.limit);
  restart({});
}

void TunerImpl::report(const Pick& pick, double cost, bool is_measured) {
  const double unit_cost = cost / pick.ticket.work;
  const std::lock_guard lock(mutex);
  if (pick.ticket.issuer != issuer || frozen || forced) return;
  if (!(std::abs(unit_cost) < largest_cost)) {
    ++unusable_costs;
    return;
  }
  measured = measured || is_measured;
  per_unit = per_unit || pick.ticket.work != 1;
  contexts[pick.ticket.context].report(pick, unit_cost);
}

void TunerImpl::set_limit(double limit) {
  const std::lock_guard lock(mutex);
  if (is_limit(limit)) rules.limit = limit;
  rules.aim = std::log(rules.limit * rules.thermal_share);
}

void TunerImpl::set_thermal_headroom(double headroom) {
  const std::lock_guard lock(mutex);
  // All of the limit up to a headroom of 0.8, 65% at 1, and never less than half.
  if (!std::isnan(headroom)) rules.thermal_share = std::clamp(1 - 1.75 * (headroom - 0.8), 0.5, 1.0);
  rules.aim = std::log(rules.limit * rules.thermal_share);
}

void TunerImpl::restart(const std::vector<ContextState>& states) {
  static std::atomic<std::uint32_t> issuers = 0;
  do {
    issuer = ++issuers;
  } while (issuer == 0);
  expected = rules.space.options.size() + rules.space.ranges.size();
  contexts.restore(states);
}

}  // namespace tuning

using tuning::Kind;
using tuning::LimitUnit;
using tuning::TunerImpl;

Tuner::Tuner(std::unique_ptr<TunerImpl> impl) : impl_(std::move(impl)) {}
Tuner::Tuner(Tuner&&) noexcept = default;
Tuner& Tuner::operator=(Tuner&&) noexcept = default;
Tuner::~Tuner() = default;

Result<void> Tuner::status() const { return impl_->status; }

Pick Tuner::pick(const Context& context) {
  TunerImpl& self = *impl_;
  const tuning::ContextKey key = tuning::key_of(self, context);
  const std::uint64_t hash = key.hash();
  Pick picked = self.blank;
  if (self.rules.space.kind != Kind::budget && self.meter.grows_with_work())
    picked.ticket.work = context.work > 0 ? context.work : std::max(static_cast<double>(context.size), 1.0);
  picked.ticket.core_class = static_cast<std::uint8_t>(key.core_class);
  std::unique_lock lock(self.mutex);
  const std::optional<std::uint32_t> known = self.contexts.look_up(hash);
  if (self.forced) {
    picked.index = *self.forced;
  } else if (self.frozen) {
    picked.index = known ? self.contexts[*known].best() : self.contexts.best_for(key);
  } else {
    picked.ticket.issuer = self.issuer;
    picked.ticket.context = known ? *known : self.contexts.admit(key);
    self.contexts[picked.ticket.context].pick(picked);
  }
  lock.unlock();
  tuning::fill_values(self.rules.space, picked);
  return picked;
}

Pick Tuner::best(const Context& context) const {
  const tuning::ContextKey key = tuning::key_of(*impl_, context);
  const std::lock_guard lock(impl_->mutex);
  Pick picked{.index = impl_->forced ? *impl_->forced : impl_->contexts.best_for(key)};
  tuning::fill_values(impl_->rules.space, picked);
  return picked;
}

void Tuner::report(const Pick& pick, double cost) { impl_->report(pick, cost, false); }

void Tuner::report(const Pick& pick, std::chrono::duration<double, std::nano> time) {
  impl_->report(pick, time.count(), true);
}

Pick Tuner::start(const Context& context) {
  Pick picked = pick(context);
  if (picked.ticket.issuer != 0) picked.ticket.started = impl_->meter.start();
  return picked;
}

Pick Tuner::start_among(const Context& context, std::size_t count) {
  if (count != impl_->expected.load(std::memory_order_relaxed)) tuning::expect(*impl_, count);
  return start(context);
}

void Tuner::finish(const Pick& pick) {
  if (pick.ticket.started == 0) return;
  const std::optional<double> cost = impl_->meter.stop(pick.ticket.started);
  // A run that moved to another class of core tells about neither.
  if (tuning::core_class_now(*impl_) == pick.ticket.core_class) impl_->report(pick, cost.value_or(NAN), true);
}

std::string Tuner::label(const Pick& pick) const {
  return pick.index < impl_->rules.space.size() ? impl_->rules.space.label(pick.index) : "";
}

void Tuner::fail(const Pick& pick, std::string_view reason) {
  tuning::Rules& rules = impl_->rules;
  const std::lock_guard lock(impl_->mutex);
  if (pick.index < rules.space.size() && rules.failures.emplace(pick.index, text::printable(reason)).second)
    impl_->contexts.avoid_failures();
}

Result<void> Tuner::fail(std::string_view option, std::string_view reason) {
  const Result<tuning::Point> point = impl_->rules.space.find(option);
  if (!point) return point.error();
  fail(Pick{.index = *point}, reason);
  return {};
}

void Tuner::freeze(bool frozen) {
  const std::lock_guard lock(impl_->mutex);
  impl_->frozen = frozen || impl_->environment.frozen;
}

Result<void> Tuner::force(std::string_view option) {
  const Result<tuning::Point> point = impl_->rules.space.find(option);
  if (!point && !option.empty()) return point.error();
  const std::lock_guard lock(impl_->mutex);
  if (!impl_->environment.forced) impl_->forced = point ? std::optional(*point) : std::nullopt;
  return {};
}

void Tuner::reset() {
  const std::lock_guard lock(impl_->mutex);
  impl_->rules.failures.clear();
  impl_->unusable_costs = 0;
  impl_->load_note.clear();
  impl_->restart({});
}

std::vector<std::string> Tuner::notes() const {
  TunerImpl& self = *impl_;
  const tuning::Rules& rules = self.rules;
  const std::lock_guard lock(self.mutex);
  std::vector<std::string> lines = {self.status ? "" : self.status.error().message, self.meter.note(),
                                    self.environment.problem, self.load_note, self.mismatch_note};
  if (self.forced) {
    lines.push_back((self.environment.forced ? "ZONETRACE_TUNER_FORCE forces " : "the program forces ") +
                    rules.space.label(*self.forced));
  }
  if (self.frozen)
    lines.emplace_back(self.environment.frozen ? "ZONETRACE_TUNER_FREEZE froze it" : "the program froze it");
  if (rules.failures.size() == rules.space.size()) lines.emplace_back("every option has failed");
  if (const auto runs = static_cast<std::int64_t>(self.unusable_costs); runs > 0)
    lines.push_back(text::format_count(runs, "run") + " had no finite cost, and taught nothing");
  if (const long percent = std::lround(100 * rules.thermal_share); percent < 100)
    lines.push_back("the device is hot, so it aims at " + std::to_string(percent) + "% of the limit");
  std::erase(lines, "");
  return lines;
}

Choice::Choice(std::string_view name, std::vector<std::string> options, const TunerOptions& settings)
    : Tuner(std::make_unique<TunerImpl>(name, tuning::Rules{{Kind::choice, std::move(options)}, settings},
                                        LimitUnit::none)) {}

Fit::Fit(std::string_view name, std::vector<Range> ranges, const TunerOptions& settings)
    : Tuner(std::make_unique<TunerImpl>(name, tuning::Rules{{Kind::fit, {}, std::move(ranges)}, settings},
                                        LimitUnit::none)) {}

Budget::Budget(std::string_view name, Range quality, double limit, const TunerOptions& settings)
    : Tuner(std::make_unique<TunerImpl>(
          name, tuning::Rules{{Kind::budget, {}, {std::move(quality)}}, settings, limit}, LimitUnit::cost)) {}

Budget::Budget(std::string_view name, Range quality, std::chrono::duration<double, std::nano> limit,
               const TunerOptions& settings)
    : Tuner(std::make_unique<TunerImpl>(
          name, tuning::Rules{{Kind::budget, {}, {std::move(quality)}}, settings, limit.count()},
          LimitUnit::time)) {}

void Budget::set_limit(double limit) { TunerImpl::of(*this).set_limit(limit); }
void Budget::set_thermal_headroom(double headroom) { TunerImpl::of(*this).set_thermal_headroom(headroom); }

}  // namespace zonetrace
