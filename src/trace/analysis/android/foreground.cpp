#include "trace/analysis/android/foreground.hpp"

#include <map>

#include "trace/kernel/event_text.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// What speaks for a process being in the foreground.
struct ForegroundSigns {
  bool was_started = false;
  bool has_activity_layer = false;
  bool became_top_app = false;
  bool had_best_oom_score = false;
  bool is_command = false;
  std::int64_t inputs = 0;
  std::int64_t pictures = 0;
  std::int64_t render_dur = 0;
};
using SignsByProcess = std::vector<ForegroundSigns>;

/// They show beside whatever app is in front.
bool is_system_decor(const Model& m, Upid upid) {
  const std::string_view name = m.processes[upid].name == none ? "" : m.strings[m.processes[upid].name];
  return name.ends_with("systemui") || name == "system_server" || name.ends_with("surfaceflinger") ||
         contains(name, "putmethod") || find_any_case(name, "wallpaper") != npos;
}

void find_top_apps(const Model& m, SignsByProcess& signs) {
  const StringId attach = m.event_names.find("cgroup_attach_task");
  if (attach == none) return;
  std::map<std::int32_t, Upid> by_pid;
  for (Upid upid = 0; upid < m.processes.size(); ++upid) by_pid[m.processes[upid].pid] = upid;
  std::string scratch;
  for (std::size_t row = 0; row < m.events.ts.size(); ++row) {
    if (m.events.kind[row] != attach) continue;
    const std::string_view payload = m.payloads->read(m.events.payload[row], scratch).value_or("");
    if (!contains(payload, "top-app")) continue;
    const auto pid = to_integer<std::int32_t>(kernel::find_field(payload, "pid").value_or(""));
    if (const auto found = by_pid.find(pid.value_or(0)); found != by_pid.end())
      signs[found->second].became_top_app = true;
  }
}

/// A service that the foreground app is bound to gets its score too, so this says little by itself.
void find_best_oom_scores(const Model& m, SignsByProcess& signs) {
  const StringId name = m.strings.find("oom_score_adj");
  for (std::size_t row = 0; name != none && row < m.counters.ts.size(); ++row) {
    if (m.counters.value[row] != 0) continue;
    const CounterTrack& track = m.counter_track(row);
    if (track.name == name && track.upid != none) signs[track.upid].had_best_oom_score = true;
  }
}

}  // namespace

std::vector<Upid> find_foreground(const Display& display, const Roles& roles, std::span<const Startup> starts,
                                  std::span<const InputEvent> inputs) {
  const Model& m = display.model();
  SignsByProcess signs(m.processes.size());
  for (const Startup& start : starts) {
    if (start.upid != none) signs[start.upid].was_started = true;
  }
  for (const InputEvent& input : inputs) {
    if (input.upid != none) ++signs[input.upid].inputs;
  }
  for (const Frame& frame : display.frames()) {
    if (frame.upid != none && frame.drew != false) ++signs[frame.upid].pictures;
  }
  // An activity's layer is called PACKAGE/ACTIVITY.
  for (const Surface& surface : display.surfaces()) {
    if (surface.upid != none && contains(surface.layer, "/")) signs[surface.upid].has_activity_layer = true;
  }
  const bool follows_command = m.fact("scope") == "command";
  for (Utid utid = 0; utid < m.threads.size(); ++utid) {
    const Thread& thread = m.threads[utid];
    if (thread.upid == none || !roles.can_be_victim(utid)) continue;
    signs[thread.upid].is_command = follows_command;
    if (roles.is_render_thread(utid)) signs[thread.upid].render_dur += thread.cpu_dur;
  }
  if (roles.is_android()) {
    find_top_apps(m, signs);
    find_best_oom_scores(m, signs);
  }

  struct Candidate {
    int points;
    std::int64_t pictures;
    std::int64_t cpu_dur;
    Upid upid;
  };
  std::vector<Candidate> candidates;
  for (Upid upid = 0; upid < m.processes.size(); ++upid) {
    const ForegroundSigns& s = signs[upid];
    // Without markers, a render thread that ran is all that shows of drawing.
    const bool renders =
        display.frames().empty() && roles.is_android() && s.render_dur > (m.last_ts() - m.first_ts()) / 100;
    const bool draws = s.pictures > 0 || renders;
    if (roles.party_of_process(upid) != Party::program) continue;
    if (!draws && !s.was_started && !s.is_command && s.inputs == 0) continue;
    // A hung app gets input and draws nothing, but so does a window that only watches the touches. And an app
    // that is on its way out still draws a few frames.
    constexpr std::int64_t more_than_a_few = 10;
    const int points = (s.was_started || s.is_command ? 6 : 0) +
                       (s.inputs == 0 ? 0
                        : draws       ? 4
                                      : 2) +
                       (!s.has_activity_layer           ? 0
                        : s.pictures >= more_than_a_few ? 3
                                                        : 2) +
                       (draws && (s.became_top_app || s.had_best_oom_score) ? 1 : 0) -
                       (is_system_decor(m, upid) ? 3 : 0);
    candidates.push_back({points, s.pictures, m.processes[upid].cpu_dur, upid});
  }
  std::ranges::stable_sort(candidates, std::greater(),
                           [](const Candidate& c) { return std::tuple(c.points, c.pictures, c.cpu_dur); });
  constexpr int convincing = 3;
  std::vector<Upid> foreground;
  for (const Candidate& candidate : candidates) {
    if (foreground.empty() || candidate.points >= convincing) foreground.push_back(candidate.upid);
  }
  return foreground;
}

}  // namespace zonetrace::trace
