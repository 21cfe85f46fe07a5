#pragma once

#include <algorithm>

#include "counters/fakes/kernel.hpp"

namespace zonetrace::counters::test {

/// /dev/kgsl-3d0, as a 64-bit process sees it.
class FakeKgsl {
 public:
  using Pair = std::pair<std::uint32_t, std::uint32_t>;
  struct Slot {
    int holders = 0;
    std::uint64_t value = 0;
  };

  FakeKgsl(FakeKernel& kernel, std::uint32_t chip_id) : chip(chip_id) {
    kernel.nodes["/dev/kgsl-3d0"] = [this, &kernel] { return kernel.install(std::make_shared<Node>(*this)); };
    // Bus scaling has held all four of these since boot.
    for (const std::uint32_t countable : {34, 35, 46, 47})
      slots[{13, countable}] = {1, std::uint64_t{1} << 62};
  }

  /// A second passes, in which each of these pairs counts its number, if it has a slot.
  void run(const std::map<Pair, std::uint64_t>& counts) {
    fake_time += 1'000'000'000;
    for (auto& [pair, slot] : slots) slot.value += counts.contains(pair) ? counts.at(pair) : 0;
  }

  std::uint32_t chip;
  std::string model;
  bool switched_on = true;
  /// So many reads find the registers held by the firmware.
  int busy_reads = 0;
  std::uint32_t group_count = 0x37;
  std::map<std::uint32_t, std::uint32_t> group_sizes = {{1, 4}, {13, 4}, {23, 2}, {27, 1}};
  std::map<Pair, Slot> slots;
  /// Counters that were only given back by closing, which a forked child would have put off.
  int left_to_close = 0;

 private:
  std::uint32_t size_of(std::uint32_t group) const {
    return group_sizes.contains(group) ? group_sizes.at(group) : 24;
  }
  std::vector<std::uint32_t> countables_in(std::uint32_t group) const {
    std::vector<std::uint32_t> countables;
    for (const auto& [pair, slot] : slots) {
      if (pair.first == group) countables.push_back(pair.second);
    }
    return countables;
  }
  void release(const Pair& pair) {
    if (--slots[pair].holders <= 0) slots.erase(pair);
  }

  struct Node : File {
    explicit Node(FakeKgsl& owner) : gpu(owner) {}
    ~Node() override {
      gpu.left_to_close += static_cast<int>(held.size());
      for (const Pair& pair : held) gpu.release(pair);
    }

    int ioctl(std::uint32_t request, std::uintptr_t argument) override {
      const Bytes in(argument);
      if (request == 0xC0180902) return property(in.get(0), in.follow(8), in.get<std::uint64_t>(16));
      if (request == 0xC018093B) return read_values(in.follow(0), in.get(8));
      const Pair pair(in.get(0), in.get(4));
      if (request == 0x40100939) return put(pair);
      if (pair.first >= gpu.group_count) return -EINVAL;
      if (request == 0xC0140938) return get(pair);
      if (request != 0xC020093A) return -ENOTTY;
      std::vector<std::uint32_t> countables = gpu.countables_in(pair.first);
      countables.resize(std::min(gpu.size_of(pair.first), in.get(16)), 0xFFFFFFFF);
      for (std::size_t i = 0; i < countables.size(); ++i) in.follow(8).set(4 * i, countables[i]);
      in.set(20, gpu.size_of(pair.first));
      return 0;
    }

    int property(std::uint32_t type, Bytes value, std::uint64_t size) const {
      if (type == 1 && size == 40) return value.set(4, gpu.chip), 0;
      if (type != 41 || size != 32 || gpu.model.empty()) return -EINVAL;
      for (std::size_t i = 0; i < gpu.model.size(); ++i) value.set<char>(i, gpu.model[i]);
      return 0;
    }

    int get(const Pair& pair) {
      if (!gpu.slots.contains(pair) && gpu.countables_in(pair.first).size() >= gpu.size_of(pair.first))
        return -EBUSY;
      ++gpu.slots[pair].holders;
      held.push_back(pair);
      return 0;
    }

    int put(const Pair& pair) {
      const auto found = std::find(held.begin(), held.end(), pair);
      if (found == held.end()) return -ENODEV;
      held.erase(found);
      gpu.release(pair);
      return 0;
    }

    int read_values(Bytes entries, std::size_t count) const {
      if (!gpu.switched_on) return -EPERM;
      if (gpu.busy_reads > 0) return --gpu.busy_reads, -EAGAIN;
      if (count == 0 || count > 100) return -EINVAL;
      for (std::size_t at = 0; at < 16 * count; at += 16) {
        const auto slot = gpu.slots.find({entries.get(at), entries.get(at + 4)});
        entries.set<std::uint64_t>(at + 8, slot != gpu.slots.end() ? slot->second.value : 0);
      }
      return 0;
    }

    FakeKgsl& gpu;
    std::vector<Pair> held;
  };
};

}  // namespace zonetrace::counters::test
