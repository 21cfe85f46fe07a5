#include "trace/analysis/choose_subjects.hpp"

#include <fmt/format.h>

#include <map>

#include "trace/analysis/android/frames.hpp"
#include "trace/analysis/android/startups.hpp"
#include "trace/analysis/selections.hpp"
#include "trace/analysis/why/reason.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace::trace {
namespace {

constexpr std::size_t slowest_of_a_kind = 3;
constexpr std::size_t slowest_slices = 5;

std::vector<Subject> as_subjects(const Model& m, const std::vector<RowId>& slices) {
  std::map<RowId, Utid> app_threads;
  for (const Startup& startup : find_startups(m)) {
    for (const RowId marker : startup.markers) app_threads[marker] = startup.main_thread;
  }
  std::vector<Subject> subjects;
  subjects.reserve(slices.size());
  for (const RowId slice : slices) {
    Utid utid = m.lane_of(slice).utid;
    if (utid == none) utid = app_threads.contains(slice) ? app_threads[slice] : m.async_threads.find(slice);
    subjects.push_back({slice, utid, reach_of_slice(m, slice)});
  }
  return subjects;
}

/// A slice that never ended may be short for all that is known, so those come last.
std::vector<RowId> slowest_first(const Model& m, const std::vector<RowId>& slices,
                                 std::size_t most = SIZE_MAX) {
  std::vector<std::pair<std::int64_t, RowId>> order;
  order.reserve(slices.size());
  for (const RowId slice : slices)
    order.emplace_back(m.slices.dur[slice].is_known() ? -m.slices.dur[slice].extent() : 1, slice);
  std::sort(order.begin(), order.end());
  std::vector<RowId> sorted;
  for (std::size_t i = 0; i < std::min(most, order.size()); ++i) sorted.push_back(order[i].second);
  return sorted;
}

/// A frame is ranked as a whole, and brings the slices of both its threads.
std::vector<RowId> slowest_frames_and_starts(Selector& selector) {
  const Model& m = selector.model();
  using Candidates = std::vector<std::pair<std::int64_t, std::vector<RowId>>>;
  Candidates starts;
  for (const Startup& startup : find_startups(m)) {
    if (startup_passes(selector, startup))
      starts.push_back({startup.ended ? -startup.span.length() : 1, {startup.markers.front()}});
  }
  Candidates frames;
  for (const Frame& frame : find_android_frames(m)) {
    if (!frame.slices.empty() && frame_passes(selector, frame))
      frames.emplace_back(frame.ended ? -frame.span.length() : 1, slowest_first(m, frame.slices));
  }
  Candidates both;
  for (Candidates* kind : {&starts, &frames}) {
    std::sort(kind->begin(), kind->end());
    std::copy_n(kind->begin(), std::min(kind->size(), slowest_of_a_kind), std::back_inserter(both));
  }
  std::sort(both.begin(), both.end());
  std::vector<RowId> slices;
  for (const auto& candidate : both)
    slices.insert(slices.end(), candidate.second.begin(), candidate.second.end());
  return slices;
}

std::vector<RowId> default_slices(Selector& selector) {
  const Model& m = selector.model();
  std::vector<RowId> slices = slowest_frames_and_starts(selector);
  if (!slices.empty()) return slices;
  slices = select_slices(selector);
  const auto is_outermost = [&](RowId slice) {
    return m.lane_of(slice).kind == SliceKind::thread && m.slices.depth[slice] == 0;
  };
  // A zone around the whole run would hide everything else.
  const auto is_worth_it = [&](RowId slice) {
    return m.lane_of(slice).kind == SliceKind::thread && m.slices.dur[slice].is_known();
  };
  if (std::count_if(slices.begin(), slices.end(), is_outermost) >=
      static_cast<std::ptrdiff_t>(slowest_slices)) {
    std::erase_if(slices, std::not_fn(is_outermost));
  } else if (std::any_of(slices.begin(), slices.end(), is_worth_it)) {
    std::erase_if(slices, std::not_fn(is_worth_it));
  }
  return slowest_first(m, slices, slowest_slices);
}

std::vector<Subject> thread_stretch(Selector& selector) {
  const Model& m = selector.model();
  std::vector<Utid> threads = select_threads(selector);
  if (threads.empty()) {
    // A thread that sleeps through the range has no event in it.
    for (Utid utid = 0; utid < m.threads.size(); ++utid) {
      if (selector.thread_passes(utid)) threads.push_back(utid);
    }
  }
  if (threads.size() > 1) {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < std::min<std::size_t>(threads.size(), 8); ++i)
      names.push_back(describe_thread(m, threads[i]));
    throw Failure(fmt::format("a stretch of time is explained for one thread, and {} match: {}; give its id",
                              threads.size(), fmt::join(names, ", ")),
                  ErrorKind::bad_argument);
  }
  const Interval asked{selector.from(), selector.to()};
  const Interval span = asked.within({m.first_ts(), m.last_ts()});
  if (threads.empty() || span.to < span.from) return {};
  if ((selector.filter().from && asked.from < span.from) || (selector.filter().to && asked.to > span.to)) {
    selector.note("the range was cut to the trace");
  }
  return {{none, threads.front(), span}};
}

Subjects noted(const Selector& selector, std::vector<Subject> list) {
  Subjects subjects{std::move(list)};
  if (subjects.list.empty() && selector.model().slices.ts.empty()) {
    subjects.notes.emplace_back(
        "this trace has no slices; explain a stretch of time with --thread, --from and --to");
  } else {
    subjects.notes = selector.notes(subjects.list.empty());
  }
  return subjects;
}

}  // namespace

Subjects all_subjects(const Model& m, const Filter& filter) {
  Selector selector(m, filter);
  return noted(selector, as_subjects(m, slowest_first(m, select_slices(selector))));
}

Subjects subjects_of(const Model& m, const WhyRequest& request) {
  const Filter& filter = request.filter;
  Selector selector(m, filter);
  if (!request.slices.empty()) {
    std::vector<RowId> slices;
    for (const std::uint64_t id : request.slices) {
      if (id >= m.slices.ts.size()) {
        throw Failure(fmt::format("there is no slice {}; the trace has {}, and 'slices' lists them", id,
                                  m.slices.ts.size()));
      }
      if (std::count(slices.begin(), slices.end(), id) == 0) slices.push_back(static_cast<RowId>(id));
    }
    if (!selector.passes_everything()) {
      const std::vector<RowId> passing = select_slices(selector);
      std::erase_if(slices,
                    [&](RowId slice) { return !std::binary_search(passing.begin(), passing.end(), slice); });
    }
    return noted(selector, as_subjects(m, slices));
  }
  if (!filter.names.empty()) return all_subjects(m, filter);
  if (!filter.threads.empty() && (filter.from || filter.to)) return noted(selector, thread_stretch(selector));
  return noted(selector, as_subjects(m, default_slices(selector)));
}

}  // namespace zonetrace::trace
