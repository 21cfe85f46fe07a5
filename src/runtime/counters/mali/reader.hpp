#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

#include "runtime/counters/gpu/table.hpp"
#include "runtime/counters/mali/device.hpp"

namespace zonetrace::counters::mali {

using Wanted = std::vector<gpu::Model::Counter>;

/// The numbers of the table's blocks.
enum BlockType : std::uint32_t { front_end_block, tiler_block, memory_block, core_block, block_type_count };

/// What both of kbase's interfaces are: a mapped ring of samples, each the increase since the last.
/// Samples are asked for one at a time and the ring is emptied each time, which avoids the faults
/// that early drivers have in periodic mode and when the ring is full.
class Reader : public Session {
 public:
  Reader(Descriptor file, const Wanted& wanted, Clock now);
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() override;

  const Descriptor& file() const { return file_; }
  /// Gives the negated errno value, or 0.
  int map(std::size_t size);
  /// Keeps the device open for as long as it is read.
  void keep(Descriptor device) { device_ = std::move(device); }

  void read(std::span<Tally> tallies) final;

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
  void spoil_all(const char* why);

  static constexpr const char* malformed = "the Mali driver's sample was malformed";
  std::vector<Count> counts_;

 private:
  int drain();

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
