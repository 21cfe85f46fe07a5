#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "zonetrace/c/profiler.h"
#include "zonetrace/profiler.hpp"

namespace zonetrace::c_api::profiling {

static_assert(static_cast<int>(ZoneMode::off) == ZT_MODE_OFF);
static_assert(static_cast<int>(Weight::calls) == ZT_WEIGHT_CALLS);

inline Profiler& object_of(zt_profiler* handle) { return *reinterpret_cast<Profiler*>(handle); }
inline const Profiler& object_of(const zt_profiler* handle) {
  return *reinterpret_cast<const Profiler*>(handle);
}

inline std::string_view text_of(const char* text) { return text != nullptr ? text : ""; }

inline std::filesystem::path path_of(const char* utf8) {
  const std::string_view text = text_of(utf8);
  return std::u8string(text.begin(), text.end());
}

}  // namespace zonetrace::c_api::profiling
