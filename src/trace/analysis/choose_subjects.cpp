#include "trace/analysis/choose_subjects.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "trace/analysis/android/startups.hpp"
#include "trace/analysis/default_subjects.hpp"
#include "trace/analysis/selections.hpp"
#include "trace/analysis/why/reason.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace::trace {
namespace {

constexpr std::size_t usual_page = 2 * slowest_of_a_kind;

/// An app's start is marked by the system's process, but it is the app's main thread that does the work.
auto subject_maker(const Model& m) {
  std::map<RowId, Utid> app_threads;
  for (const Startup& startup : find_startups(m)) {
    for (const RowId marker : startup.markers) app_threads[marker] = startup.main_thread;
  }
  return [&m, app_threads](RowId slice) -> Subject {
    if (const Utid own = m.slice_track(slice).utid; own != none)
      return {slice, own, reach_of_slice(m, slice)};
    if (app_threads.contains(slice)) return {slice, app_threads.at(slice), known_part_of_slice(m, slice)};
    return {slice, is_whole_so_far(m, slice) ? worker_of(m, slice) : none, reach_of_slice(m, slice)};
  };
}

/// In time order. The marker of an app's start passes as the app's too.
std::vector<RowId> explainable_slices(Selector& selector) {
  const Model& m = selector.model();
  const Filter& filter = selector.filter();
  std::vector<RowId> slices = select_slices(selector);
  if (filter.threads.empty() && filter.processes.empty()) return slices;

  const Selector by_task(m, {.processes = filter.processes, .threads = filter.threads});
  std::set<RowId> markers;
  for (const Startup& startup : find_startups(m)) {
    if (startup_passes(by_task, startup)) markers.insert(startup.markers.begin(), startup.markers.end());
  }
  if (markers.empty()) return slices;
  Selector by_the_rest(m, {.names = filter.names, .cpus = filter.cpus, .from = filter.from, .to = filter.to});
  std::vector<RowId> passing_markers = select_slices(by_the_rest);
  std::erase_if(passing_markers, [&](RowId slice) { return !markers.contains(slice); });
  std::vector<RowId> both;
  std::ranges::set_union(slices, passing_markers, std::back_inserter(both));
  return both;
}

std::vector<std::string> notes_on_subjects(const Selector& selector, bool there_are_none) {
  if (there_are_none && selector.model().slices.ts.empty())
    return {"this trace has no slices; explain a stretch of time with --thread, --from and --to"};
  return selector.notes(there_are_none);
}

Subjects as_subjects(const Selector& selector, const std::vector<RowId>& slices) {
  Subjects subjects{std::vector<Subject>(slices.size()), notes_on_subjects(selector, slices.empty())};
  std::ranges::transform(slices, subjects.list.begin(), subject_maker(selector.model()));
  return subjects;
}

Subjects thread_stretch(Selector& selector) {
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
  const Interval span = selector.range_in_trace();
  if (threads.empty() || span.to < span.from) return as_subjects(selector, {});
  if ((selector.filter().from && selector.from() < span.from) ||
      (selector.filter().to && selector.to() > span.to))
    selector.note("the range was cut to the trace");
  return {{{none, threads.front(), span}}, selector.notes(false)};
}

/// In the order given, and each once.
std::vector<RowId> listed_slices(Selector& selector, const std::vector<std::uint64_t>& ids) {
  const std::size_t count = selector.model().slices.ts.size();
  std::vector<bool> wanted = as_flags(explainable_slices(selector), count);
  std::vector<RowId> slices;
  for (const std::uint64_t id : ids) {
    if (id >= count)
      throw Failure(
          fmt::format("there is no slice {}; the trace has {}, and 'slices' lists them", id, count));
    if (wanted[id]) slices.push_back(static_cast<RowId>(id));
    wanted[id] = false;
  }
  return slices;
}

/// An app's process may still have the zygote's name, or one of its own choosing. Its start says which it is.
Filter with_pids_of_apps(const Model& m, Filter filter) {
  if (filter.processes.empty()) return filter;
  const std::vector<Startup> startups = find_startups(m);
  std::set<std::string> pids;
  std::erase_if(filter.processes, [&](const std::string& typed) {
    const Selector named(m, {.processes = {typed}});
    bool is_package = false;
    for (const Startup& startup : startups) {
      if (startup.upid == none || named.process_passes(startup.upid) || !startup_passes(named, startup))
        continue;
      pids.insert(std::to_string(m.processes[startup.upid].pid));
      is_package = true;
    }
    return is_package && !named.notes(false).empty();
  });
  filter.processes.insert(filter.processes.end(), pids.begin(), pids.end());
  return filter;
}

Subjects requested_subjects(const Model& m, const WhyRequest& request, std::size_t at_least) {
  const Filter& filter = request.filter;
  Selector selector(m, filter);
  if (!request.slices.empty()) return as_subjects(selector, listed_slices(selector, request.slices));
  if (!filter.names.empty()) return all_subjects(m, filter);
  if (!filter.threads.empty() && (filter.from || filter.to)) return thread_stretch(selector);
  Selector of_apps(m, with_pids_of_apps(m, filter));
  const DefaultSubjects chosen = default_subjects(of_apps, at_least);
  const auto subject_of = subject_maker(m);
  Subjects subjects{{}, notes_on_subjects(of_apps, chosen.slices.empty())};
  if (!chosen.note.empty()) subjects.notes.push_back(chosen.note);
  for (const RowId slice : chosen.slices)
    subjects.list.push_back(slice == none && chosen.stretch ? *chosen.stretch : subject_of(slice));
  return subjects;
}

}  // namespace

Subjects all_subjects(const Model& m, const Filter& filter) {
  Selector selector(m, filter);
  return as_subjects(selector, slowest_first(m, explainable_slices(selector)));
}

std::function<Subjects(RowId)> subject_by_subject(const Model& m, const Filter& filter) {
  Selector selector(m, filter);
  std::vector<RowId> passing = explainable_slices(selector);
  std::vector<std::string> notes = notes_on_subjects(selector, passing.empty());
  return
      [subject_of = subject_maker(m), passing = std::move(passing), notes = std::move(notes)](RowId slice) {
        if (!std::binary_search(passing.begin(), passing.end(), slice)) return Subjects{{}, notes};
        return Subjects{{subject_of(slice)}, notes};
      };
}

Subjects subjects_of(const Model& m, const WhyRequest& request, std::optional<std::size_t> most) {
  Subjects subjects = requested_subjects(m, request, most > usual_page ? *most : 0);
  if (most && subjects.list.size() > *most) {
    subjects.notes.push_back(fmt::format("these are the slowest {} of {} slices; --limit shows more", *most,
                                         subjects.list.size()));
    subjects.list.resize(*most);
  }
  return subjects;
}

}  // namespace zonetrace::trace
