#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/fold_trace.hpp"
#include "trace/analysis/selections.hpp"
#include "trace/analysis/stack_paths.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

using profiles::CallTree;

struct SampledEvent {
  StringId id = none;
  std::string_view name;
  std::int64_t samples = 0;
  bool has_periods = true;

  /// A CPU with two kinds of core has `cpu_core/cycles/` and `cpu_atom/cycles/`, which are one `cycles`.
  std::string_view family() const {
    std::string_view rest = name;
    take_until(rest, '/');
    return rest.empty() ? name : take_until(rest, '/');
  }
  /// Without modifiers, such as `:u`.
  std::string_view plain() const { return family().substr(0, family().find_first_of(":,")); }
  /// The period of these is in nanoseconds.
  bool is_clock() const { return plain() == "cpu-clock" || plain() == "task-clock"; }
  bool follows_cpu_time() const { return is_clock() || plain() == "cycles" || plain() == "cpu-cycles"; }
};

/// Those that follow CPU time first, then those with the most samples.
std::vector<SampledEvent> sampled_events(const Model& model) {
  std::vector<SampledEvent> events;
  FlatMap<StringId> places;
  for (std::size_t row = 0; row < model.samples.ts.size(); ++row) {
    const StringId id = model.samples.event[row];
    if (places.find(id) == none) {
      places.put(id, static_cast<std::uint32_t>(events.size()));
      events.push_back({id, id == none ? "unnamed" : model.strings[id]});
    }
    SampledEvent& event = events[places.find(id)];
    ++event.samples;
    event.has_periods = event.has_periods && model.samples.period[row] > 0;
  }
  std::ranges::stable_sort(events, std::greater(), [](const SampledEvent& event) {
    return std::pair(event.follows_cpu_time(), event.samples);
  });
  return events;
}

std::string list_events(const std::vector<SampledEvent>& events) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < std::min<std::size_t>(events.size(), 10); ++i)
    parts.push_back(fmt::format("{} ({})", events[i].name, text::format_count(events[i].samples)));
  return fmt::format("{}{}", fmt::join(parts, ", "), parts.size() < events.size() ? ", ..." : "");
}

/// Different events count different things, so they are added up only when a wildcard asks for it.
std::vector<SampledEvent> choose_events(const Model& model, const std::optional<std::string>& typed,
                                        std::vector<std::string>& notes) {
  const std::vector<SampledEvent> all = sampled_events(model);
  if (all.empty())
    throw Failure("--event picks stack samples, and this trace has none", ErrorKind::bad_argument);
  const auto where = [&](auto test) {
    std::vector<SampledEvent> found;
    std::copy_if(all.begin(), all.end(), std::back_inserter(found), test);
    return found;
  };
  if (!typed) {
    const auto others = where([&](const SampledEvent& event) { return event.family() != all[0].family(); });
    if (!others.empty()) {
      notes.push_back(fmt::format("these are the samples of {}; --event picks another: {}", all[0].family(),
                                  list_events(others)));
    }
    return where([&](const SampledEvent& event) { return event.family() == all[0].family(); });
  }
  const NamePattern pattern(*typed);
  auto chosen = where([&](const SampledEvent& event) { return pattern.matches(event.name); });
  // perf's own spelling of a tracepoint starts with its group.
  if (chosen.empty()) {
    chosen = where([&](const SampledEvent& event) {
      return pattern.matches(event.plain()) || typed->ends_with(fmt::format(":{}", event.name));
    });
  }
  if (!chosen.empty()) return chosen;
  throw Failure(fmt::format("no sampled event matches '{}'; there are {}", *typed, list_events(all)),
                ErrorKind::bad_argument);
}

class SampleFolder {
 public:
  SampleFolder(const Model& model, profiles::Data& data)
      : model_(model), data_(data), places_(model.threads.size(), none), paths_(model) {}

  profiles::Measures& measures_of(RowId sample) {
    const Utid utid = model_.samples.utid[sample];
    if (places_[utid] == none) {
      places_[utid] = static_cast<std::uint32_t>(data_.threads.size());
      data_.threads.push_back(profile_thread(model_, utid));
    }
    CallTree& tree = data_.threads[places_[utid]].tree;
    return tree.measures(paths_.path_of(model_.samples.stack[sample], utid, tree));
  }

 private:
  const Model& model_;
  profiles::Data& data_;
  std::vector<std::uint32_t> places_;
  StackPaths paths_;
};

/// Samples gave each path only the time of its own.
void add_children_to_totals(CallTree& tree) {
  for (auto id = static_cast<CallTree::Id>(tree.path_count()); id > 0; --id) {
    tree.measures(id).estimated = true;
    if (tree[id].parent != CallTree::root)
      profiles::add_to(tree.measures(tree[id].parent).total, tree[id].measures.total);
  }
  tree.settle();
}

}  // namespace

LoadedProfile fold_samples(const Model& model, const Filter& filter,
                           const std::optional<std::string>& event) {
  LoadedProfile loaded{ProfileSource::trace};
  const std::vector<SampledEvent> events = choose_events(model, event, loaded.notes);
  const bool has_periods = std::ranges::all_of(events, &SampledEvent::has_periods);
  const bool timed = has_periods && std::ranges::all_of(events, &SampledEvent::is_clock);
  // perf varies the period to keep a rate, so one sample may stand for far more than another.
  const bool by_period =
      has_periods && !timed &&
      std::ranges::count(events, events[0].plain(), &SampledEvent::plain) == std::ssize(events);
  FlatMap<StringId> chosen;
  for (const SampledEvent& one : events) chosen.put(one.id, 0);

  Selector selector(model, filter);
  SampleFolder folder(model, loaded.data);
  std::int64_t taken = 0;
  bool weighed = false;
  for (const RowId sample : select_samples(selector)) {
    if (chosen.find(model.samples.event[sample]) == none) continue;
    const std::int64_t period = model.samples.period[sample];
    profiles::Measures& measures = folder.measures_of(sample);
    profiles::add_to(measures.samples, by_period ? period : 1);
    if (timed) profiles::add_to(measures.total, period);
    weighed = weighed || (by_period && period != 1);
    ++taken;
  }
  if (timed) {
    for (profiles::Thread& thread : loaded.data.threads) add_children_to_totals(thread.tree);
  }
  if (weighed) {
    loaded.notes.push_back(fmt::format("each of the {} counts as its period, so the numbers are {}",
                                       text::format_count(taken, "sample"), events[0].plain()));
  }
  for (std::string& note : selector.notes(taken == 0)) loaded.notes.push_back(std::move(note));
  keep_zones(loaded.data, filter.names);
  return loaded;
}

}  // namespace zonetrace::trace
