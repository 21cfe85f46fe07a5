#pragma once

#include <vector>

#include "zonetrace/c/cpu.h"
#include "zonetrace/cpu.hpp"

namespace zonetrace::c_api::cpu_views {

inline std::vector<zt_cpu_gap> gap_views(const std::vector<cpu::Gap>& gaps) {
  std::vector<zt_cpu_gap> views;
  views.reserve(gaps.size());
  for (const cpu::Gap& gap : gaps) views.push_back({gap.fact.c_str(), gap.reason.c_str()});
  return views;
}

}  // namespace zonetrace::c_api::cpu_views
