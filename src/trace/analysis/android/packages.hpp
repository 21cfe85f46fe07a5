#pragma once

#include "trace/model/model.hpp"

namespace zonetrace::trace {

/// What `startup_cost` calls it.
inline constexpr std::string_view debuggable_cost = "debuggable";
inline constexpr std::string_view advice_for_debuggable =
    "This build is debuggable, so it is slower than a release; measure a release build that is profileable.";

/// By the name of the package, or of a process, which is the package's or that with a `:part` after it.
inline bool is_debuggable(const Model& m, std::string_view name) {
  if (m.packages.empty()) return false;
  const auto package =
      std::ranges::find(m.packages, m.strings.find(name.substr(0, name.find(':'))), &Package::name);
  return package != m.packages.end() && package->debuggable;
}

}  // namespace zonetrace::trace
