#pragma once

#include <map>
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

/// Android names an activity's window PACKAGE/CLASS, and its layers, buffer queues and input queues after
/// that.
inline std::string_view package_in_window_name(std::string_view name) {
  const std::size_t slash = name.find('/');
  if (slash == npos) return {};
  const auto is_of_package = [](char c) {
    return is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'z') || c == '_' || c == '.';
  };
  std::size_t start = slash;
  while (start > 0 && is_of_package(name[start - 1])) --start;
  const std::string_view package = name.substr(start, slash - start);
  return contains(package, ".") ? package : std::string_view();
}

/// Gives app processes their whole package name back, where Android's launch markers or windows spell it out.
inline void complete_package_names(Model& model) {
  // An app's main thread is named after the last 15 bytes. Where two packages share those, neither is used.
  std::unordered_map<std::string_view, std::string_view> by_tail;
  const auto add = [&](std::string_view package) {
    if (package.size() < kernel_name_size) return;
    const auto [entry, added] =
        by_tail.try_emplace(package.substr(package.size() - kernel_name_size), package);
    if (!added && entry->second != package) entry->second = {};
  };
  for (StringId id = 0; id < model.strings.size(); ++id) add(package_in_launch_marker(model.strings[id]));
  for (const CounterTrack& track : model.counter_tracks) {
    if (track.name != none) add(package_in_window_name(model.strings[track.name]));
  }
  for (const TimelineFrame& frame : model.frame_timeline) {
    if (frame.layer != none) add(package_in_window_name(model.strings[frame.layer]));
  }
  for (Process& process : model.processes) {
    if (process.name == none) continue;
    const auto entry = by_tail.find(model.strings[process.name]);
    if (entry != by_tail.end() && !entry->second.empty()) process.name = model.strings.intern(entry->second);
  }
}

/// A process with no name takes the package of the activities whose windows it owns, if they have but one.
// The layers that others make for an app, such as its splash screen and the leashes of its animations, have
// other words before the package.
inline void name_processes_by_layers(Model& model) {
  std::map<Upid, std::string_view> packages;
  for (const TimelineFrame& frame : model.frame_timeline) {
    if (frame.upid == none || frame.layer == none || model.processes[frame.upid].name != none) continue;
    std::string_view layer = model.strings[frame.layer];
    skip_prefix(layer, "TX - ");
    const std::string_view package = package_in_window_name(layer);
    if (package.empty() || package.data() != layer.data()) continue;
    const auto [entry, added] = packages.try_emplace(frame.upid, package);
    if (!added && entry->second != package) entry->second = {};
  }
  for (const auto& [upid, package] : packages) {
    if (!package.empty()) model.processes[upid].name = model.strings.intern(package);
  }
}

}  // namespace zonetrace::trace
