#pragma once

#include <unordered_map>

#include "trace/model/model.hpp"
#include "trace/model/names.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {

inline std::string_view package_in_launch_marker(std::string_view marker) {
  if (skip_prefix(marker, "launching: ") || skip_prefix(marker, "Start proc: ")) return marker;
  // launchingActivity#28:completed-warm:PACKAGE
  if (!skip_prefix(marker, "launchingActivity#")) return {};
  take_until(marker, ':');
  return take_until(marker, ':').starts_with("completed") ? marker : std::string_view();
}

/// Gives app processes their whole package name back, where Android's launch markers spell it out.
inline void complete_package_names(Model& model) {
  // An app's main thread is named after the last 15 bytes. Where two packages share those, neither is used.
  std::unordered_map<std::string_view, std::string_view> by_tail;
  for (StringId id = 0; id < model.strings.size(); ++id) {
    const std::string_view package = package_in_launch_marker(model.strings[id]);
    if (package.size() < kernel_name_size) continue;
    const auto [entry, added] =
        by_tail.try_emplace(package.substr(package.size() - kernel_name_size), package);
    if (!added && entry->second != package) entry->second = {};
  }
  for (Process& process : model.processes) {
    if (process.name == none) continue;
    const auto entry = by_tail.find(model.strings[process.name]);
    if (entry != by_tail.end() && !entry->second.empty()) process.name = model.strings.intern(entry->second);
  }
}

}  // namespace zonetrace::trace
