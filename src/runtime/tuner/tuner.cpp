#include "zonetrace/tuner.hpp"

#include "runtime/tuner/core.hpp"
#include "runtime/tuner/explain.hpp"

namespace zonetrace {

Tuner::Tuner(std::unique_ptr<tuning::Core> core) : core_(std::move(core)) {}
Tuner::Tuner(Tuner&&) noexcept = default;
Tuner& Tuner::operator=(Tuner&&) noexcept = default;
Tuner::~Tuner() = default;

Result<void> Tuner::status() const { return core_->status(); }

Pick Tuner::pick(const Context& context) { return core_->pick(context); }
void Tuner::report(const Pick& pick, double cost) { core_->report(pick, cost, false); }
void Tuner::report(const Pick& pick, std::chrono::duration<double, std::nano> time) {
  core_->report(pick, time.count(), true);
}

Pick Tuner::start(const Context& context) { return core_->start(context); }
Pick Tuner::start_among(const Context& context, std::size_t count) {
  core_->expect(count);
  return core_->start(context);
}
void Tuner::finish(const Pick& pick) { core_->finish(pick); }

Pick Tuner::best(const Context& context) const { return core_->best(context); }
std::string Tuner::label(const Pick& pick) const { return core_->label(pick); }

void Tuner::fail(const Pick& pick, std::string_view reason) { core_->fail(pick.index, reason); }
Result<void> Tuner::fail(std::string_view option, std::string_view reason) {
  return core_->fail(option, reason);
}
void Tuner::freeze(bool frozen) { core_->freeze(frozen); }
Result<void> Tuner::force(std::string_view option) { return core_->force(option); }
void Tuner::reset() { core_->reset(); }

std::string Tuner::explain() const { return tuning::explain(core_->state()); }
std::vector<std::string> Tuner::notes() const { return core_->notes(); }

Choice::Choice(std::string_view name, std::vector<std::string> options, const TunerOptions& settings)
    : Tuner(std::make_unique<tuning::Core>(name, tuning::Space{.options = std::move(options)}, settings)) {}

Fit::Fit(std::string_view name, std::vector<Range> ranges, const TunerOptions& settings)
    : Tuner(std::make_unique<tuning::Core>(name, tuning::Space{tuning::Kind::fit, {}, std::move(ranges)},
                                           settings)) {}

Budget::Budget(std::string_view name, Range quality, double limit, const TunerOptions& settings)
    : Tuner(std::make_unique<tuning::Core>(name,
                                           tuning::Space{tuning::Kind::budget, {}, {std::move(quality)}},
                                           settings, limit, tuning::LimitUnit::cost)) {}

Budget::Budget(std::string_view name, Range quality, std::chrono::duration<double, std::nano> limit,
               const TunerOptions& settings)
    : Tuner(std::make_unique<tuning::Core>(name,
                                           tuning::Space{tuning::Kind::budget, {}, {std::move(quality)}},
                                           settings, limit.count(), tuning::LimitUnit::time)) {}

void Budget::set_limit(double limit) { core().set_limit(limit); }
void Budget::set_thermal_headroom(double headroom) { core().set_thermal_headroom(headroom); }

}  // namespace zonetrace
