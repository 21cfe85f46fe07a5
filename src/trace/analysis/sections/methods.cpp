#include <fmt/core.h>

#include "runtime/profile/measures.hpp"
#include "runtime/text/quantities.hpp"
#include "trace/analysis/sections/largest.hpp"
#include "trace/analysis/sections/sections.hpp"
#include "trace/analysis/selections.hpp"

namespace zonetrace::trace {

Section methods_section(Inquiry& inquiry) {
  const Model& m = inquiry.model;
  // Only a method trace states this, and it survives a conversion.
  if (m.fact("thread_ids").empty()) return {};
  const bool by_cpu = !m.app_slices.cpu_dur.empty();
  const Interval range = inquiry.range();
  // Negative for a slice that is no call, or whose share of the range is unknown.
  const auto time_of = [&](RowId slice) -> std::int64_t {
    const RowId row = m.app_slices.find(slice);
    const Interval span = m.reach_of(m.slices.ts[slice], m.slices.dur[slice]);
    if (row == none || m.slice_track(slice).kind != SliceKind::thread || m.slices.dur[slice].is_lost())
      return -1;
    if (!by_cpu) return span.within(range).length();
    return span.from >= range.from && span.to <= range.to ? m.app_slices.cpu_dur_of(row) : -1;
  };

  Selector selector = inquiry.selector;
  const std::vector<RowId> slices = select_slices(selector);
  std::vector<std::int64_t> in_children(m.slices.ts.size());
  std::vector<std::int64_t> by_name(m.strings.size());
  std::vector<std::int64_t> by_thread(m.threads.size());
  std::int64_t calls = 0;
  std::int64_t whole = 0;
  for (std::size_t left = slices.size(); left > 0; --left) {
    const RowId slice = slices[left - 1];
    const std::int64_t time = std::max(time_of(slice), in_children[slice]);
    const Utid utid = m.slice_track(slice).utid;
    if (m.app_slices.find(slice) == none || utid == none) continue;
    ++calls;
    if (const RowId parent = m.slices.parent[slice]; parent != none)
      profiles::add_to(in_children[parent], time);
    for (std::int64_t* sum : {&by_name[m.slices.name[slice]], &by_thread[utid], &whole})
      profiles::add_to(*sum, time - in_children[slice]);
  }
  if (whole == 0) return {};

  NamedAmounts methods;
  for (StringId name = 0; name < by_name.size(); ++name) {
    if (by_name[name] > 0)
      methods.emplace_back(by_name[name], without_parameters(std::string(m.strings[name])));
  }
  NamedAmounts threads;
  for (Utid utid = 0; utid < by_thread.size(); ++utid) {
    const Thread& thread = m.threads[utid];
    threads.emplace_back(by_thread[utid], thread.name != none ? std::string(m.strings[thread.name])
                                                              : fmt::format("thread {}", thread.tid));
  }
  const std::string counted =
      text::format_count(calls, m.fact("method_tracing") == "sampled" ? "sampled call" : "call");
  Section section{.command =
                      fmt::format("zonetrace hotspots FILE{} --view flat", by_cpu ? " --weight cpu" : "")};
  section.sentences.push_back(
      fmt::format("{} took {} {}.", counted, text::format_duration(whole),
                  by_cpu ? "of CPU time" : "on all threads together, waits included"));
  if (by_cpu) {
    const bool are_several = std::ranges::count_if(by_thread, [](std::int64_t time) { return time > 0; }) > 1;
    section.sentences.push_back(
        (are_several ? "The most was on the threads " : "All of it was on the thread ") +
        list_largest(threads, text::format_duration) + ".");
  }
  section.sentences.push_back("Apart from what they called, the most went to " +
                              list_largest(methods, text::format_duration) + ".");
  return section;
}

}  // namespace zonetrace::trace
