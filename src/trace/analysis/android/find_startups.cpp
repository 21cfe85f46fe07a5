#include <map>

#include "trace/analysis/android/startups.hpp"
#include "trace/model/names.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

constexpr std::string_view system_report = "ActivityManager:ReportingFullyDrawn ";
constexpr std::string_view same_process = ":completed-same-process:";

/// Reads the launch markers of every Android version, in time order.
class LaunchReader {
 public:
  LaunchReader(const Model& model, bool marks_intents) : model_(model), marks_intents_(marks_intents) {}

  void read(RowId slice, std::string_view name) {
    const SliceKind kind = model_.slice_track(slice).kind;
    if (name == "MetricsLogger:launchObserverNotifyIntentStarted") {
      intent_ = slice;
    } else if (name == "MetricsLogger:launchObserverNotifyActivityLaunchCancelled") {
      read_cancellation(slice);
    } else if (name == "MetricsLogger:launchObserverNotifyActivityLaunchFinished") {
      if (unnumbered_) startups_[*std::exchange(unnumbered_, std::nullopt)].notices.push_back(slice);
    } else if (kind == SliceKind::async && skip_prefix(name, "launching: ")) {
      read_launching(slice, name);
    } else if (skip_prefix(name, "launchingActivity#")) {
      const std::string_view number = take_until(name, ':');
      if (kind == SliceKind::async) latest_numbered_ = numbered_[number] = add(slice);
      if (kind != SliceKind::instant || !numbered_.contains(number)) return;
      startups_[numbered_[number]].notices.push_back(slice);
      read_outcome(startups_[numbered_[number]], name);
    }
  }

  std::vector<Startup> finish() {
    for (Startup& startup : startups_) {
      const bool is_cut_off = !startup.ended && !model_.fact("cut").empty();
      startup.damaged = startup.damaged || is_cut_off ||
                        model_.slices.dur[startup.markers.front()].is_lost() ||
                        model_.gap_index.first_hiding_all(startup.span);
      startup.ended = startup.ended && !startup.damaged;
    }
    std::ranges::stable_sort(startups_, {}, [](const Startup& startup) { return startup.span.from; });
    return std::move(startups_);
  }

 private:
  std::size_t add(RowId slice) {
    startups_.push_back({{slice}, {}, reach_of_slice(model_, slice), model_.slices.dur[slice].is_known()});
    return startups_.size() - 1;
  }

  void read_launching(RowId slice, std::string_view package) {
    const Timestamp ts = model_.slices.ts[slice];
    const RowId intent = std::exchange(intent_, none);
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
    if (intent != none && ts - model_.slices.ts[intent] < longest_lead) {
      startup.span.from = model_.slices.ts[intent];
      startup.notices.push_back(intent);
      startup.damaged = is_clipped(model_, intent);
    } else if (marks_intents_) {
      startup.damaged = model_.gap_index.first_hiding_all({ts - longest_lead, ts}).has_value();
    }
    unnumbered_ = startups_.size() - 1;
  }

  // Android 10 to 12 end `launching:` whatever the outcome, and mark that just afterwards. An intent that
  // launches nothing is cancelled too.
  void read_cancellation(RowId slice) {
    if (std::exchange(intent_, none) != none || !unnumbered_) return;
    Startup& startup = startups_[*std::exchange(unnumbered_, std::nullopt)];
    startup.notices.push_back(slice);
    startup.package = {};
  }

  /// `completed-warm:PACKAGE`, `completed:PACKAGE`, `failed`.
  static void read_outcome(Startup& startup, std::string_view text) {
    std::string_view outcome = take_until(text, ':');
    const bool counts = skip_prefix(outcome, "completed") && outcome != "-same-process";
    startup.package = counts ? text : "";
    if (outcome == "-cold" || outcome == "-warm" || outcome == "-hot") startup.type = outcome.substr(1);
  }

  const Model& model_;
  const bool marks_intents_;
  std::vector<Startup> startups_;
  std::map<std::string_view, std::size_t> numbered_;
  std::optional<std::size_t> latest_numbered_;
  /// The latest launch of the older form, until its outcome is marked.
  std::optional<std::size_t> unnumbered_;
  RowId intent_ = none;
};

/// Of the processes with the package's name, the newest that was alive; one from before a cold start is
/// older.
void find_apps(const Model& m, std::vector<Startup>& startups) {
  std::vector<Upid> by_age;
  for (Upid upid = 0; upid < m.processes.size(); ++upid) {
    if (m.processes[upid].name != none && m.processes[upid].main_thread != none) by_age.push_back(upid);
  }
  std::ranges::stable_sort(by_age, {}, [&](Upid upid) { return m.processes[upid].first_ts; });
  std::vector<Startup*> by_end;
  by_end.reserve(startups.size());
  for (Startup& startup : startups) by_end.push_back(&startup);
  std::ranges::sort(by_end, {}, [](const Startup* startup) { return startup->span.to; });

  // For each name, oldest first, the processes so far that no newer one outlives.
  std::map<std::string_view, std::vector<Upid>> by_name;
  auto next = by_age.begin();
  for (Startup* startup : by_end) {
    for (; next != by_age.end() && m.processes[*next].first_ts <= startup->span.to; ++next) {
      std::vector<Upid>& alike = by_name[m.strings[m.processes[*next].name]];
      while (!alike.empty() && m.processes[alike.back()].last_ts <= m.processes[*next].last_ts)
        alike.pop_back();
      alike.push_back(*next);
    }
    const std::string_view package = startup->package;
    const std::size_t kept = std::min(package.size(), kernel_name_size);
    auto named = by_name.find(package);
    if (named == by_name.end()) named = by_name.find(package.substr(package.size() - kept));
    if (named == by_name.end()) named = by_name.find(package.substr(0, kept));
    if (named == by_name.end()) continue;
    const auto ended = std::ranges::partition_point(
        named->second, [&](Upid upid) { return m.processes[upid].last_ts >= startup->span.from; });
    if (ended == named->second.begin()) continue;
    startup->upid = ended[-1];
    startup->main_thread = m.processes[startup->upid].main_thread;
  }
}

