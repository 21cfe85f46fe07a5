// The older interface: buffers of 32-bit values, whose layout the reader must work out for itself.
#include <array>
#include <bit>

#include "runtime/counters/mali/reader.hpp"

namespace zonetrace::counters::mali {
namespace {

constexpr std::uint32_t values_per_block = 64;
constexpr std::uint64_t block_bytes = values_per_block * sizeof(std::uint32_t);
/// kbasep_vinstr_hwcnt_reader_mmap compares the mapping's length, which the kernel has rounded up to pages,
/// with the ring's exact size. So many buffers fill whole pages of 4 KiB, whatever the number of blocks.
constexpr std::uint32_t ring_buffers = 4096 / block_bytes;

/// For each type of block, the places of those that exist within a buffer.
using Layout = std::array<std::vector<std::uint32_t>, block_type_count>;

void place_cores(std::uint64_t mask, std::uint32_t first, Layout& layout) {
  // A core that is missing still has its block, which holds junk.
  for (std::uint32_t place = first; mask != 0; ++place, mask >>= 1) {
    if ((mask & 1) != 0) layout[core_block].push_back(place);
  }
}

/// The first Midgards have eight blocks for each group of up to four cores.
Layout layout_4(const Device& device) {
  Layout layout{{{7}}};
  std::uint32_t first = 0;
  for (const std::uint64_t mask : device.core_groups) {
    if (mask != 0) place_cores(mask >> (std::countr_zero(mask) / 4 * 4) & 0xf, first, layout);
    layout[tiler_block].push_back(first + 4);
    layout[memory_block].push_back(first + 5);
    first += 8;
  }
  return layout;
}

Layout layout_5(const Device& device) {
  Layout layout{{{0}, {1}}};
  for (std::uint32_t slice = 0; slice < device.l2_slices; ++slice) layout[memory_block].push_back(2 + slice);
  place_cores(device.core_mask, 2 + device.l2_slices, layout);
  return layout;
}

class VinstrReader final : public Reader {
 public:
  using Reader::Reader;

  Result<void> start(const Device& device, std::uint32_t buffers) {
    std::uint32_t api = 0, layout_version = 0;
    int result = file().call(abi::get_api_version, api);
    if (result >= 0) result = file().call(abi::get_layout_version, layout_version);
    if (result >= 0) result = file().call(abi::get_buffer_size, buffer_bytes_);
    if (result < 0) return step_failed("asking for its layout", result);
    if (api != 1 || (layout_version != 4 && layout_version != 5))
      return Error{"API " + std::to_string(api) + " with layout " + std::to_string(layout_version) +
                   " is unknown"};
    layout_ = layout_version == 4 ? layout_4(device) : layout_5(device);
    for (const std::vector<std::uint32_t>& places : layout_) {
      if (!places.empty() && (places.back() + 1) * block_bytes > buffer_bytes_)
        return Error{"its buffers are too small for this GPU's blocks"};
    }
    if (result = map(std::size_t{buffers} * buffer_bytes_); result < 0) return step_failed("mmap", result);
    if (result = file().call_with_value(abi::clear, 0); result < 0) return step_failed("clearing", result);
    return {};
  }

 private:
  int request_sample() override { return file().call_with_value(abi::dump, 0); }

  bool take_sample() override {
    abi::Buffer buffer;
    if (file().call(abi::get_buffer, buffer) < 0) return false;
    for (Count& count : counts_) {
      for (const std::uint32_t place : layout_[count.counter.block]) {
        const auto value =
            load<std::uint32_t>(std::uint64_t{buffer.index} * buffer_bytes_ + place * block_bytes +
                                count.counter.index * sizeof(std::uint32_t));
        count.sum += value.value_or(0);
        if (!value) count.spoilt = malformed;
        if (value == UINT32_MAX) count.spoilt = "it overflowed: sample, or collect, at least once a second";
      }
    }
    file().call(abi::put_buffer, buffer);
    return true;
  }

  Layout layout_;
  std::uint32_t buffer_bytes_ = 0;
};

int set_up(const Device& device, abi::ReaderSetup setup) {
  if (device.driver != Device::Driver::legacy) return device.file.call(abi::set_up_reader, setup);
  abi::LegacySetUpReader call{.body = {setup}};
  const int result = call_legacy(device.file, call);
  return result < 0 ? result : call.body.file < 0 ? -EIO : call.body.file;
}

}  // namespace

Result<std::unique_ptr<Reader>> open_vinstr(const Device& device, const Wanted& wanted, Clock now) {
  std::array<std::uint32_t, block_type_count> masks{};
  for (const gpu::Model::Counter& counter : wanted) {
    if (counter.index >= values_per_block) return Error{"it has only 64 values in a block"};
    masks[counter.block] |= 1U << counter.index / 4;
  }
  abi::ReaderSetup setup{ring_buffers, masks[front_end_block], masks[core_block], masks[tiler_block],
                         masks[memory_block]};
  int result = set_up(device, setup);
  while (setup.buffers > 1 &&
         (result == -ENOMEM || (result == -EIO && device.driver == Device::Driver::legacy))) {
    setup.buffers /= 2;
    result = set_up(device, setup);
  }
  if (result < 0) return step_failed("set-up", result);
  auto reader = std::make_unique<VinstrReader>(Descriptor(device.file.kernel(), result), wanted, now);
  if (auto started = reader->start(device, setup.buffers); !started) return started.error();
  return {std::move(reader)};
}

}  // namespace zonetrace::counters::mali
