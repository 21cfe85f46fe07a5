#pragma once

#include <map>
#include <unordered_map>

#include "trace/model/model.hpp"
#include "trace/model/names.hpp"

namespace zonetrace::trace {

/// By pid, the uid that a process was last listed with.
using ProcessUids = std::map<std::int32_t, std::uint32_t>;

/// What a process is called between the zygote's fork and its binding to an app.
inline bool is_name_of_unbound_app(std::string_view name) {
  return name == "<pre-initialized>" || name == "zygote" || name == "zygote64" || name == "usap32" ||
         name == "usap64";
}

/// Names an app's process after its package, if it has no name, a placeholder, or the 15 bytes that the
/// kernel kept. A uid or an ending that several packages share names nothing.
inline void name_processes_by_packages(Model& model, ProcessUids uids) {
  // Each user has a range of uids, and apps start at the same place in each (android_filesystem_config.h).
  constexpr std::uint32_t uids_per_user = 100'000;
  constexpr std::uint32_t first_app = 10'000;
  std::unordered_map<std::uint32_t, StringId> by_app_id;
  std::unordered_map<std::string_view, StringId> by_tail;
  const auto add = [](auto& names, auto key, StringId name) {
    if (const auto [entry, added] = names.try_emplace(key, name); !added) entry->second = none;
  };
  const auto find = [](const auto& names, auto key) {
    const auto entry = names.find(key);
    return entry == names.end() ? none : entry->second;
  };
  for (const Package& package : model.packages) {
    const std::string_view name = model.strings[package.name];
    if (package.uid != none && package.uid % uids_per_user >= first_app)
      add(by_app_id, package.uid % uids_per_user, package.name);
    if (name.size() >= kernel_name_size)
      add(by_tail, name.substr(name.size() - kernel_name_size), package.name);
  }
  // Backwards, since a uid is that of the last process to have had its pid.
  for (auto process = model.processes.rbegin(); process != model.processes.rend(); ++process) {
    const std::string_view own = process->name == none ? "" : model.strings[process->name];
    StringId name = find(by_tail, own);
    if (const auto listed = uids.extract(process->pid)) {
      const StringId owner = find(by_app_id, listed.mapped() % uids_per_user);
      if (owner != none &&
          (own.empty() || is_name_of_unbound_app(own) || is_cut_from(own, model.strings[owner])))
        name = owner;
    }
    if (name != none) process->name = name;
  }
}

}  // namespace zonetrace::trace
