#include "trace/analysis/android/display/thread_activity.hpp"

namespace zonetrace::trace {

Interval working_extent(Explainer& explainer, Utid utid, Interval span) {
  std::optional<Interval> extent;
  if (utid == none) return {};
  explainer.for_each_segment(utid, span, [&](const Segment& segment, Interval part) {
    if (part.length() > 0 && is_at_work(explainer.reason(segment.reason)))
      extent = Interval{extent ? extent->from : part.from, part.to};
  });
  return extent.value_or(Interval());
}

Timestamp asleep_since(Explainer& explainer, Utid utid, Interval span) {
  Timestamp since = span.from;
  explainer.for_each_segment(utid, span, [&](const Segment& segment, Interval part) {
    const Reason& reason = explainer.reason(segment.reason);
    if (reason.cause != Cause::sleeping || reason.link != Link::waker) since = std::max(since, part.to);
  });
  return since;
}

std::map<Utid, ThreadLoad> pipeline_load(Explainer& explainer, Utid producer, Interval span,
                                         std::span<const Utid> others) {
  constexpr int deepest = 2;
  constexpr std::size_t most_threads = 16;
  const Model& m = explainer.model();
  std::map<Utid, ThreadLoad> loads{{producer, {}}};
  std::vector<std::pair<Utid, int>> found{{producer, 0}};
  for (const Utid utid : others) {
    if (found.size() < most_threads && loads.try_emplace(utid).second) found.emplace_back(utid, 1);
  }
  for (std::size_t next = 0; next < found.size(); ++next) {
    const Utid utid = found[next].first;
    const int depth = found[next].second;
    ThreadLoad& load = loads[utid];
    explainer.for_each_segment(utid, span, [&](const Segment& segment, Interval part) {
      const Reason& reason = explainer.reason(segment.reason);
      if (is_at_work(reason)) load.at_work += part.length();
      if (reason.cause == Cause::running || reason.cause == Cause::waiting_for_cpu)
        load.on_cpu += part.length();
      const Utid awaited = reason.awaited();
      if (awaited != none && depth < deepest && found.size() < most_threads &&
          m.process_of(awaited) == m.process_of(producer) && loads.try_emplace(awaited).second)
        found.emplace_back(awaited, depth + 1);
    });
  }
  return loads;
}

std::vector<FrameThreads> find_frame_threads(const Model& m) {
  constexpr std::size_t most_of_a_kind = 8;
  std::vector<FrameThreads> all(m.processes.size());
  for (Utid utid = 0; utid < m.threads.size(); ++utid) {
    const Upid upid = m.process_of(utid);
    if (upid == none) continue;
    FrameThreads& threads = all[upid];
    const std::string_view name = thread_name(m, utid);
    const bool is_ui =
        m.processes[upid].main_thread == utid
            ? name != "system_server"
            : name.starts_with("android.anim") || name == "wmshell.anim" || name == "wmshell.main";
    if (is_ui && threads.ui.size() < most_of_a_kind) threads.ui.push_back(utid);
    // Flutter's `1.ui`, Unity's and Unreal's.
    const bool is_logic =
        (name.ends_with(".ui") && name != "android.ui") || name == "UnityMain" || name == "GameThread";
    if (is_logic && threads.logic.size() < most_of_a_kind) threads.logic.push_back(utid);
    // The threads that it starts inherit its name.
    if (name == "RenderThread" &&
        (threads.render == none || m.threads[utid].cpu_dur > m.threads[threads.render].cpu_dur))
      threads.render = utid;
  }
  return all;
}

}  // namespace zonetrace::trace
