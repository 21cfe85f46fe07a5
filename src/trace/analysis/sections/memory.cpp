#include <fmt/format.h>

#include "trace/analysis/device/process_memory.hpp"
#include "trace/analysis/device/system_memory.hpp"
#include "trace/analysis/sections/sections.hpp"

namespace zonetrace::trace {
namespace {

/// Less is the noise of a heap that is in use.
constexpr std::int64_t notable_growth = 1 << 20;

std::string size_in_words(const Inquiry& inquiry, const ProcessMemory& memory) {
  const bool is_resident = memory.resident.peak.has_value();
  const bool is_anon = !is_resident && memory.anon_and_swap.peak;
  const SizeCourse& size = is_resident ? memory.resident : is_anon ? memory.anon_and_swap : memory.java_heap;
  std::string words = fmt::format("{} peaked at {} {}", inquiry.describe_process(memory.upid),
                                  text::format_bytes(size.peak.value_or(0)),
                                  is_resident ? "resident"
                                  : is_anon   ? "of anonymous memory"
                                              : "of Java heap");
  if (const std::int64_t growth = size.growth.value_or(0); std::abs(growth) >= notable_growth)
    words +=
        fmt::format(", and {} by {}", growth > 0 ? "grew" : "shrank", text::format_bytes(std::abs(growth)));
  return words + ".";
}

}  // namespace

Section memory_section(Inquiry& inquiry) {
  const std::vector<ProcessMemory> all = process_memory(inquiry.selector);
  Section section{.command = all.empty()
                                 ? "zonetrace counters FILE --name 'Mem*' --name 'psi.*' --name 'pswp*'"
                                 : "zonetrace query FILE 'select * from process_memory'"};
  const auto focused =
      std::ranges::find_if(all, [&](const ProcessMemory& one) { return inquiry.is_in_focus(one.upid); });
  if (focused != all.end()) section.sentences.push_back(size_in_words(inquiry, *focused));
  // Only a poll sees every process. Events tell of those that happened to change.
  const bool sees_all =
      std::ranges::any_of(all, [](const ProcessMemory& one) { return one.watermark.peak.has_value(); });
  if (!all.empty() && focused != all.begin() && (sees_all || focused == all.end())) {
    section.sentences.push_back(size_in_words(inquiry, all.front()));
    if (sees_all && all.size() > 1) section.sentences.back() += " It is the largest.";
  }
  const auto growth = [](const ProcessMemory& one) { return one.anon_and_swap.growth.value_or(0); };
  if (const auto most = std::ranges::max_element(all, {}, growth);
      all.size() > 1 && growth(*most) >= notable_growth) {
    section.sentences.push_back(fmt::format(
        "Of {} processes, {} gained the most anonymous memory: {}.", text::format_count(std::ssize(all)),
        inquiry.describe_process(most->upid), text::format_bytes(growth(*most))));
  }

  const SystemMemory system(inquiry.model);
  const Interval range{inquiry.selector.from(), inquiry.selector.to()};
  std::vector<std::string> signs{system.describe_available(range), system.describe_stalls(range),
                                 system.describe_swapping(range)};
  std::erase(signs, "");
  if (!signs.empty())
    section.sentences.push_back(fmt::format("On the whole device, {}.", fmt::join(signs, "; ")));
  return section;
}

}  // namespace zonetrace::trace
