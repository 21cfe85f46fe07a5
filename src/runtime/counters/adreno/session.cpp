#include "runtime/counters/adreno/session.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "runtime/cpu/words.hpp"

namespace zonetrace::counters::adreno {

HeldCounters::~HeldCounters() {
  // Closing would do it too, unless a forked child still has the descriptor.
  for (const CounterValue& counter : values_) {
    PutCounter put{counter.group, counter.countable};
    device_.call(put_counter, put);
  }
}

int HeldCounters::hold(std::uint32_t group, std::uint32_t countable) {
  GetCounter get{group, countable};
  const int result = device_.call(get_counter, get);
  if (result < 0) return -result;
  values_.push_back({group, countable});
  return 0;
}

std::optional<std::uint32_t> HeldCounters::slots_of(std::uint32_t group) const {
  QueryGroup query{group};
  if (device_.call(query_group, query) < 0 || query.slots == 0) return std::nullopt;
  return query.slots;
}

bool HeldCounters::has_slot(const CounterValue& counter) const {
  std::array<std::uint32_t, 64> countables{};
  QueryGroup query{counter.group, countables.data(), static_cast<std::uint32_t>(countables.size())};
  if (device_.call(query_group, query) < 0 || query.slots > countables.size()) return true;
  return std::count(countables.begin(), countables.begin() + query.slots, counter.countable) > 0;
}

int HeldCounters::fetch() {
  for (std::size_t done = 0; done < values_.size(); done += most_per_read) {
    ReadCounters request{&values_[done],
                         static_cast<std::uint32_t>(std::min(most_per_read, values_.size() - done))};
    int result = device_.call(read_counters, request);
    // On 8xx, the GPU's firmware may hold the registers for a moment.
    for (int tries = 0; result == -EAGAIN && tries < 10; ++tries)
      result = device_.call(read_counters, request);
    if (result < 0) return -result;
  }
  return 0;
}

/// It must follow fetch(), which wakes the GPU.
bool HeldCounters::has_booted_again() {
  if (!boot_count_) return false;
  std::array<char, 32> text{};
  const int size = boot_count_.kernel().reread(boot_count_.number(), text.data(), text.size());
  const auto boots =
      cpu::parse_unsigned(cpu::trim({text.data(), static_cast<std::size_t>(std::max(size, 0))}));
  const auto earlier = std::exchange(boots_, boots);
  return boots && earlier && boots != earlier;
}

int HeldCounters::take_baseline() {
  // A counter that another process holds has been running, and may start anywhere.
  const int error = fetch();
  before_ = values_;
  has_booted_again();
  read_at_ = now_();
  return error;
}

void HeldCounters::read(std::span<Tally> tallies) {
  if (const int error = fetch(); error != 0) {
    for (Tally& tally : tallies)
      tally.behind =
          error == EPERM ? "the GPU's perfcounter switch was turned off" : "KGSL would not read it";
    return;
  }
  const std::int64_t earlier = std::exchange(read_at_, now_());
  const auto span = static_cast<double>(std::max<std::int64_t>(read_at_ - earlier, 1));
  // When one counter has gone back, those that have passed their old values again are wrong too.
  bool was_reset = has_booted_again();
  for (std::size_t i = 0; i < values_.size(); ++i)
    was_reset = was_reset || values_[i].value < before_[i].value;
  for (std::size_t i = 0; i < values_.size(); ++i) {
    if (was_reset) {
      tallies[i].miss(span, "the GPU lost its counts, as it does when it powers down");
    } else if (values_[i].value == 0 && !has_slot(values_[i])) {
      // The driver answers 0 for a counter that is in no slot (adreno_perfcounter_read_group).
      tallies[i].miss(span, "KGSL has taken its slot away");
    } else {
      tallies[i].add(static_cast<double>(values_[i].value - before_[i].value), span);
    }
    before_[i].value = values_[i].value;
  }
}

}  // namespace zonetrace::counters::adreno
