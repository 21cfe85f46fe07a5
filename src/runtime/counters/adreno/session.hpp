#pragma once

#include <optional>
#include <vector>

#include "runtime/counters/adreno/abi.hpp"
#include "runtime/counters/source.hpp"

namespace zonetrace::counters::adreno {

/// Counters that are held in KGSL's slots, and given back at the end.
class HeldCounters final : public Session {
 public:
  /// `boot_count` is the file that counts the GPU's power-ups, if each of them clears the counters.
  HeldCounters(Descriptor device, Descriptor boot_count, Clock now)
      : device_(std::move(device)), boot_count_(std::move(boot_count)), now_(now) {}
  HeldCounters(const HeldCounters&) = delete;
  HeldCounters& operator=(const HeldCounters&) = delete;
  ~HeldCounters() override;

  /// These two give an errno value, or 0.
  int hold(std::uint32_t group, std::uint32_t countable);
  int take_baseline();
  /// Empty if the driver has no such group.
  std::optional<std::uint32_t> slots_of(std::uint32_t group) const;

  void read(std::span<Tally> tallies) override;

 private:
  int fetch();
  bool has_booted_again();
  bool has_slot(const CounterValue& counter) const;

  Descriptor device_, boot_count_;
  std::optional<std::uint64_t> boots_;
  Clock now_;
  std::int64_t read_at_ = 0;
  std::vector<CounterValue> values_, before_;
};

}  // namespace zonetrace::counters::adreno
