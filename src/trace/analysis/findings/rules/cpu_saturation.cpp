// Stretches in which nearly all of every CPU was taken.
#include <fmt/format.h>

#include "trace/analysis/findings/device_effects.hpp"
#include "trace/analysis/findings/rules.hpp"

namespace zonetrace::trace {
namespace {

/// Windows count from the clock's zero, so that a cut has the same ones.
constexpr std::int64_t load_window = 100 * one_millisecond;
constexpr std::int64_t shortest_saturation = 3 * load_window;
constexpr std::int64_t busy_window_percent = 75;
constexpr std::int64_t saturated_percent = 85;

/// For each window that had work, how much.
std::map<std::int64_t, std::int64_t> load_by_window(const Model& m, Interval range) {
  // That is over a day. A damaged time could otherwise ask for any amount of memory.
  constexpr std::int64_t most_windows = 1'000'000;
  range.to = range.from + std::min(range.length(), most_windows * load_window);
  const std::int64_t first = range.from / load_window;
  // What a stay adds to all the windows that it fills is kept as the change from one to the next.
  std::vector<std::int64_t> partial(static_cast<std::size_t>(range.length() / load_window) + 3);
  std::vector<std::int64_t> change(partial.size());
  for (RowId row = 0; row < m.sched.ts.size(); ++row) {
    if (m.threads[m.sched.utid[row]].idle) continue;
    const Interval stay = known_part_of_sched(m, row).within(range);
    if (stay.length() == 0) continue;
    const auto from = static_cast<std::size_t>(stay.from / load_window - first);
    const auto to = static_cast<std::size_t>(stay.to / load_window - first);
    change[from] += load_window;
    change[to] -= load_window;
    partial[from] -= stay.from % load_window;
    partial[to] += stay.to % load_window;
  }
  std::map<std::int64_t, std::int64_t> loads;
  std::int64_t filled = 0;
  for (std::size_t i = 0; i < partial.size(); ++i) {
    filled += change[i];
    if (filled + partial[i] > 0)
      loads.emplace_hint(loads.end(), first + static_cast<std::int64_t>(i), filled + partial[i]);
  }
  return loads;
}

struct Load {
  Interval span;
  std::int64_t busy = 0;
};

std::vector<Load> saturated_stretches(const Inquiry& inquiry) {
  const std::int64_t cpus = std::ssize(inquiry.model.cpus);
  std::vector<Load> stretches;
  for (const auto& [window, busy] : load_by_window(inquiry.model, inquiry.range())) {
    if (percent_of(busy, cpus * load_window) < busy_window_percent && !inquiry.is_unabridged()) continue;
    const Interval span = inquiry.range().within({window * load_window, (window + 1) * load_window});
    if (stretches.empty() || stretches.back().span.to != span.from) stretches.push_back({span});
    stretches.back().span.to = span.to;
    stretches.back().busy += busy;
  }
  std::erase_if(stretches, [&](const Load& load) {
    return !inquiry.is_unabridged() && (load.span.length() < shortest_saturation ||
                                        percent_of(load.busy, cpus * load.span.length()) < saturated_percent);
  });
  return stretches;
}

/// A process, or a thread that has none, with its time on the CPUs.
struct CpuUser {
  Utid utid = none;
  std::int64_t dur = 0;
};

std::vector<CpuUser> busiest_in(const Model& m, const StretchSet& stretches) {
  std::vector<CpuUser> users(m.processes.size() + m.threads.size());
  for (RowId row = 0; row < m.sched.ts.size(); ++row) {
    const Utid utid = m.sched.utid[row];
    const Interval stay = known_part_of_sched(m, row);
    if (m.threads[utid].idle || !stretches.overlaps(stay)) continue;
    CpuUser& user = users[m.process_of(utid) != none ? m.process_of(utid) : m.processes.size() + utid];
    user.utid = utid;
    user.dur += stay.length();
    stretches.for_each_outside(stay, [&](Interval part) { user.dur -= part.length(); });
  }
  std::erase_if(users, [](const CpuUser& user) { return user.dur == 0; });
  std::ranges::stable_sort(users, std::greater(), &CpuUser::dur);
  users.resize(std::min<std::size_t>(users.size(), 3));
  return users;
}

std::string advice_on_saturation(const Inquiry& inquiry, const std::vector<CpuUser>& users) {
  const auto measures = [&](const CpuUser& user) {
    const Party party = inquiry.roles.party_of(user.utid);
    return (party == Party::recorder || party == Party::harness) && user.dur > users.front().dur / 4 * 3;
  };
  if (std::ranges::any_of(users, measures)) {
    return "The measurement disturbs what it measures: record again with fewer events or a lower sampling "
           "rate before you trust these times.";
  }
  if (inquiry.roles.is_android() && inquiry.is_in_focus(inquiry.model.process_of(users.front().utid))) {
    return "The app itself takes the most: give its background work fewer threads and a background priority, "
           "or put it off while the screen moves.";
  }
  return "Do less at once: put off or slow down the work of the busiest processes, or give it fewer threads.";
}

}  // namespace

/// The cost is the time for which it lasted.
Findings find_cpu_saturation(Inquiry& inquiry) {
  const Model& m = inquiry.model;
  // Such traces do not show all the CPUs' work, and one CPU is filled by any one thread.
  if (m.fact("scope") == "command" || m.fact("cut").find("--cpu") != std::string_view::npos ||
      !inquiry.selector.filter().cpus.empty() || m.cpus.size() < 2)
    return {};
  Occurrences seen;
  std::int64_t busy = 0;
  StretchSet stretches;
  for (const Load& load : saturated_stretches(inquiry)) {
    seen.add(load.span);
    busy += load.busy;
    stretches.add(load.span);
  }
  if (seen.count == 0) return {};
  if (!inquiry.is_unabridged()) inquiry.saturated = stretches;

  const std::vector<CpuUser> users = busiest_in(m, stretches);
  std::vector<std::string> shares;
  for (const auto& [utid, dur] : users) {
    const Upid upid = m.process_of(utid);
    shares.push_back(fmt::format(
        "{}{} with {}%", inquiry.roles.party_of(utid) == Party::recorder ? "the recorder's " : "",
        upid != none ? inquiry.describe_process(upid) : describe_thread(m, utid), percent_of(dur, busy)));
  }
  const std::string when = seen.count == 1 ? "from " + text::format_timestamp(seen.worst.from)
                                           : "in " + text::format_count(seen.count) + " stretches";
  const Finding finding{
      .cost = seen.cost,
      .detail = fmt::format("the {} CPUs were {}% busy for {} {}. On top: {}", m.cpus.size(),
                            percent_of(busy, std::ssize(m.cpus) * seen.cost),
                            text::format_duration(seen.cost), when, fmt::join(shares, ", ")),
      .command = "zonetrace summary FILE " + range_flags(seen.worst),
      .worst = {seen.worst},
      .diagnosis = Diagnosis::cpu_contention,
      .advice = advice_on_saturation(inquiry, users)};
  // Whoever a frame waits for is then short of a CPU too.
  return with_lost_frames(
      inquiry, finding, stretches,
      {Diagnosis::cpu_contention, Diagnosis::other_thread, Diagnosis::binder, Diagnosis::compositor,
       Diagnosis::buffer_wait, Diagnosis::previous_frame, Diagnosis::unknown});
}

}  // namespace zonetrace::trace
