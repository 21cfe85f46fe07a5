#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/counters/kernel.hpp"

// The part of KGSL's interface that counters need. Pointers have the width of the process, as the
// driver expects of 32-bit programs too.
namespace zonetrace::counters::adreno {

struct GetProperty {
  std::uint32_t type = 0;
  void* value = nullptr;
  std::size_t bytes = 0;
};

constexpr std::uint32_t property_device = 0x1, property_model = 0x29;

struct DeviceInfo {
  std::uint32_t device_id = 0, chip_id = 0, has_mmu = 0;
  std::uintptr_t gmem_address = 0;
  std::uint32_t gpu_id = 0;
  std::size_t gmem_bytes = 0;
};

struct GetCounter {
  std::uint32_t group = 0, countable = 0;
  std::uint32_t registers[2] = {}, padding = 0;
};

struct PutCounter {
  std::uint32_t group = 0, countable = 0;
  std::uint32_t padding[2] = {};
};

struct QueryGroup {
  std::uint32_t group = 0;
  std::uint32_t* countables = nullptr;
  std::uint32_t count = 0, slots = 0;
  std::uint32_t padding[2] = {};
};

struct CounterValue {
  std::uint32_t group = 0, countable = 0;
  std::uint64_t value = 0;
};

struct ReadCounters {
  CounterValue* values = nullptr;
  std::uint32_t count = 0;
  std::uint32_t padding[2] = {};
};

constexpr std::size_t most_per_read = 100;

constexpr std::uint32_t kgsl = 0x09;
constexpr std::uint32_t get_property = request_number<GetProperty>(Direction::both, kgsl, 0x02);
constexpr std::uint32_t get_counter = request_number<GetCounter>(Direction::both, kgsl, 0x38);
constexpr std::uint32_t put_counter = request_number<PutCounter>(Direction::in, kgsl, 0x39);
constexpr std::uint32_t query_group = request_number<QueryGroup>(Direction::both, kgsl, 0x3a);
constexpr std::uint32_t read_counters = request_number<ReadCounters>(Direction::both, kgsl, 0x3b);

constexpr bool wide = sizeof(void*) == 8;
static_assert(sizeof(GetProperty) == (wide ? 24 : 12) && offsetof(GetProperty, bytes) == (wide ? 16 : 8));
static_assert(sizeof(DeviceInfo) == (wide ? 40 : 24) && offsetof(DeviceInfo, chip_id) == 4);
static_assert(sizeof(GetCounter) == 20 && sizeof(PutCounter) == 16);
static_assert(sizeof(QueryGroup) == (wide ? 32 : 24) && offsetof(QueryGroup, slots) == (wide ? 20 : 12));
static_assert(sizeof(CounterValue) == 16 && offsetof(CounterValue, value) == 8);
static_assert(sizeof(ReadCounters) == (wide ? 24 : 16) && offsetof(ReadCounters, count) == sizeof(void*));

}  // namespace zonetrace::counters::adreno
