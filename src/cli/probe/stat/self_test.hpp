#pragma once

#include "cli/shell/output.hpp"

namespace zonetrace::cli::probe {

/// Tries this device's counters against work of a known size, which takes about two seconds, and prints a row
/// for each check. Its verdict is ok, FAILED, unavailable, or info for a fact.
Result<Exit> run_self_test(Output output);

}  // namespace zonetrace::cli::probe
