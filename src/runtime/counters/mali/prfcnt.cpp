// The newer interface, kinstr_prfcnt: samples of 64-bit values that describe their own blocks.
#include <algorithm>
#include <array>

#include "runtime/counters/mali/reader.hpp"

namespace zonetrace::counters::mali {
namespace {

using Offers = std::array<abi::BlockItem, block_type_count>;

class PrfcntReader final : public Reader {
 public:
  PrfcntReader(Descriptor opened, const Wanted& wanted, Clock now, std::uint32_t item_bytes)
      : Reader(std::move(opened), wanted, now), item_bytes_(item_bytes) {}

  int send(abi::Control::Command command) const {
    abi::Control control{command};
    return file().call(abi::control, control);
  }

 private:
  int request_sample() override { return send(abi::Control::sample_now); }

  bool take_sample() override {
    abi::SampleAccess access;
    if (file().call(abi::get_sample, access) < 0) return false;
    std::array<bool, block_type_count> seen{};
    for (std::uint64_t offset = access.offset;; offset += item_bytes_) {
      const auto type = load<std::uint16_t>(offset);
      if (type == abi::end_of_list) break;
      const auto item = load<abi::SampleItem>(offset);
      if (!item) {
        spoil_all(malformed);
        break;
      }
      if (type == abi::sample_header && (item->flags & abi::flag_error) != 0)
        spoil_all("the Mali driver marked its sample as faulty");
      // Some drivers number the cores with their holes, so blocks go by their type alone.
      if (type == abi::sample_block && item->block < block_type_count) {
        seen[item->block] = true;
        add_block(*item);
      }
    }
    for (Count& count : counts_) {
      if (!seen[count.counter.block] && count.spoilt == nullptr)
        count.spoilt = "the Mali driver's sample left it out";
    }
    file().call(abi::put_sample, access);
    return true;
  }

  void add_block(const abi::SampleItem& block) {
    for (Count& count : counts_) {
      if (count.counter.block != block.block) continue;
      const auto value = load<std::uint64_t>(std::uint64_t{block.values_offset} +
                                             count.counter.index * sizeof(std::uint64_t));
      count.sum += static_cast<double>(value.value_or(0));
      if (!value) count.spoilt = malformed;
      if ((block.state & abi::state_protected) != 0)
        count.spoilt = "the GPU worked on protected content, which is not counted";
    }
  }

  std::uint32_t item_bytes_;
};

/// The blocks of the primary set, which is the one that the table describes.
Result<Offers> offered_blocks(const Descriptor& file) {
  abi::List list;
  if (const int result = file.call(abi::enumerate, list); result < 0)
    return step_failed("enumeration", result);
  const std::size_t item_bytes = list.first, count = list.second;
  if (item_bytes < sizeof(abi::BlockItem) || item_bytes > 4096 || count > 4096)
    return Error{"its list of blocks is malformed"};
  std::vector<std::byte> items(item_bytes * count);
  list.items = reinterpret_cast<std::uintptr_t>(items.data());
  if (const int result = file.call(abi::enumerate, list); result < 0)
    return step_failed("enumeration", result);
  Offers offers{};
  for (std::size_t i = 0; i < count; ++i) {
    abi::BlockItem item;
    std::memcpy(&item, &items[i * item_bytes], sizeof item);
    // The end of the list looks like a front end with no values.
    if (item.type == abi::offered_block && item.block < block_type_count && item.set == 0 && item.values > 0)
      offers[item.block] = item;
  }
  return offers;
}

}  // namespace

Result<std::unique_ptr<Reader>> open_prfcnt(const Device& device, const Wanted& wanted, Clock now) {
  const Result<Offers> offers = offered_blocks(device.file);
  if (!offers) return offers.error();
  std::vector<abi::BlockItem> requests{{abi::request_mode}};
  for (std::uint8_t block = 0; block < block_type_count; ++block) {
    abi::BlockItem enable{.type = abi::request_enable, .block = block};
    for (const gpu::Model::Counter& counter : wanted) {
      if (counter.block != block) continue;
      if (counter.index >= std::min<std::uint32_t>((*offers)[block].values, 128))
        return Error{"it does not offer " + std::string(counter.name) + " in its primary set of counters"};
      enable.mask[counter.index / 64] |= std::uint64_t{1} << counter.index % 64;
    }
    if ((enable.mask[0] | enable.mask[1]) != 0) requests.push_back(enable);
  }
  requests.emplace_back();

  abi::List list{static_cast<std::uint32_t>(requests.size()), sizeof(abi::BlockItem),
                 reinterpret_cast<std::uintptr_t>(requests.data())};
  Descriptor file(device.file.kernel(), device.file.call(abi::set_up_prfcnt, list));
  if (!file) return step_failed("set-up", file.number());
  if (list.first < sizeof(abi::SampleItem)) return Error{"its samples are of an unknown form"};
  auto reader = std::make_unique<PrfcntReader>(std::move(file), wanted, now, list.first);
  if (const int result = reader->map(list.second); result < 0) return step_failed("mmap", result);
  if (const int result = reader->send(abi::Control::start); result < 0)
    return step_failed("starting", result);
  return {std::move(reader)};
}

}  // namespace zonetrace::counters::mali
