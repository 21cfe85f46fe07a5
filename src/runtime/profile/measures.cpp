#include "runtime/profile/measures.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace zonetrace::profiles {
namespace {

/// Each power of two has 64 buckets, so a duration keeps its top seven bits.
std::int64_t middle_of_bucket(std::int64_t duration) {
  const int spare_bits = 64 - 7 - std::countl_zero(static_cast<std::uint64_t>(duration));
  return spare_bits <= 0 ? duration : (duration >> (spare_bits - 1) | 1) << (spare_bits - 1);
}

}  // namespace

void Spread::add_call(std::int64_t duration) {
  add_extreme(duration);
  add_bucket({duration, 1});
}

void Spread::add_extreme(std::int64_t duration) {
  min_ = std::min(min_.value_or(duration), duration);
  max_ = std::max(max_.value_or(duration), duration);
}

void Spread::add_bucket(Bucket bucket) {
  const std::int64_t middle = middle_of_bucket(bucket.duration);
  auto place =
      std::lower_bound(buckets_.begin(), buckets_.end(), middle,
                       [](const Bucket& known, std::int64_t value) { return known.duration < value; });
  if (place == buckets_.end() || place->duration != middle) place = buckets_.insert(place, {middle, 0});
  add_to(place->calls, bucket.calls);
}

void Spread::merge(const Spread& other) {
  if (other.min_) add_extreme(*other.min_);
  if (other.max_) add_extreme(*other.max_);
  for (const Bucket& bucket : other.buckets_) add_bucket(bucket);
}

std::optional<std::int64_t> Spread::percentile(int percent) const {
  std::int64_t calls = 0;
  for (const Bucket& bucket : buckets_) add_to(calls, bucket.calls);
  if (calls == 0 || !min_ || !max_) return std::nullopt;
  std::int64_t rank = calls / 100 * percent + (calls % 100 * percent + 99) / 100;
  if (rank >= calls) return max_;
  for (const Bucket& bucket : buckets_) {
    rank -= bucket.calls;
    if (rank <= 0) return std::clamp(bucket.duration, *min_, *max_);
  }
  return max_;
}

void Usage::merge(const Usage& other) {
  for (std::size_t field = 0; field < field_count; ++field) {
    if (values[field] && other.values[field]) {
      add_to(*values[field], *other.values[field]);
    } else {
      values[field].reset();
    }
  }
}

Causes Usage::causes() const {
  using std::chrono::nanoseconds;
  Causes causes;
  causes.calls = static_cast<std::uint64_t>(values[calls].value_or(0));
  // The three times come from different clocks, so each is held within the one before it.
  const nanoseconds whole(values[wall].value_or(0));
  causes.on_cpu = std::min(nanoseconds(values[on_cpu].value_or(0)), whole);
  causes.off_cpu = whole - causes.on_cpu;
  if (values[waiting_for_cpu]) {
    // A thread that never gave up its CPU did not sleep: a hypervisor or an interrupt took the rest.
    const bool slept = values[voluntary_switches] != 0;
    causes.waiting_for_cpu =
        slept ? std::min(nanoseconds(*values[waiting_for_cpu]), causes.off_cpu) : causes.off_cpu;
    causes.asleep = causes.off_cpu - *causes.waiting_for_cpu;
  }
  causes.voluntary_switches = values[voluntary_switches];
  causes.involuntary_switches = values[involuntary_switches];
  causes.minor_faults = values[minor_faults];
  causes.major_faults = values[major_faults];
  causes.migrations = values[migrations];
  return causes;
}

double Count::share() const {
  return counted < wanted ? static_cast<double>(counted) / static_cast<double>(wanted) : 1;
}

std::optional<std::int64_t> Count::estimate() const {
  if (counted >= wanted) return value;
  if (counted == 0) return std::nullopt;
  return std::llround(std::min(static_cast<double>(value) / share(), 9e18));
}

const Count* Measures::find_count(std::string_view name) const {
  const auto found =
      std::find_if(counts.begin(), counts.end(), [&](const Count& c) { return c.name == name; });
  return found != counts.end() ? &*found : nullptr;
}

std::optional<double> Measures::count_ratio(std::string_view above, std::string_view below) const {
  const Count* const top = find_count(above);
  const Count* const bottom = find_count(below);
  if (top == nullptr || bottom == nullptr || top->calls != bottom->calls) return std::nullopt;
  if (!top->estimate() || bottom->estimate().value_or(0) == 0) return std::nullopt;
  return static_cast<double>(*top->estimate()) / static_cast<double>(*bottom->estimate());
}

void Measures::add_count(const Count& count) {
  for (Count& known : counts) {
    if (known.name != count.name) continue;
    for (const auto number : {&Count::calls, &Count::value, &Count::counted, &Count::wanted})
      add_to(known.*number, count.*number);
    return;
  }
  if (counts.size() < Count::most) counts.push_back(count);
}

void Measures::merge(const Measures& other) {
  add_to(calls, other.calls);
  add_to(open_calls, other.open_calls);
  add_to(total, other.total);
  add_to(self, other.self);
  add_to(samples, other.samples);
  estimated = estimated || other.estimated;
  spread.merge(other.spread);
  if (usage && other.usage) usage->merge(*other.usage);
  if (!usage) usage = other.usage;
  for (const Count& count : other.counts) add_count(count);
  add_to(open_time, other.open_time);
  add_to(lost_calls, other.lost_calls);
  total_is_unknown = total_is_unknown || other.total_is_unknown;
  self_is_unknown = self_is_unknown || other.self_is_unknown;
  if (other.waiting_for_cpu) {
    waiting_for_cpu = waiting_for_cpu.value_or(0);
    add_to(*waiting_for_cpu, *other.waiting_for_cpu);
  }
  add_to(sampled_time, other.sampled_time);
  for (const Tally& tally : tallies) {
    add_to(this->*tally.self, other.*tally.self);
    add_to(this->*tally.total, other.*tally.total);
  }
}

}  // namespace zonetrace::profiles
