#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>

#include "runtime/counters/kernel.hpp"

// The part of kbase's interface that counters need. It is the same for 32-bit programs.
namespace zonetrace::counters::mali::abi {

constexpr std::uint32_t kbase = 0x80;

struct Version {
  std::uint16_t major = 0, minor = 0;
  auto operator<=>(const Version&) const = default;  // NOLINT(modernize-use-nullptr): Clang 14 misreads it
};
constexpr std::uint32_t check_jm_version = request_number<Version>(Direction::both, kbase, 0);
constexpr std::uint32_t check_csf_version = request_number<Version>(Direction::both, kbase, 52);

/// A context that submits no work.
constexpr std::uint32_t monitor_flags = 2;
constexpr std::uint32_t set_flags = request_number<std::uint32_t>(Direction::in, kbase, 1);

struct GetProperties {
  std::uint64_t buffer = 0;
  std::uint32_t size = 0, flags = 0;
};
constexpr std::uint32_t get_properties = request_number<GetProperties>(Direction::in, kbase, 3);
static_assert(sizeof(Version) == 4 && sizeof(GetProperties) == 16);

enum Property : std::uint32_t {
  top_khz = 6,
  l2_slices = 15,
  cores_present = 25,
  l2_features = 29,
  gpu_id = 55,
  core_group_count = 62,
  first_core_group = 64,
};
constexpr std::uint32_t most_core_groups = 16;

// vinstr.

struct ReaderSetup {
  std::uint32_t buffers = 0;
  /// Bit n enables the values 4n to 4n + 3.
  std::uint32_t front_end = 0, core = 0, tiler = 0, memory = 0;
};
constexpr std::uint32_t set_up_reader = request_number<ReaderSetup>(Direction::in, kbase, 8);

struct Buffer {
  std::uint64_t end_time = 0;
  std::uint32_t event = 0, index = 0;
};
static_assert(sizeof(ReaderSetup) == 20 && sizeof(Buffer) == 16 && offsetof(Buffer, index) == 12);

constexpr std::uint32_t vinstr = 0xbe;
constexpr std::uint32_t get_layout_version = request_number<std::uint32_t>(Direction::out, vinstr, 0x00);
constexpr std::uint32_t get_buffer_size = request_number<std::uint32_t>(Direction::out, vinstr, 0x01);
constexpr std::uint32_t dump = request_number<std::uint32_t>(Direction::in, vinstr, 0x10);
constexpr std::uint32_t clear = request_number<std::uint32_t>(Direction::in, vinstr, 0x11);
constexpr std::uint32_t get_buffer = request_number<Buffer>(Direction::out, vinstr, 0x20);
constexpr std::uint32_t put_buffer = request_number<Buffer>(Direction::in, vinstr, 0x21);
constexpr std::uint32_t get_api_version = request_number<std::uint32_t>(Direction::in, vinstr, 0xff);

// kinstr_prfcnt. The items of its lists may grow, so each is stepped over by the size that is reported.

struct List {
  /// Enumeration takes the item size first, and set-up the count. Set-up answers in the same two
  /// places, with the size of a sample's items and that of the mapping.
  std::uint32_t first = 0, second = 0;
  std::uint64_t items = 0;
};
constexpr std::uint32_t enumerate = request_number<List>(Direction::both, kbase, 56);
constexpr std::uint32_t set_up_prfcnt = request_number<List>(Direction::both, kbase, 57);

enum ItemType : std::uint16_t {
  end_of_list = 0,
  offered_block = 0,
  request_mode = 0x1000,
  request_enable = 0x1001,
  sample_header = 0x2000,
  sample_block = 0x2002,
};

/// Both what is offered and what is requested. A mode request's `block` is the mode, and 0 is manual.
struct BlockItem {
  std::uint16_t type = 0, version = 0;
  std::uint32_t padding = 0;
  std::uint8_t block = 0, set = 0, more_padding[2] = {};
  std::uint16_t instances = 0, values = 0;
  std::uint64_t mask[2] = {};
};
static_assert(sizeof(List) == 16 && sizeof(BlockItem) == 32 && offsetof(BlockItem, block) == 8 &&
              offsetof(BlockItem, values) == 14 && offsetof(BlockItem, mask) == 16);

/// Both a sample's header, which has `flags`, and its blocks, which have the rest.
struct SampleItem {
  std::uint16_t type = 0, version = 0;
  std::uint32_t padding = 0;
  std::uint8_t block = 0, instance = 0, set = 0, more_padding = 0;
  std::uint32_t state = 0, values_offset = 0, unused[5] = {};
  std::uint32_t flags = 0, last_padding = 0;
};
static_assert(sizeof(SampleItem) == 48 && offsetof(SampleItem, state) == 12 &&
              offsetof(SampleItem, values_offset) == 16 && offsetof(SampleItem, flags) == 40);

constexpr std::uint32_t flag_error = 1U << 30, state_protected = 1U << 5;

struct Control {
  enum Command : std::uint16_t { start = 1, sample_now = 3 };
  std::uint16_t command = 0, padding[3] = {};
  std::uint64_t user_data = 0;
};
struct SampleAccess {
  std::uint64_t sequence = 0, offset = 0;
};
static_assert(sizeof(Control) == 16 && sizeof(SampleAccess) == 16);

constexpr std::uint32_t prfcnt = 0xbf;
constexpr std::uint32_t control = request_number<Control>(Direction::in, prfcnt, 0x00);
constexpr std::uint32_t get_sample = request_number<SampleAccess>(Direction::out, prfcnt, 0x01);
constexpr std::uint32_t put_sample = request_number<SampleAccess>(Direction::in, prfcnt, 0x10);

// Drivers before version 11. Each argument begins with the call's id, where the status comes back.

template <std::uint32_t id, class Body>
struct alignas(8) LegacyCall {
  std::uint32_t id_then_status = id, padding = 0;
  Body body{};
};

struct LegacyProperties {
  std::uint8_t before_clock[16];
  std::uint32_t top_khz;
  std::uint8_t before_slices[30], l2_slices, before_cores[45];
  std::uint64_t cores_present, before_features[3];
  std::uint32_t l2_features, before_id[25], gpu_id, before_groups[6], core_group_count, after_count[2];
  struct {
    std::uint64_t mask, rest;
  } core_groups[most_core_groups];
};
struct LegacyReaderSetup {
  ReaderSetup setup;
  std::int32_t file = -1;
};

using LegacyVersion = LegacyCall<0, Version>;
using LegacySetFlags = LegacyCall<530, std::uint32_t>;
using LegacyGetProperties = LegacyCall<526, LegacyProperties>;
using LegacySetUpReader = LegacyCall<548, LegacyReaderSetup>;
static_assert(sizeof(LegacyVersion) == 16 && sizeof(LegacySetFlags) == 16);
static_assert(sizeof(LegacyGetProperties) == 536 && sizeof(LegacySetUpReader) == 32);
static_assert(offsetof(LegacyProperties, l2_slices) == 50 &&
              offsetof(LegacyProperties, cores_present) == 96 &&
              offsetof(LegacyProperties, l2_features) == 128 && offsetof(LegacyProperties, gpu_id) == 232 &&
              offsetof(LegacyProperties, core_group_count) == 260 &&
              offsetof(LegacyProperties, core_groups) == 272 && offsetof(LegacyReaderSetup, file) == 20);

}  // namespace zonetrace::counters::mali::abi
