#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

#include "runtime/counters/gpu/table.hpp"
#include "runtime/counters/mali/device.hpp"

namespace zonetrace::counters::mali {

using gpu::Wanted;

/// The numbers of the table's blocks.
enum BlockType : std::uint32_t { front_end_block, tiler_block, memory_block, core_block, block_type_count };

/// What both of kbase's interfaces are: a mapped ring of samples, each the increase since the last.
/// Samples are asked for one at a time and the ring is emptied each time, which avoids the faults
/// that early drivers have in periodic mode and when the ring is full.
class Reader : public Session {
 public:
  Reader(Descriptor file, const Wanted& wanted, Clock now)
      : file_(std::move(file)), now_(now), read_at_(now()) {
    for (const gpu::Model::Counter& counter : wanted) counts_.push_back({counter});
  }
  ~Reader() override {
    if (ring_ != nullptr) file_.kernel().unmap(ring_, size_);
  }

  const Descriptor& file() const { return file_; }
  /// Gives the negated errno value, or 0.
  int map(std::size_t size) {
    const int result = file_.kernel().map(file_.number(), size, ring_);
    size_ = result < 0 ? 0 : size;
    return result;
  }
  /// Keeps the device open for as long as it is read.
  void keep(Descriptor device) { device_ = std::move(device); }

  void read(std::span<Tally> tallies) final {
    constexpr int patience_ms = 250;
    int asked = request_sample();
    if (asked == -EBUSY && drain() > 0) asked = request_sample();
    // The ring is looked at even if the wait ends with no signal.
    if (asked >= 0) file_.kernel().poll(file_.number(), patience_ms);
    if (asked < 0 || drain() == 0) {
      for (Tally& tally : tallies)
        tally.behind =
            asked < 0 ? "the Mali driver refused to take a sample" : "the Mali driver gave no sample in time";
      return;
    }
    const std::int64_t earlier = std::exchange(read_at_, now_());
    const auto span = static_cast<double>(std::max<std::int64_t>(read_at_ - earlier, 1));
    for (std::size_t i = 0; i < counts_.size(); ++i) {
      Count& count = counts_[i];
      count.spoilt != nullptr ? tallies[i].miss(span, count.spoilt)
                              : tallies[i].add(count.sum * (1 << count.counter.shift), span);
      count = {count.counter};
    }
  }

 protected:
  /// One counter, summed over the blocks of its type and the samples of one read.
  struct Count {
    gpu::Model::Counter counter;
    double sum = 0;
    const char* spoilt = nullptr;
  };

  virtual int request_sample() = 0;
  /// Adds the oldest sample to `counts_` and gives it back. False if there is none.
  virtual bool take_sample() = 0;

  /// Empty if it lies outside the mapping.
  template <class T>
  std::optional<T> load(std::uint64_t offset) const {
    if (offset > size_ || size_ - offset < sizeof(T)) return std::nullopt;
    T value;
    std::memcpy(&value, ring_ + offset, sizeof value);
    return value;
  }
  void spoil_all(const char* why) {
    for (Count& count : counts_) count.spoilt = why;
  }

  static constexpr const char* malformed = "the Mali driver's sample was malformed";
  std::vector<Count> counts_;

 private:
  int drain() {
    // No ring holds more; the limit is for a driver that never runs out.
    constexpr int most_samples = 64;
    int taken = 0;
    while (taken < most_samples && take_sample()) ++taken;
    return taken;
  }

  Descriptor device_, file_;
  const std::byte* ring_ = nullptr;
  std::size_t size_ = 0;
  Clock now_;
  std::int64_t read_at_;
};

/// Each gives a running reader, or else says why not.
Result<std::unique_ptr<Reader>> open_vinstr(const Device& device, const Wanted& wanted, Clock now);
Result<std::unique_ptr<Reader>> open_prfcnt(const Device& device, const Wanted& wanted, Clock now);

inline Error step_failed(std::string_view step, int result) {
  return {std::string(step) + " failed: " + error_text(-result)};
}

}  // namespace zonetrace::counters::mali
