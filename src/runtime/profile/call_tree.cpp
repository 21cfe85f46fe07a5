#include "runtime/profile/call_tree.hpp"

#include <algorithm>
#include <iterator>

namespace zonetrace::profiles {

CallTree::Id CallTree::child(Id parent, std::string_view name, std::size_t cap) {
  const std::size_t hash = std::hash<std::string_view>()(name) + std::size_t{parent} * 0x9e3779b1U;
  for (auto [entry, end] = by_hash_.equal_range(hash); entry != end; ++entry) {
    const Node& known = nodes_[entry->second];
    if (known.parent == parent && known.name == name) return entry->second;
  }
  if (path_count() >= cap) return child(parent, overflow_name);
  const auto id = static_cast<Id>(nodes_.size());
  nodes_.push_back({std::string(name), parent, nodes_[parent].level + 1});
  by_hash_.emplace(hash, id);
  return id;
}

void CallTree::merge(const CallTree& other, std::size_t cap, Id parent) {
  std::vector<Id> here(other.nodes_.size(), parent);
  std::vector<bool> overflowed(other.nodes_.size());
  for (Id id = 1; id < other.nodes_.size(); ++id) {
    const Node& node = other[id];
    if (overflowed[node.parent]) {
      // Its time came with that of the ancestor that overflowed.
      here[id] = here[node.parent];
      overflowed[id] = true;
      measures(here[id]).merge({.calls = node.measures.calls,
                                .samples = node.measures.samples,
                                .sampled_time = node.measures.sampled_time});
      continue;
    }
    here[id] = child(here[node.parent], node.name, cap);
    overflowed[id] = nodes_[here[id]].name != node.name;
    measures(here[id]).merge(node.measures);
    if (overflowed[id]) add_to(measures(here[id]).self, node.measures.total - node.measures.self);
  }
}

void CallTree::settle() {
  std::vector<std::int64_t> in_children(nodes_.size());
  std::vector<bool> has_unknown_child(nodes_.size());
  for (std::size_t id = path_count(); id > 0; --id) {
    Measures& own = nodes_[id].measures;
    own.total = std::max(own.total, in_children[id]);
    own.self = own.total - in_children[id];
    add_to(in_children[nodes_[id].parent], own.total);
    // A path with no calls, such as a thread's name, is only the sum of its children.
    own.total_is_unknown = own.lost_calls > 0 || (own.calls == 0 && has_unknown_child[id]);
    own.self_is_unknown = own.lost_calls > 0 || (own.calls > 0 && has_unknown_child[id]);
    if (own.total_is_unknown) has_unknown_child[nodes_[id].parent] = true;
  }
  for (const Tally& tally : tallies) {
    std::fill(in_children.begin(), in_children.end(), 0);
    for (std::size_t id = path_count(); id > 0; --id) {
      add_to(in_children[id], nodes_[id].measures.*tally.self);
      add_to(in_children[nodes_[id].parent], nodes_[id].measures.*tally.total = in_children[id]);
    }
  }
}

std::vector<CallTree::Id> CallTree::depth_first(const std::function<bool(Id, Id)>& before) const {
  std::vector<std::vector<Id>> children(nodes_.size());
  for (Id id = 1; id < nodes_.size(); ++id) children[nodes_[id].parent].push_back(id);
  std::vector<Id> order;
  for (std::vector<Id> to_visit{root}; !to_visit.empty();) {
    const Id id = to_visit.back();
    to_visit.pop_back();
    if (id != root) order.push_back(id);
    if (before)
      std::stable_sort(children[id].begin(), children[id].end(), [&](Id a, Id b) { return before(a, b); });
    to_visit.insert(to_visit.end(), children[id].rbegin(), children[id].rend());
  }
  return order;
}

std::vector<CallTree::Id> CallTree::hottest(std::size_t count, std::int64_t Measures::*time) const {
  std::vector<Id> ids = depth_first();
  std::stable_sort(ids.begin(), ids.end(),
                   [&](Id a, Id b) { return nodes_[a].measures.*time > nodes_[b].measures.*time; });
  ids.resize(std::min(count, ids.size()));
  return ids;
}

std::string CallTree::path(Id id) const {
  std::string path;
  for (; id != root; id = nodes_[id].parent) {
    const std::string& name = nodes_[id].name;
    std::replace_copy(name.rbegin(), name.rend(), std::back_inserter(path), ';', ':');
    if (nodes_[id].parent != root) path += ';';
  }
  std::reverse(path.begin(), path.end());
  return path;
}

std::int64_t CallTree::sum(std::int64_t Measures::*number) const {
  std::int64_t sum = 0;
  for (const Node& node : nodes_) add_to(sum, node.measures.*number);
  return sum;
}

}  // namespace zonetrace::profiles
