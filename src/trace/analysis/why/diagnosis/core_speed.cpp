#include "trace/analysis/why/diagnosis/core_speed.hpp"

#include <fmt/core.h>

#include <cmath>

#include "runtime/text/quantities.hpp"

namespace zonetrace::trace {
namespace {

/// Of a phone's little core against its big one, where the trace states no capacities. Kernels rate it at 0.3
/// to 0.5, and work that misses its small caches, as drawing does, comes out at the low end.
constexpr double usual_little_speed = 1.0 / 3;
/// A clock this near its ceiling is held down by it.
constexpr double near_ceiling = 0.9;

double ratio_of(double part, double whole, double otherwise = 0) {
  return whole > 0 ? part / whole : otherwise;
}
double clock_share(const Running& r) { return ratio_of(r.by_clock_share, r.clocked, 1); }
/// The logarithm of how much larger `a` is, or 0.
double log_above(double a, double b) { return a > b && b > 0 ? std::log(a / b) : 0; }

/// As a logarithm.
double clock_slowdown(const Running& own, const Running& usual, bool has_moved) {
  if (own.clocked == 0 || usual.clocked == 0) return 0;
  // Whatever that core is, its clock was far from its highest.
  if (has_moved && clock_share(own) < 2.0 / 3)
    return log_above(usual.by_khz / usual.clocked, own.by_khz / own.clocked);
  // A low clock on a faster core than usual is not what made it slow.
  const double faster_core = log_above(own.by_core / own.dur, usual.by_core / usual.dur);
  return std::max(log_above(clock_share(usual), clock_share(own)) - faster_core, 0.0);
}

}  // namespace

void Running::add(const Running& other, double weight) {
  for (const auto sum : {&Running::dur, &Running::on_little, &Running::by_core, &Running::by_top_khz,
                         &Running::clocked, &Running::by_khz, &Running::by_clock_share, &Running::capped})
    this->*sum += weight * other.*sum;
}

CoreSpeeds::CoreSpeeds(const Model& m)
    : model_(m),
      cores_(cpu_slots(m)),
      ceilings_(samples_by_cpu(m, "cpu_max_frequency_limit")),
      floors_(samples_by_cpu(m, "cpu_min_frequency_limit")),
      heat_(m) {
  const auto big = std::ranges::find(m.cpus, "performance", &Cpu::core_class);
  for (const Cpu& cpu : m.cpus) {
    Core& core = cores_[cpu.id];
    core.is_little = cpu.core_class == "efficiency";
    has_classes_ = has_classes_ || core.is_little;
    if (core.is_little) {
      const bool is_stated = cpu.capacity && big != m.cpus.end() && big->capacity > cpu.capacity;
      core.speed = is_stated ? static_cast<double>(*cpu.capacity) / static_cast<double>(*big->capacity)
                             : usual_little_speed;
    }
    core.top_khz = static_cast<double>(cpu.max_khz.value_or(0));
    // The kernel logs a limit for one CPU of each cluster (drivers/cpufreq/cpufreq.c, cpufreq_set_policy).
    for (const Cpu& logger : m.cpus) {
      if (ceilings_[logger.id].empty() ||
          (logger.id != cpu.id && (!cpu.cluster || logger.cluster != cpu.cluster)))
        continue;
      core.limits_of = logger.id;
      for (const RowId row : ceilings_[logger.id])
        core.top_khz = std::max(core.top_khz, static_cast<double>(m.counters.value[row]));
      break;
    }
  }
}

Running CoreSpeeds::measure(std::uint32_t cpu, std::uint32_t khz, Interval span) const {
  const Core& core = cores_[cpu];
  const auto dur = static_cast<double>(span.length());
  Running r{dur, core.is_little ? dur : 0, dur * core.speed, dur * core.top_khz};
  if (khz == 0 || core.top_khz == 0) return r;
  r.clocked = dur;
  r.by_khz = dur * khz;
  r.by_clock_share = dur * std::min(khz / core.top_khz, 1.0);
  const auto add_capped = [&](std::int64_t limit, Interval part) {
    const auto ceiling = static_cast<double>(limit);
    if (ceiling < near_ceiling * core.top_khz && khz >= near_ceiling * ceiling)
      r.capped += static_cast<double>(part.length());
  };
  if (core.limits_of != none) for_each_value(model_, ceilings_[core.limits_of], span, add_capped);
  if (r.capped > 0 || !heat_.has_caps()) return r;
  for (const Heat::Cap& cap : heat_.caps_in(cpu, span)) {
    if (cap.khz > 0) add_capped(cap.khz, cap.span.within(span));
  }
  return r;
}

Running CoreSpeeds::at_full_speed(const Running& own, double at_most) {
  const double dur = std::min(own.by_core * clock_share(own), at_most);
  return {.dur = dur, .by_core = dur, .clocked = dur, .by_clock_share = dur};
}

// Work, core and clock multiply, so the excess is divided by their logarithms. A clock that is higher than
// usual takes nothing from the core's part: the governor has raised it because the core is slow, and drawing
// on a little core at 1.8 GHz has been seen to take 2.6 times as long as on a big one at 1.06 GHz.
std::vector<RunningExcess> CoreSpeeds::excess(const Running& own, const Running& usual,
                                              double harmless_dur) const {
  if (own.dur <= usual.dur) return {};
  const double extra = own.dur - usual.dur;
  const double all = log_above(own.dur, usual.dur);
  if (all == 0) return {{Diagnosis::own_work, extra}};
  const double core = log_above(usual.by_core / usual.dur, own.by_core / own.dur);
  // The clocks seen prove no class, so the move to a slower cluster may explain it or not.
  const bool has_moved =
      !has_classes_ && own.by_top_khz / own.dur < near_ceiling * usual.by_top_khz / usual.dur;
  const double clock = clock_slowdown(own, usual, has_moved);
  const double work = std::max(all - core - clock, 0.0);

  const bool is_capped = own.capped / own.dur > 0.5 && own.capped / own.dur > usual.capped / usual.dur;
  const bool may_be_core = has_moved && work < -std::log(usual_little_speed);
  // A slow core at a low clock is one problem, and is weighed against the work as one.
  const Diagnosis slowness = core >= clock ? Diagnosis::little_core
                             : is_capped   ? Diagnosis::throttled
                                           : Diagnosis::low_clock;
  std::vector<RunningExcess> parts{{slowness, core + clock},
                                   {may_be_core ? Diagnosis::unknown : Diagnosis::own_work, work}};
  std::erase_if(parts, [](const RunningExcess& part) { return part.dur == 0; });
  for (RunningExcess& part : parts) part.dur *= extra / (core + clock + work);
  // More work than usual is no fault if there was ample time for it at the usual speed.
  if (const double at_usual_speed = usual.dur * std::exp(work);
      parts.size() == 2 && at_usual_speed < harmless_dur) {
    parts[0].dur = own.dur - at_usual_speed;
    parts[1].dur = at_usual_speed - usual.dur;
  }
  std::ranges::stable_sort(parts, std::greater(), &RunningExcess::dur);
  return parts;
}

bool CoreSpeeds::shows(Diagnosis diagnosis, const Running& part, const Running& usual) {
  if (diagnosis == Diagnosis::little_core) return part.on_little > 0;
  return diagnosis == Diagnosis::own_work || diagnosis == Diagnosis::unknown ||
         clock_share(part) < clock_share(usual);
}

std::string CoreSpeeds::describe(const Running& r) const {
  std::string words = text::format_duration(std::llround(r.dur));
  const double little = 100 * ratio_of(r.on_little, r.dur);
  constexpr double nearly_all = 90;
  if (has_classes_) {
    if (little > 100 - nearly_all && little < nearly_all) words += " mostly";
    words += little >= 50 ? " on little cores" : " on big cores";
  }
  if (r.clocked > r.dur / 2) words += fmt::format(" at {:.2f} GHz", r.by_khz / r.clocked / 1e6);
  return words;
}

std::string CoreSpeeds::describe_cap(Interval span) const {
  std::string cause = "; the clock's ceiling had been lowered";
  for (const Cpu& cpu : model_.cpus) {
    if (!heat_.caps_in(cpu.id, span).empty()) cause = "; a cooling device had lowered the clock's ceiling";
  }
  return cause + heat_.describe_hottest(span);
}

std::optional<Timestamp> CoreSpeeds::boost_end_before(Timestamp ts) const {
  constexpr std::int64_t longest_ago = 500'000'000;
  const CounterColumns& counters = model_.counters;
  std::pair<Timestamp, bool> last_change{no_time, false};
  for (const Cpu& cpu : model_.cpus) {
    const Rows floors = floors_[cpu.id];
    for (std::size_t i = started_by(floors, counters.ts, ts);
         i-- > 1 && ts - counters.ts[floors[i]] < longest_ago;) {
      const std::int64_t change = counters.value[floors[i]] - counters.value[floors[i - 1]];
      if (change == 0) continue;
      last_change = std::max(last_change, {counters.ts[floors[i]], change < 0});
      break;
    }
  }
  if (!last_change.second || model_.gap_index.first_in({last_change.first, ts})) return std::nullopt;
  return last_change.first;
}

}  // namespace zonetrace::trace
