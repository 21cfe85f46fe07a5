#pragma once

#include <array>
#include <utility>

#include "counters/fakes/kernel.hpp"

namespace zonetrace::counters::test {

/// A Mali GPU, and how its driver misbehaves.
struct FakeMaliGpu {
  enum Block { fe, tiler, memory, core };
  using Counts = std::map<std::pair<int, std::size_t>, std::uint64_t>;

  /// A second passes, in which each block of a type counts this much at an index.
  void run(const Counts& counts) {
    fake_time += 1'000'000'000;
    for (const auto& [place, count] : counts) counted[place] += count;
  }

  std::uint64_t id = 0;
  std::vector<std::uint64_t> core_groups = {0b1011};
  std::uint32_t slices = 2, layout = 5, values = 64;
  Counts counted;

  std::uint32_t most_buffers = 32, item_padding = 0, sample_flags = 0, block_state = 0, offset_error = 0;
  /// A sample that is asked for does not arrive, until this is cleared.
  bool stuck = false;
  bool signals = true;
  int unread_samples = 0;
};

/// What the two interfaces share: a ring of increases, with one taken out at a time.
class FakeRing : public File {
 protected:
  FakeRing(FakeMaliGpu& gpu, std::size_t slots) : gpu_(gpu), slots_(slots) {}

  int poll() override { return gpu_.signals && written_ > read_ ? 1 : 0; }
  void restart() {
    before_ = gpu_.counted;
    for (int i = 0; i < gpu_.unread_samples; ++i) dump();
  }
  int dump() {
    if (written_ - read_ == slots_) return -EBUSY;
    if (gpu_.stuck) return 0;
    write_sample(written_ % slots_);
    ++written_;
    before_ = gpu_.counted;
    return 0;
  }
  /// Counters are enabled in fours, and the others read 0.
  std::uint64_t increase(int block, std::size_t index) {
    return (fours_[block] >> index / 4 & 1) != 0 ? gpu_.counted[{block, index}] - before_[{block, index}] : 0;
  }
  virtual void write_sample(std::size_t slot) = 0;

  FakeMaliGpu& gpu_;
  FakeMaliGpu::Counts before_;
  std::array<std::uint32_t, 4> fours_{};
  std::size_t slots_, written_ = 0, read_ = 0;
  bool held_ = false;
};

class FakeVinstr final : public FakeRing {
 public:
  FakeVinstr(FakeMaliGpu& gpu, Bytes setup) : FakeRing(gpu, setup.get(0)) {
    fours_ = {setup.get(4), setup.get(12), setup.get(16), setup.get(8)};
    if (gpu.layout == 5) {
      blocks_ = {FakeMaliGpu::fe, FakeMaliGpu::tiler};
      blocks_.insert(blocks_.end(), gpu.slices, FakeMaliGpu::memory);
      for (std::uint64_t mask = gpu.core_groups[0]; mask != 0; mask >>= 1) add_core(mask);
    }
    for (std::size_t group = 0; gpu.layout == 4 && group < gpu.core_groups.size(); ++group) {
      for (std::size_t i = 0; i < 4; ++i) add_core(gpu.core_groups[group] >> (4 * group + i));
      blocks_.insert(blocks_.end(),
                     {FakeMaliGpu::tiler, FakeMaliGpu::memory, junk, group == 0 ? FakeMaliGpu::fe : junk});
    }
    mappable.resize(slots_ * blocks_.size() * 256);
  }

 private:
  static constexpr int junk = -1;
  void add_core(std::uint64_t mask) { blocks_.push_back((mask & 1) != 0 ? FakeMaliGpu::core : junk); }

  int ioctl(std::uint32_t request, std::uintptr_t argument) override {
    const Bytes in(argument);
    const auto index = static_cast<std::uint32_t>(read_ % slots_) + gpu_.offset_error;
    switch (request) {
      case 0x4004BEFF:
        return in.set(0, 1), 0;
      case 0x8004BE00:
        return in.set(0, gpu_.layout), 0;
      case 0x8004BE01:
        return in.set(0, static_cast<std::uint32_t>(blocks_.size() * 256)), 0;
      case 0x4004BE10:
        return dump();
      case 0x4004BE11:
        return restart(), 0;
      case 0x8010BE20:
        if (read_ == written_) return -EAGAIN;
        return std::exchange(held_, true) ? -EBUSY : (in.set(12, index), 0);
      case 0x4010BE21:
        if (!held_ || in.get(12) != index) return held_ ? -EINVAL : -EPERM;
        return held_ = false, ++read_, 0;
      default:
        return -EINVAL;
    }
  }

  void write_sample(std::size_t slot) override {
    const Bytes buffer(&mappable[slot * blocks_.size() * 256]);
    for (std::size_t i = 0; i < blocks_.size() * 64; ++i) {
      const std::uint64_t value = blocks_[i / 64] == junk ? 0xBAD : increase(blocks_[i / 64], i % 64);
      buffer.set(4 * i, static_cast<std::uint32_t>(std::min<std::uint64_t>(value, 0xFFFFFFFF)));
    }
  }