/// An activity may run in a process of another name. That is then the one that resumed an activity last.
void find_other_processes(const Model& m, std::vector<Startup>& startups) {
  const StringId resume = m.strings.find("activityResume");
  std::vector<RowId> resumes;
  for (RowId slice = 0; slice < m.slices.ts.size(); ++slice) {
    if (m.slices.name[slice] == resume) resumes.push_back(slice);
  }
  for (Startup& startup : startups) {
    const std::size_t begun = started_by(resumes, m.slices.ts, startup.span.to - 1);
    if (startup.main_thread != none || startup.damaged || begun == 0 ||
        m.slices.ts[resumes[begun - 1]] < startup.span.from)
      continue;
    startup.main_thread = m.slice_track(resumes[begun - 1]).utid;
    startup.upid = m.process_of(startup.main_thread);
  }
}

}  // namespace

std::vector<Startup> find_launches(const Model& m) {
  std::vector<bool> is_marker(m.strings.size());
  bool marks_intents = false;
  for (StringId name = 0; name < is_marker.size(); ++name) {
    const bool is_notice = m.strings[name].starts_with("MetricsLogger:");
    is_marker[name] = is_notice || m.strings[name].starts_with("launching");
    marks_intents = marks_intents || is_notice;
  }
  LaunchReader reader(m, marks_intents);
  for (RowId slice = 0; slice < m.slices.ts.size(); ++slice) {
    if (is_marker[m.slices.name[slice]]) reader.read(slice, m.strings[m.slices.name[slice]]);
  }
  std::vector<Startup> startups = reader.finish();
  if (startups.empty()) return startups;
  find_apps(m, startups);
  find_other_processes(m, startups);
  return startups;
}

std::vector<Startup> find_startups(const Model& m) {
  std::vector<Startup> startups = find_launches(m);
  std::erase_if(startups, [](const Startup& startup) { return startup.package.empty(); });
  return startups;
}

// As Android logs it under "Fully drawn" (ActivityMetricsLogger.notifyFullyDrawn): up to the report, or up to
// the first picture if the report came before that. A report belongs to the app's latest launch.
void find_full_durs(const Model& m, std::vector<Startup>& startups) {
  if (startups.empty()) return;
  std::vector<bool> is_report(m.strings.size());
  std::vector<bool> is_relaunch(m.strings.size());
  for (StringId name = 0; name < is_report.size(); ++name) {
    const std::string_view text = m.strings[name];
    is_report[name] = text.starts_with("reportFullyDrawn") || text.starts_with(system_report);
    is_relaunch[name] = text.starts_with("launchingActivity#") && contains(text, same_process);
  }
  std::map<Upid, Startup*> latest_of_process;
  std::map<std::string_view, Startup*> latest_of_package;
  auto next = startups.begin();
  for (RowId slice = 0; slice < m.slices.ts.size(); ++slice) {
    const StringId name = m.slices.name[slice];
    if (!is_report[name] && !is_relaunch[name]) continue;
    const Timestamp ts = m.slices.ts[slice];
    for (; next != startups.end() && next->span.from <= ts; ++next)
      latest_of_process[next->upid] = latest_of_package[next->package] = &*next;

    std::string_view text = m.strings[name];
    if (is_relaunch[name]) {
      Startup* const replaced =
          std::exchange(latest_of_package[*take_after_last(text, same_process)], nullptr);
      if (replaced != nullptr) latest_of_process[replaced->upid] = nullptr;
      continue;
    }
    Startup* const startup = skip_prefix(text, system_report)
                                 ? latest_of_package[text]
                                 : latest_of_process[m.process_of(m.slice_track(slice))];
    if (startup == nullptr || !startup->ended || startup->full_dur ||
        m.gap_index.first_hiding_all({startup->span.from, ts}))
      continue;
    startup->full_dur = std::max(ts, startup->span.to) - startup->span.from;
  }
}

bool startup_passes(const Selector& selector, const Startup& startup) {
  const auto names_package = [&](const std::string& typed) {
    return NamePattern(typed).matches(startup.package);
  };
  const auto names_app = [&](const std::string& typed) {
    return names_package(typed) || is_cut_from(typed, startup.package);
  };
  const Filter& filter = selector.filter();
  const bool by_package = filter.threads.empty() && std::ranges::any_of(filter.processes, names_app);
  return (by_package || selector.thread_passes(startup.main_thread)) &&
         (filter.names.empty() || std::ranges::any_of(filter.names, names_package)) &&
         selector.ran_on_cpus(startup.main_thread, startup.span) &&
         selector.span_passes(startup.span.from, Duration::exactly(startup.span.length()));
}

}  // namespace zonetrace::trace
