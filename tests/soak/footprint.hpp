#pragma once

#include <cstdint>

/// What this process holds.
struct Footprint {
  std::int64_t heap_bytes = 0;
  std::int64_t resident_bytes = 0;
  std::int64_t open_files = 0;

  static Footprint now();
};
