#include <map>

#include "trace/analysis/android/startups.hpp"
#include "trace/model/names.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// Reads the launch markers of every Android version, in time order.
class LaunchReader {
 public:
  explicit LaunchReader(const Model& model) : model_(model) {}

  void read(RowId slice, std::string_view name) {
    const SliceKind kind = model_.lane_of(slice).kind;
    if (name == "MetricsLogger:launchObserverNotifyIntentStarted") {
      intent_ts_ = model_.slices.ts[slice];
    } else if (kind == SliceKind::async && skip_prefix(name, "launching: ")) {
      read_launching(slice, name);
    } else if (skip_prefix(name, "launchingActivity#")) {
      const std::string_view number = take_until(name, ':');
      if (kind == SliceKind::async) latest_numbered_ = numbered_[number] = add(slice);
      if (kind == SliceKind::instant && numbered_.contains(number))
        read_outcome(startups_[numbered_[number]], name);
    }
  }

  std::vector<Startup> finish() {
    std::erase_if(startups_, [](const Startup& startup) { return startup.package.empty(); });
    std::stable_sort(startups_.begin(), startups_.end(),
                     [](const auto& a, const auto& b) { return a.span.from < b.span.from; });
    return std::move(startups_);
  }

 private:
  std::size_t add(RowId slice) {
    startups_.push_back({{slice}, reach_of_slice(model_, slice), model_.slices.dur[slice].is_known()});
    return startups_.size() - 1;
  }

  void read_launching(RowId slice, std::string_view package) {
    const Timestamp ts = model_.slices.ts[slice];
    const Timestamp intent = std::exchange(intent_ts_, no_time);
    if (latest_numbered_ && ts <= startups_[*latest_numbered_].span.to) {
      Startup& same = startups_[*latest_numbered_];
      same.markers.push_back(slice);
      same.package = package;
      return;
    }
    // Android 10 to 12 mark the intent apart, a little earlier. One that led nowhere leaves its marker too.
    constexpr std::int64_t longest_lead = 1'000'000'000;
    Startup& startup = startups_[add(slice)];
    startup.package = package;
    if (intent != no_time && ts - intent < longest_lead) startup.span.from = intent;
  }

  /// `completed-warm:PACKAGE`, `completed:PACKAGE`, `failed`.
  static void read_outcome(Startup& startup, std::string_view text) {
    std::string_view outcome = take_until(text, ':');
    const bool counts = skip_prefix(outcome, "completed") && outcome != "-same-process";
    startup.package = counts ? text : "";
    if (outcome == "-cold" || outcome == "-warm" || outcome == "-hot") startup.type = outcome.substr(1);
  }

  const Model& model_;
  std::vector<Startup> startups_;
  std::map<std::string_view, std::size_t> numbered_;
  std::optional<std::size_t> latest_numbered_;
  Timestamp intent_ts_ = no_time;
};

/// Of the processes with the package's name, the newest that was alive; one from before a cold start is
/// older.
void find_apps(const Model& m, std::vector<Startup>& startups) {
  std::map<std::string_view, std::vector<Upid>> by_name;
  for (Upid upid = 0; upid < m.processes.size() && !startups.empty(); ++upid) {
    if (m.processes[upid].name != none && m.processes[upid].main_thread != none)
      by_name[m.strings[m.processes[upid].name]].push_back(upid);
  }
  for (Startup& startup : startups) {
    auto named = by_name.find(startup.package);
    if (named == by_name.end()) named = by_name.find(startup.package.substr(0, kernel_name_size));
    if (named == by_name.end()) continue;
    for (const Upid upid : named->second) {
      const Process& process = m.processes[upid];
      if (process.first_ts > startup.span.to || process.last_ts < startup.span.from) continue;
      startup.upid = upid;
      startup.main_thread = process.main_thread;
    }
  }
}

/// An activity may run in a process of another name. That is then the one that resumed an activity last.
void find_other_processes(const Model& m, std::vector<Startup>& startups) {
  const StringId resume = m.strings.find("activityResume");
  for (Startup& startup : startups) {
    if (startup.main_thread != none) continue;
    const auto first = std::lower_bound(m.slices.ts.begin(), m.slices.ts.end(), startup.span.from);
    for (auto slice = static_cast<RowId>(first - m.slices.ts.begin());
         slice < m.slices.ts.size() && m.slices.ts[slice] < startup.span.to; ++slice) {
      if (m.slices.name[slice] != resume) continue;
      startup.main_thread = m.lane_of(slice).utid;
      startup.upid = m.process_of(startup.main_thread);
    }
  }
}

}  // namespace

std::vector<Startup> find_startups(const Model& m) {
  std::vector<bool> is_marker(m.strings.size());
  for (StringId name = 0; name < is_marker.size(); ++name) {
    is_marker[name] =
        m.strings[name].starts_with("launching") || m.strings[name].starts_with("MetricsLogger:");
  }
  LaunchReader reader(m);
  for (RowId slice = 0; slice < m.slices.ts.size(); ++slice) {
    if (is_marker[m.slices.name[slice]]) reader.read(slice, m.strings[m.slices.name[slice]]);
  }
  std::vector<Startup> startups = reader.finish();
  find_apps(m, startups);
  find_other_processes(m, startups);
  return startups;
}

bool startup_passes(const Selector& selector, const Startup& startup) {
  const auto names_package = [&](const std::string& typed) {
    return NamePattern(typed).matches(startup.package);
  };
  const Filter& filter = selector.filter();
  const bool by_package =
      filter.threads.empty() && std::any_of(filter.processes.begin(), filter.processes.end(), names_package);
  return (by_package || selector.thread_passes(startup.main_thread)) &&
         (filter.names.empty() || std::any_of(filter.names.begin(), filter.names.end(), names_package)) &&
         selector.span_passes(startup.span.from, Duration::exactly(startup.span.length()));
}

}  // namespace zonetrace::trace
