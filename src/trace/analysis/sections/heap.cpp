#include <fmt/core.h>

#include <map>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/fold_trace.hpp"
#include "trace/analysis/sections/largest.hpp"
#include "trace/analysis/sections/sections.hpp"
#include "trace/analysis/selections.hpp"
#include "trace/tables/allocations.hpp"

namespace zonetrace::trace {
namespace {

/// These only pass on a caller's request.
bool is_allocator_entry(std::string_view function) {
  constexpr std::string_view names[] = {"malloc",   "calloc",        "realloc",        "reallocarray",
                                        "memalign", "aligned_alloc", "posix_memalign", "strdup"};
  return function.starts_with("operator new") || std::ranges::count(names, function) > 0;
}

std::string largest_allocators(const profiles::CallTree& tree, std::int64_t profiles::Measures::*bytes) {
  std::map<std::string_view, std::int64_t> by_function;
  for (profiles::CallTree::Id id = 1; id <= tree.path_count(); ++id) {
    if (tree[id].measures.*bytes == 0) continue;
    profiles::CallTree::Id asker = id;
    while (tree[asker].level > 1 && is_allocator_entry(tree[asker].name)) asker = tree[asker].parent;
    profiles::add_to(by_function[tree[asker].name], tree[id].measures.*bytes);
  }
  NamedAmounts amounts;
  for (const auto& [function, sum] : by_function)
    amounts.emplace_back(sum, without_parameters(std::string(function)));
  return list_largest(std::move(amounts), text::format_bytes);
}

/// `sum` is of one heap of one process.
std::string describe_heap(const Inquiry& inquiry, const Allocation& sum) {
  const Model& m = inquiry.model;
  const std::string who = sum.upid == none ? "A process"
                          : m.processes[sum.upid].name == none
                              ? fmt::format("Process {}", m.processes[sum.upid].pid)
                              : inquiry.describe_process(sum.upid);
  const std::string where = sum.heap == none ? "" : fmt::format(" in {}", m.strings[sum.heap]);
  const std::int64_t live = sum.bytes - sum.freed_bytes;
  if (m.fact("heap_dump") == "at_peak" && live >= 0)
    return fmt::format("{} held {}{} at its peak.", who, text::format_bytes(live), where);
  const std::string allocated = fmt::format("{} allocated {}{}", who, text::format_bytes(sum.bytes), where);
  if (!sum.knows_frees) return allocated + ".";
  return fmt::format("{}, and freed {} {}.", allocated,
                     live < 0    ? "that and"
                     : live == 0 ? "all"
                                 : "all but",
                     live < 0    ? text::format_bytes(-live) + " more"
                     : live == 0 ? "of it"
                                 : text::format_bytes(live));
}

}  // namespace

Section heap_section(Inquiry& inquiry) {
  constexpr std::size_t most_heaps = 3;
  const Allocations rows(inquiry.model);
  if (rows.size() == 0) return {};
  Selector selector = inquiry.selector;
  std::map<std::pair<Upid, StringId>, Allocation> sums;
  for (const RowId row : select_rows("allocation", selector)) {
    const Allocation more = rows[row];
    const auto [sum, is_first] = sums.try_emplace({more.upid, more.heap}, more);
    if (is_first) continue;
    profiles::add_to(sum->second.bytes, more.bytes);
    profiles::add_to(sum->second.freed_bytes, more.freed_bytes);
  }
  std::vector<Allocation> heaps;
  heaps.reserve(sums.size());
  for (const auto& sum : sums) heaps.push_back(sum.second);
  std::ranges::stable_sort(heaps, std::greater(), &Allocation::bytes);

  Section section{.command = "zonetrace hotspots FILE --weight live-bytes --view bottom-up"};
  for (std::size_t i = 0; i < std::min(heaps.size(), most_heaps); ++i)
    section.sentences.push_back(describe_heap(inquiry, heaps[i]));
  const profiles::CallTree tree = fold_allocations(inquiry.model, selector.filter()).data.merged();
  const std::string allocators = largest_allocators(tree, &profiles::Measures::self_bytes);
  const std::string holders = largest_allocators(tree, &profiles::Measures::self_live_bytes);
  if (!allocators.empty() && allocators != holders)
    section.sentences.push_back("The most was allocated by " + allocators + ".");
  if (!holders.empty()) section.sentences.push_back("The most is still held by " + holders + ".");
  if (holders.empty()) section.command = "zonetrace hotspots FILE --weight bytes --view bottom-up";
  return section;
}

}  // namespace zonetrace::trace