  std::vector<int> blocks_;
};

/// It has the early drivers' holes in its instance numbers. Their other two faults need periodic mode or
/// the command to stop, and to use either fails the test.
class FakePrfcnt final : public FakeRing {
 public:
  explicit FakePrfcnt(FakeMaliGpu& gpu) : FakeRing(gpu, 31), item_bytes_(48 + gpu.item_padding) {
    blocks_ = {{FakeMaliGpu::fe, 0}, {4, 0}, {5, 0}, {FakeMaliGpu::tiler, 0}};
    for (std::uint32_t i = 0; i < gpu.slices; ++i) blocks_.emplace_back(FakeMaliGpu::memory, i);
    for (int i = 0; i < 64; ++i) {
      if ((gpu.core_groups[0] >> i & 1) != 0) blocks_.emplace_back(FakeMaliGpu::core, i);
    }
    list_bytes_ = (blocks_.size() + 3) * item_bytes_;
    sample_bytes_ = list_bytes_ + blocks_.size() * gpu.values * 8;
    // It comes from vmalloc, so unlike vinstr's ring it can be mapped to the end of its last page.
    mappable.resize(whole_pages(32 * sample_bytes_));
  }

  static int enumerate(const FakeMaliGpu& gpu, Bytes in) {
    const std::uint32_t size = 32 + gpu.item_padding, count = 9;
    if (in.get<std::uint64_t>(8) == 0) return in.set(0, size), in.set(4, count), 0;
    if (in.get(0) != size || in.get(4) != count) return -EINVAL;
    for (std::uint8_t i = 0; i < count - 1; ++i) {
      const Bytes item = in.follow(8) + i * size;
      item.set<std::uint16_t>(0, i < 6 ? 0 : i - 5);
      item.set<std::uint8_t>(8, i % 6);
      item.set<std::uint16_t>(14, i < 6 ? gpu.values : 1);
    }
    return 0;
  }

  int set_up(Bytes in) {
    bool has_mode = false, enables = false;
    if (in.get(0) < 2 || in.get(4) != 32 || in.follow(8).get((in.get(0) - 1) * 32) != 0) return -EINVAL;
    for (std::size_t i = 0; i + 1 < in.get(0); ++i) {
      const Bytes item = in.follow(8) + i * 32;
      const auto block = item.get<std::uint8_t>(8);
      if (item.get(0) == 0x1000) {
        EXPECT_EQ(block, 0) << "periodic mode";
        has_mode = true;
        continue;
      }
      if (item.get(0) != 0x1001 || block > 3 || item.get<std::uint8_t>(9) != 0) return -EINVAL;
      for (std::size_t four = 0; four < 32; ++four)
        fours_[block] |= (item.get<std::uint8_t>(16 + four / 2) >> four % 2 * 4 & 0xf) != 0 ? 1U << four : 0;
      enables = true;
    }
    in.set(0, item_bytes_);
    in.set(4, static_cast<std::uint32_t>(32 * sample_bytes_));
    return has_mode && enables ? 0 : -EINVAL;
  }

 private:
  int ioctl(std::uint32_t request, std::uintptr_t argument) override {
    const Bytes in(argument);
    const std::uint64_t offset = read_ % slots_ * sample_bytes_;
    if (request == 0x4010BF00) {
      EXPECT_NE(in.get(0), 2U) << "stop";
      if (in.get(0) == 1) return started_ = true, restart(), 0;
      return in.get(0) == 3 && started_ ? dump() : -EINVAL;
    }
    if (read_ == written_) return -EINVAL;
    if (request == 0x8010BF01) {
      if (std::exchange(held_, true)) return -EBUSY;
      return in.set<std::uint64_t>(0, read_), in.set<std::uint64_t>(8, offset), 0;
    }
    if (request != 0x4010BF10 || in.get<std::uint64_t>(0) != read_ || in.get<std::uint64_t>(8) != offset)
      return -EINVAL;
    return held_ = false, ++read_, 0;
  }

  void write_sample(std::size_t slot) override {
    const Bytes ring(mappable.data());
    Bytes item = ring + slot * sample_bytes_;
    item.set(0, 0x2000);
    item.set(40, gpu_.sample_flags);
    (item = item + item_bytes_).set(0, 0x2001);
    std::size_t values = slot * sample_bytes_ + list_bytes_;
    for (const auto& [block, instance] : blocks_) {
      (item = item + item_bytes_).set(0, 0x2002);
      item.set(8, block | instance << 8);
      item.set(12, gpu_.block_state);
      item.set(16, static_cast<std::uint32_t>(values) + gpu_.offset_error);
      for (std::size_t i = 0; i < gpu_.values; ++i, values += 8)
        ring.set<std::uint64_t>(values, block > 3 ? 0xBAD : increase(block, i));
    }
  }

  std::vector<std::pair<int, int>> blocks_;
  std::uint32_t item_bytes_;
  std::size_t list_bytes_ = 0, sample_bytes_ = 0;
  bool started_ = false;
};

}  // namespace zonetrace::counters::test
