#pragma once

#include "zonetrace/table.hpp"

namespace zonetrace::cli::probe {

struct SelfTest {
  /// The columns are check, verdict and detail. A verdict is ok, FAILED, unavailable, or info for a fact.
  Table rows;
  bool failed = false;
};

/// Tries this device's counters against work of a known size. It takes about two seconds.
SelfTest run_self_test();

}  // namespace zonetrace::cli::probe
