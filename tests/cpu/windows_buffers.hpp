#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

// The records that Windows would give, built byte by byte.
namespace zonetrace::cpu::test {

struct Record {
  explicit Record(std::size_t size) : bytes(size, '\0') {}

  template <class Integer>
  Record& put(std::size_t offset, std::uint64_t value) {
    const auto narrow = static_cast<Integer>(value);
    std::memcpy(&bytes.at(offset), &narrow, sizeof narrow);
    return *this;
  }
  Record& u8(std::size_t offset, std::uint64_t value) { return put<std::uint8_t>(offset, value); }
  Record& u16(std::size_t offset, std::uint64_t value) { return put<std::uint16_t>(offset, value); }
  Record& u32(std::size_t offset, std::uint64_t value) { return put<std::uint32_t>(offset, value); }
  Record& u64(std::size_t offset, std::uint64_t value) { return put<std::uint64_t>(offset, value); }

  std::string bytes;
};

inline std::string core_record(int group, std::uint64_t mask, int efficiency_class) {
  return Record(48).u32(4, 48).u8(9, efficiency_class).u16(30, 1).u64(32, mask).u16(40, group).bytes;
}

/// A mask for each group from `first_group` on.
inline std::string package_record(int first_group, const std::vector<std::uint64_t>& masks) {
  Record record(32 + 16 * masks.size());
  record.u32(0, 3).u32(4, record.bytes.size()).u16(30, masks.size());
  for (std::size_t i = 0; i < masks.size(); ++i)
    record.u64(32 + 16 * i, masks[i]).u16(40 + 16 * i, first_group + i);
  return record.bytes;
}

/// Types are 0 unified, 1 instruction and 2 data. The count of groups is 0, as on older systems.
inline std::string cache_record(int level, int type, std::uint32_t bytes, int group, std::uint64_t mask) {
  return Record(56)
      .u32(0, 2)
      .u32(4, 56)
      .u8(8, level)
      .u8(9, 8)
      .u16(10, 64)
      .u32(12, bytes)
      .u32(16, type)
      .u64(40, mask)
      .u16(48, group)
      .bytes;
}

inline std::string groups_record(const std::vector<int>& sizes) {
  Record record(32 + 48 * sizes.size());
  record.u32(0, 4).u32(4, record.bytes.size()).u16(10, sizes.size());
  for (std::size_t i = 0; i < sizes.size(); ++i) record.u8(33 + 48 * i, sizes[i]);
  return record.bytes;
}

inline std::string cpu_set_record(int group, int index, int core, int efficiency_class,
                                  std::size_t size = 32) {
  return Record(size).u32(0, size).u16(12, group).u8(14, index).u8(15, core).u8(18, efficiency_class).bytes;
}

inline std::string power_record(int max_mhz, int current_mhz, int limit_mhz) {
  return Record(24).u32(4, max_mhz).u32(8, current_mhz).u32(12, limit_mhz).bytes;
}

inline std::string times_record(std::uint64_t idle, std::uint64_t kernel, std::uint64_t user,
                                std::uint64_t dpc = 0, std::uint32_t interrupts = 0) {
  return Record(48).u64(0, idle).u64(8, kernel).u64(16, user).u64(24, dpc).u32(40, interrupts).bytes;
}

}  // namespace zonetrace::cpu::test
