#include <fmt/format.h>

#include <map>
#include <set>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/fold_trace.hpp"
#include "trace/analysis/selections.hpp"
#include "trace/analysis/stack_paths.hpp"
#include "trace/tables/allocations.hpp"

namespace zonetrace::trace {
namespace {

/// Allocations tell no thread, so each process stands for one.
profiles::Thread profile_process(const Model& model, Upid upid) {
  if (upid == none) return {.name = "unknown process"};
  const Process& process = model.processes[upid];
  return {.name = process.name != none ? std::string(model.strings[process.name])
                                       : "process " + std::to_string(process.pid),
          .id = std::max(process.pid, 0)};
}

/// Until now, `self_live_bytes` has held what was freed. Gives what was freed beyond what was allocated.
std::int64_t take_frees_from_allocated(profiles::CallTree& tree) {
  std::int64_t older = 0;
  for (profiles::CallTree::Id id = 1; id <= tree.path_count(); ++id) {
    profiles::Measures& path = tree.measures(id);
    const std::int64_t live = path.self_bytes - path.self_live_bytes;
    path.self_live_bytes = std::max<std::int64_t>(live, 0);
    profiles::add_to(older, path.self_live_bytes - live);
  }
  tree.settle();
  return older;
}

}  // namespace

LoadedProfile fold_allocations(const Model& model, const Filter& filter) {
  LoadedProfile loaded{ProfileSource::trace};
  const Allocations rows(model);
  std::set<StringId> heaps;
  for (std::size_t row = 0; row < rows.size(); ++row) heaps.insert(rows[row].heap);

  Selector selector(model, filter);
  const std::vector<RowId> chosen = select_rows("allocation", selector);
  StackPaths paths(model);
  std::map<Upid, std::size_t> threads;
  std::map<std::pair<Upid, StringId>, std::uint32_t> places;
  std::set<std::string_view> without_frees;
  for (const RowId row : chosen) {
    const Allocation group = rows[row];
    const auto [thread, is_new] = threads.try_emplace(group.upid, threads.size());
    if (is_new) loaded.data.threads.push_back(profile_process(model, group.upid));
    profiles::CallTree& tree = loaded.data.threads[thread->second].tree;
    const std::string_view heap = group.heap == none ? "heap" : model.strings[group.heap];
    // One allocator may take its memory from another, so their bytes stay apart.
    const auto below = heaps.size() > 1 || !filter.names.empty() ? tree.child(profiles::CallTree::root, heap)
                                                                 : profiles::CallTree::root;
    const std::uint32_t place = places.try_emplace({group.upid, group.heap}, places.size()).first->second;
    profiles::Measures& measures = tree.measures(paths.path_of(group.stack, place, tree, below));
    profiles::add_to(measures.self_bytes, group.bytes);
    profiles::add_to(measures.self_live_bytes, group.knows_frees ? group.freed_bytes : group.bytes);
    profiles::add_to(measures.self_allocations, group.count);
    if (!group.knows_frees) without_frees.insert(heap);
  }
  std::int64_t older = 0;
  for (profiles::Thread& thread : loaded.data.threads)
    profiles::add_to(older, take_frees_from_allocated(thread.tree));
  keep_zones(loaded.data, filter.names);

  if (rows.size() == 0) {
    loaded.notes.emplace_back(find_model_table("allocation")->when_empty);
  } else {
    loaded.notes = selector.notes(chosen.empty());
  }
  if (model.fact("heap_dump") == "at_peak")
    loaded.notes.emplace_back(
        "this was recorded with dump_at_max, so it holds only what was live at the heap's peak");
  if (!without_frees.empty()) {
    loaded.notes.push_back(fmt::format("the heap {} tells of no frees, so it is left out of the live bytes",
                                       fmt::join(without_frees, " and ")));
  }
  if (older > 0) {
    loaded.notes.push_back(
        fmt::format("live bytes are each stack's growth; other stacks shrank by {} meanwhile",
                    text::format_bytes(older)));
  }
  return loaded;
}

}  // namespace zonetrace::trace
