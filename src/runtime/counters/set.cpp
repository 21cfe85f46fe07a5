// Sampling an open set.
#include "runtime/counters/set.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace zonetrace::counters {
namespace {

using SetState = CounterSet::State;

const char* why_uncounted(const Tally& tally) {
  if (tally.behind != nullptr) return tally.behind;
  return tally.counted == 0 ? tally.gap : nullptr;
}

double share_of(const Tally& tally) {
  return tally.counted < tally.wanted ? tally.counted / tally.wanted : 1;
}

void leave_unknown(Reading& reading, std::string_view reason) {
  reading.value.reset();
  reading.share = 0;
  reading.reason = reason;
}

void work_out(const SetState::Entry& entry, const Tally* tallies, double elapsed, Reading& reading) {
  double share = 1;
  const char* missing = nullptr;
  const std::optional<double> value = entry.formula->evaluate([&](std::uint32_t input) {
    if (input == SetState::elapsed_input) return elapsed;
    const Tally& tally = tallies[input];
    if (const char* why = why_uncounted(tally)) {
      missing = why;
      return 0.0;
    }
    share = std::min(share, share_of(tally));
    return tally.value / share_of(tally);
  });
  if (missing != nullptr) return leave_unknown(reading, missing);
  if (!value) return leave_unknown(reading, "what it is divided by was 0");
  const bool whole = entry.unit != Unit::percent && entry.unit != Unit::ratio;
  reading.value = whole ? std::round(*value) : entry.at_most_100 ? std::clamp(*value, 0.0, 100.0) : *value;
  reading.share = share;
  reading.reason = {};
}

inline void fill_readings(const SetState& state, const std::vector<Tally>& tallies, std::int64_t elapsed,
                          std::vector<Reading>& readings) {
  Reading* reading = readings.data();
  for (const SetState::Entry& entry : state.entries) {
    if (entry.formula) {
      const Tally* inputs = tallies.data() + entry.first_input;
      const std::vector<Formula::Step>& steps = entry.formula->steps();
      // Most readings are one counter that ran all the time.
      const Tally* only =
          steps.size() == 1 && steps[0].index != SetState::elapsed_input ? inputs + steps[0].index : nullptr;
      if (only != nullptr && only->gap == nullptr && only->behind == nullptr) {
        reading->value = only->value;
        reading->share = 1;
        reading->reason = {};
      } else {
        work_out(entry, inputs, static_cast<double>(elapsed), *reading);
      }
    }
    ++reading;
  }
}

inline bool are_whole(const std::vector<Tally>& tallies) {
  for (const Tally& tally : tallies) {
    if (tally.gap != nullptr || tally.behind != nullptr) return false;
  }
  return true;
}

[[gnu::noinline]] void end_interval(SetState& state) {
  const std::int64_t began_at = state.sampled_at;
  if (state.now != nullptr) state.sampled_at = state.now();
  Tally* total = state.total.data();
  for (Tally& part : state.interval) {
    total->value += part.value;
    total->counted += part.counted;
    total->wanted += part.wanted;
    if (part.gap != nullptr) total->gap = part.gap;
    // An interval that makes up for an earlier one is as wrong as that was, but their sum is right.
    const char* const was_behind = std::exchange(total->behind, part.behind);
    if (part.behind == nullptr) part.behind = was_behind;
    ++total;
  }
  fill_readings(state, state.interval, state.sampled_at - began_at, state.latest);
  state.has_sample = true;
  state.readings_are_whole = are_whole(state.interval);
  for (Tally& part : state.interval) part = {};
}

/// The same in one pass, for a plain set that has missed nothing in this interval or the last.
inline void end_whole_interval(SetState& state) {
  Tally* total = state.total.data();
  Reading* reading = state.latest.data();
  for (Tally& part : state.interval) {
    const double value = std::exchange(part.value, 0);
    const double time = std::exchange(part.counted, 0);
    part.wanted = 0;
    total->value += value;
    total->counted += time;
    total->wanted += time;
    reading->value = value;
    ++total;
    ++reading;
  }
}

}  // namespace

CounterSet::CounterSet(std::unique_ptr<State> state) : state_(std::move(state)) {}
CounterSet::CounterSet(CounterSet&&) noexcept = default;
CounterSet& CounterSet::operator=(CounterSet&&) noexcept = default;
CounterSet::~CounterSet() = default;

void CounterSet::collect() { state_->collect(); }

std::span<const Reading> CounterSet::sample() {
  State& state = *state_;
  state.collect();
  if (state.is_plain && state.readings_are_whole && are_whole(state.interval)) {
    end_whole_interval(state);
  } else {
    end_interval(state);
  }
  return state.latest;
}

std::span<const Reading> CounterSet::totals() {
  State& state = *state_;
  if (state.has_sample) fill_readings(state, state.total, state.sampled_at - state.opened_at, state.summed);
  return state.summed;
}

bool CounterSet::is_open(std::size_t index) const {
  return index < state_->entries.size() && state_->entries[index].formula;
}

const std::vector<std::string>& CounterSet::notes() const { return state_->notes; }

}  // namespace zonetrace::counters
