#include "trace/import/gaps/gaps.hpp"

#include <fmt/format.h>

#include <set>
#include <tuple>

#include "runtime/text/quantities.hpp"
#include "trace/import/gaps/steps.hpp"

namespace zonetrace::trace {
namespace {

void index_gaps(Model& m) {
  std::ranges::sort(m.gaps, {},
                    [](const Gap& gap) { return std::tuple(gap.from, gap.cpu, gap.to, gap.reason); });
  m.gap_index = GapIndex(m.gaps);
}

/// A converted file states its gaps exactly, and its events, which may be fewer, show the same ones again.
void add_new_gaps(Model& m, const std::vector<Gap>& found) {
  if (found.empty()) return;
  // Any gap explains a missing switch. Other evidence stands beside a gap of another kind.
  const bool any_explains = found.front().reason == GapReason::missing_switch;
  const auto kind_of = [&](const Gap& gap) { return any_explains ? GapReason::missing_switch : gap.reason; };
  std::set<std::tuple<GapReason, std::uint32_t, Timestamp, Timestamp>> known;
  for (const Gap& gap : m.gaps) known.emplace(kind_of(gap), gap.cpu, gap.from, gap.to);
  for (const Gap& gap : found) {
    const auto holds_one_of = [&](std::uint32_t cpu) {
      const auto next = known.lower_bound({kind_of(gap), cpu, gap.from, 0});
      return next != known.end() && *next < std::tuple(kind_of(gap), cpu, INT64_MAX, INT64_MAX) &&
             std::get<3>(*next) <= gap.to;
    };
    if (!holds_one_of(gap.cpu) && !holds_one_of(none)) m.gaps.push_back(gap);
  }
  index_gaps(m);
}

/// For the gaps that no recorder announces.
void report_gaps(Model& m) {
  const auto report = [&](GapReason reason, const std::string& name, std::string_view detail,
                          const std::string& advice) {
    std::set<std::uint32_t> cpus;
    std::int64_t count = 0;
    std::int64_t longest = 0;
    for (const Gap& gap : m.gaps) {
      if (gap.reason != reason) continue;
      cpus.insert(gap.cpu);
      longest = std::max(longest, gap.span().length());
      ++count;
    }
    if (count == 0 || m.has_diagnostic(name)) return;
    const std::string length = (count == 1 ? "" : "up to ") + text::format_duration(longest);
    const std::string where = fmt::format("CPU{} {}", cpus.size() == 1 ? "" : "s", fmt::join(cpus, ", "));
    const std::string words =
        fmt::format(fmt::runtime(detail), fmt::arg("cpus", where), fmt::arg("length", length),
                    fmt::arg("dumps", text::format_count(count + 1, "dump")));
    m.add_diagnostic({name, count, Harm::answers_may_be_wrong, words, advice});
  };
  const std::string larger_buffer = "Record with a larger buffer, or for less time.";
  if (!m.has_diagnostic("truncated") && !m.has_diagnostic("discarded_chunks"))
    report(GapReason::early_stop, "stopped_cpus", "the events of {cpus} stop {length} before the others",
           larger_buffer);
  if (!m.has_diagnostic("lost_events") && !m.has_diagnostic("overwritten_chunks"))
    report(GapReason::late_start, "late_cpus", "the events of {cpus} start {length} after the others",
           larger_buffer);
  report(GapReason::between_dumps, "holes",
         "the file is {dumps} in a row, and nothing was recorded for {length} between them",
         "Perfetto and 'zonetrace record' record without a pause.");
}

void report_unfinished_slices(Model& m) {
  const std::int64_t count =
      std::ranges::count_if(m.slices.dur, [](Duration dur) { return !dur.is_known(); });
  if (m.has_diagnostic("unfinished_slices")) {
    if (std::ranges::find(m.diagnostics, "unfinished_slices", &Diagnostic::name)->count == count) return;
    std::erase_if(m.diagnostics, [](const Diagnostic& old) { return old.name == "unfinished_slices"; });
  }
  const bool are_natural = m.gaps.empty() && m.fact("cut").empty();
  m.add_diagnostic(
      {"unfinished_slices", count, Harm::harmless,
       text::format_count(count, "slice") +
           (are_natural ? " with no end, and so no duration, which is normal where a recording stops"
                        : " with no duration, for crossing a gap or an end of the trace")});
}

}  // namespace

void settle_gaps(Model& m) {
  std::erase_if(m.gaps, [&](const Gap& gap) {
    return gap.from > gap.to || gap.from > m.last_ts() || gap.to < m.first_ts();
  });
  for (Gap& gap : m.gaps)
    std::tie(gap.from, gap.to) = std::pair(std::max(gap.from, m.first_ts()), std::min(gap.to, m.last_ts()));
  index_gaps(m);
  add_new_gaps(m, gaps::marked_gaps(m));
  if (!gaps::follows_some_threads(m)) {
    add_new_gaps(m, gaps::missing_switches(m));
    add_new_gaps(m, gaps::silent_edges(m));
  }
  if (!m.gaps.empty()) gaps::invalidate_rows(m);
  report_gaps(m);
  report_unfinished_slices(m);
}

}  // namespace zonetrace::trace
