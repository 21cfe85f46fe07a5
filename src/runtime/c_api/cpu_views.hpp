#pragma once

#include <string>
#include <vector>

#include "zonetrace/c/cpu.h"
#include "zonetrace/cpu.hpp"

// The C structs borrow their text from the C++ values that their handle keeps.
namespace zonetrace::c_api::cpu_views {

inline const char* text_or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

template <class View>
const View* at_or_null(const std::vector<View>& views, std::size_t index) {
  return index < views.size() ? &views[index] : nullptr;
}

inline std::vector<zt_cpu_gap> gap_views(const std::vector<cpu::Gap>& gaps) {
  std::vector<zt_cpu_gap> views;
  views.reserve(gaps.size());
  for (const cpu::Gap& gap : gaps) views.push_back({gap.fact.c_str(), gap.reason.c_str()});
  return views;
}

}  // namespace zonetrace::c_api::cpu_views
