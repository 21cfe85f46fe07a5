#include "trace/analysis/profile_filter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "trace/model/failure.hpp"
#include "trace/model/name_pattern.hpp"

namespace zonetrace::trace {
namespace {

using profiles::CallTree;

void refuse_trace_filters(const ProfileFilter& filter, ProfileSource source) {
  const Filter& rows = filter.rows;
  const bool folded = source == ProfileSource::folded;
  const std::pair<bool, std::string_view> flags[] = {
      {!rows.processes.empty(), "--process"},     {!rows.cpus.empty(), "--cpu"},
      {rows.from.has_value(), "--from"},          {rows.to.has_value(), "--to"},
      {!filter.kinds.empty(), "--kind"},          {folded && !rows.threads.empty(), "--thread"},
      {folded && filter.by_thread, "--by-thread"}};
  for (const auto& [given, flag] : flags) {
    if (!given) continue;
    throw Failure(fmt::format("{} does not apply to {}", flag,
                              folded ? "folded stacks, which take only --name"
                                     : "a saved profile, which takes --thread and --name"),
                  ErrorKind::bad_argument);
  }
}

void keep_threads(LoadedProfile& profile, const std::vector<NamePattern>& patterns) {
  const auto matches = [](const NamePattern& pattern, const profiles::Thread& thread) {
    return pattern.matches_task(static_cast<std::int32_t>(thread.id), thread.name);
  };
  std::vector<profiles::Thread>& threads = profile.data.threads;
  std::vector<std::string_view> names;
  names.reserve(threads.size());
  for (const profiles::Thread& thread : threads) names.emplace_back(thread.name);
  for (const NamePattern& pattern : patterns) {
    if (std::ranges::any_of(threads, [&](const auto& thread) { return matches(pattern, thread); })) continue;
    profile.notes.push_back(
        fmt::format("no thread matches '{}'{}", pattern.text(), suggest_names(pattern.text(), names)));
  }
  std::erase_if(threads, [&](const profiles::Thread& thread) {
    return std::ranges::none_of(patterns,
                                [&](const NamePattern& pattern) { return matches(pattern, thread); });
  });
}

void note_unmatched_zones(LoadedProfile& profile, const std::vector<NamePattern>& patterns) {
  std::vector<std::string_view> names;
  for (const profiles::Thread& thread : profile.data.threads) {
    for (CallTree::Id id = 1; id <= thread.tree.path_count(); ++id) names.emplace_back(thread.tree[id].name);
  }
  for (const NamePattern& pattern : patterns) {
    if (std::ranges::any_of(names, [&](std::string_view name) { return pattern.matches(name); })) continue;
    profile.notes.push_back(
        fmt::format("no zone matches '{}'{}", pattern.text(), suggest_names(pattern.text(), names)));
  }
}

}  // namespace

void keep_zones(profiles::Data& data, const std::vector<std::string>& names) {
  if (names.empty()) return;
  const std::vector<NamePattern> patterns(names.begin(), names.end());
  for (profiles::Thread& thread : data.threads) {
    const CallTree tree = std::exchange(thread.tree, {});
    std::vector<CallTree::Id> ids(tree.path_count() + 1, CallTree::root);
    for (CallTree::Id id = 1; id <= tree.path_count(); ++id) {
      const CallTree::Node& node = tree[id];
      const auto matches = [&](const NamePattern& pattern) { return pattern.matches(node.name); };
      if (ids[node.parent] == CallTree::root && std::ranges::none_of(patterns, matches)) continue;
      ids[id] = thread.tree.child(ids[node.parent], node.name);
      thread.tree.measures(ids[id]).merge(node.measures);
    }
  }
  std::erase_if(data.threads, [](const profiles::Thread& thread) { return thread.tree.path_count() == 0; });
}

void apply_filter(LoadedProfile& profile, const ProfileFilter& filter) {
  refuse_trace_filters(filter, profile.source);
  const Filter& rows = filter.rows;
  if (!rows.threads.empty()) keep_threads(profile, {rows.threads.begin(), rows.threads.end()});
  if (!rows.names.empty()) note_unmatched_zones(profile, {rows.names.begin(), rows.names.end()});
  keep_zones(profile.data, rows.names);
}

void put_under_thread_names(profiles::Data& data) {
  for (profiles::Thread& thread : data.threads) {
    // A track's spans are under its name already.
    if (thread.kind == profiles::Thread::Kind::track) continue;
    profiles::CallTree tree;
    tree.merge(thread.tree, profiles::CallTree::no_cap, tree.child(profiles::CallTree::root, thread.name));
    tree.settle();
    thread.tree = std::move(tree);
  }
}

}  // namespace zonetrace::trace
