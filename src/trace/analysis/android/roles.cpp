#include "trace/analysis/android/roles.hpp"

#include <algorithm>
#include <span>

#include "trace/analysis/interval.hpp"
#include "trace/model/base_names.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

// A name in these lists may begin or end with `*`. The kernel keeps 15 bytes of a thread's name: the first,
// or for an Android app the last.
// clang-format off
constexpr std::string_view kernel_thread_names[] = {
    "kworker/*", "ksoftirqd/*", "migration/*", "cpuhp/*", "watchdog/*", "idle_inject/*", "irq/*", "irq_work/*",
    "ktimers/*", "rcu_*", "rcuo*", "rcub/*", "rcuc/*", "kthreadd", "kswapd*", "kcompactd*", "khugepaged",
    "khungtaskd", "kauditd", "ksmd", "kdevtmpfs", "kblockd", "oom_reaper", "psimon", "hwrng", "jbd2/*", "f2fs_*",
    "xfsaild/*", "btrfs-*", "erofs_worker*", "dmcrypt_write*", "mmcqd*", "scsi_eh*", "sugov:*", "cfinteractive",
    "kinteractiveup", "core_ctl*", "crtc_commit*", "crtc_event*", "kgsl_*", "kgsl-*", "mdss_fb*", "decon*_kthread",
    "mali_jd_thread", "msm_watchdog", "smem_native_*", "dhd_*", "wlan_logging_th", "napi/*"};
constexpr std::string_view recorder_names[] = {
    "traced", "traced_*", "perfetto", "trigger_perfett*", "tracebox", "heapprofd", "atrace", "*atrace@*",
    "simpleperf", "perf", "trace-cmd", "zonetrace", "zonetrace-probe", "*android.traceur", "hitrace", "bytrace",
    "adbd", "shell svc *", "shell srvc *", "UsbFfs-*", "->transport", "<-transport", "screenrecord"};
/// On Android only adb runs these. Elsewhere they may be what was measured. `transport` and `Studio:*` are
/// the daemon and the agent of Android Studio's profiler.
constexpr std::string_view adb_tool_names[] = {
    "sh", "su", "ps", "cat", "ls", "cp", "rm", "chmod", "grep", "pgrep", "pidof", "kill", "killall", "top", "getprop",
    "setprop", "toybox", "dumpsys", "dumpstate", "logcat", "cmd", "am", "pm", "transport", "process-tracker",
    "Studio:*", "*screensharing"};
/// `app_process` is what `am instrument`, `input` and the like run as.
constexpr std::string_view harness_names[] = {
    "app_process", "app_process32", "app_process64", "*uiautomator", "*uiautomator.test", "monkey",
    "*commands.monkey", "*commands.input", "*commands.am", "io.appium.*", "dev.mobile.maestro*",
    "androidx.test.*"};
/// Instrumentation calls its thread "Instr: " and the runner's class.
constexpr std::string_view test_runner_names[] = {"Instr: *", "*JUnitRunner", "*TestRunner", "UiAutomation"};
/// Of Android's views, GLSurfaceView, Flutter, Unity, Unreal and Chromium.
constexpr std::string_view render_thread_names[] = {
    "RenderThread*", "GLThread*", "*.raster", "UnityMain", "UnityGfx*", "GameThread", "RHIThread", "CrGpuMain",
    "VizCompositorTh*"};
constexpr std::string_view android_service_names[] = {
    "surfaceflinger", "system_server", "adbd", "logd*",  "ActivityManager", "InputDispatcher"};
// clang-format on

bool fits_name(std::string_view name, std::string_view pattern) {
  const std::size_t star = pattern.find('*', 1);
  const bool any_head = skip_prefix(pattern, "*");
  if (any_head) return skip_suffix(pattern, "*") ? contains(name, pattern) : name.ends_with(pattern);
  if (star == npos) return name == pattern;
  return skip_prefix(name, pattern.substr(0, star)) && name.ends_with(pattern.substr(star + 1));
}

bool is_listed(std::string_view name, std::span<const std::string_view> patterns) {
  return !name.empty() && std::ranges::any_of(patterns, [&](std::string_view pattern) {
    return (pattern[0] == '*' || pattern[0] == name[0]) && fits_name(name, pattern);
  });
}

/// Without the folder that Perfetto gives a native program.
std::string_view task_name(const Model& m, StringId id) {
  const std::string_view name = id == none ? std::string_view() : m.strings[id];
  return name.starts_with('/') ? name.substr(name.rfind('/') + 1) : name;
}

/// Flutter numbers its engines: "1.ui", and "1.gpu" before it was called "1.raster".
bool is_flutter_thread(std::string_view name) {
  return (skip_suffix(name, ".ui") || skip_suffix(name, ".gpu")) &&
         (all_digits(name) || name == "io.flutter");
}

enum class MarkerRole : std::uint8_t { unseen, other, ui, render };

MarkerRole role_of_marker(std::string_view name) {
  if (name.starts_with("Choreographer#doFrame") || name == "performTraversals") return MarkerRole::ui;
  const bool renders = name == "DrawFrame" || name == "DrawFrames" || name == "queueBuffer" ||
                       name.starts_with("eglSwapBuffers") || name.ends_with("QueuePresentKHR");
  return renders ? MarkerRole::render : MarkerRole::other;
}

}  // namespace

Roles::Roles(const Model& m) : threads_(m.threads.size()), processes_(m.processes.size(), Party::program) {
  is_android_ = !m.fact("sdk").empty() || !m.frame_timeline.empty();
  read_markers(m);
  for (Utid utid = 0; utid < m.threads.size(); ++utid) {
    const std::string_view name = task_name(m, m.threads[utid].name);
    OfThread& thread = threads_[utid];
    // Before Android 12, queueBuffer also shows on the compositor's side of the call.
    if (find_any_case(name, "binder") != npos) thread.is_render = false;
    thread.is_render = thread.is_render || is_listed(name, render_thread_names) || is_flutter_thread(name);
    is_android_ = is_android_ || thread.is_ui || is_listed(name, android_service_names);
  }
  find_parties(m);
  for (Utid utid = 0; utid < m.threads.size(); ++utid) {
    OfThread& thread = threads_[utid];
    if (thread.party != Party::program) thread = {.party = thread.party};
    thread.can_be_victim = thread.party == Party::program && is_measured(m.threads[utid]);
  }
  find_main_threads(m);
}

void Roles::read_markers(const Model& m) {
  const BaseNames& names = m.base_names();
  std::vector<MarkerRole> roles(m.strings.size(), MarkerRole::unseen);
  for (RowId slice = 0; slice < m.slices.ts.size(); ++slice) {
    MarkerRole& role = roles[names.id_of(slice)];
    if (role == MarkerRole::unseen) role = role_of_marker(names.of(slice));
    if (role == MarkerRole::other) continue;
    const SliceTrack& track = m.slice_track(slice);
    if (track.kind != SliceKind::thread) continue;
    (role == MarkerRole::ui ? threads_[track.utid].is_ui : threads_[track.utid].is_render) = true;
  }
  for (const SliceTrack& track : m.slice_tracks) {
    if (track.kind == SliceKind::thread) threads_[track.utid].has_zones = true;
  }
}

void Roles::find_parties(const Model& m) {
  const auto party_named = [&](std::string_view name) {
    if (is_listed(name, kernel_thread_names)) return Party::kernel;
    if (is_listed(name, recorder_names) || (is_android_ && is_listed(name, adb_tool_names)))
      return Party::recorder;
    return is_android_ && is_listed(name, harness_names) ? Party::harness : Party::program;
  };
  std::vector<bool> draws(m.processes.size());
  std::vector<bool> runs_tests(m.processes.size());
  // Whatever it is called, a command that was recorded is the program.
  const bool follows_command = m.fact("scope") == "command";
  std::vector<bool> is_command(m.processes.size());
  for (Utid utid = 0; utid < m.threads.size(); ++utid) {
    const Upid upid = m.threads[utid].upid;
    if (upid == none) continue;
    if (threads_[utid].is_ui || threads_[utid].is_render) draws[upid] = true;
    if (is_android_ && is_listed(task_name(m, m.threads[utid].name), test_runner_names))
      runs_tests[upid] = true;
    if (follows_command && is_measured(m.threads[utid])) is_command[upid] = true;
  }
  for (Upid upid = 0; upid < m.processes.size(); ++upid) {
    if (is_command[upid]) continue;
    const std::string_view name = task_name(m, m.processes[upid].name);
    processes_[upid] = party_named(name);
    // Espresso's tests run inside the app, which then draws.
    if (is_android_ && processes_[upid] == Party::program && !draws[upid] &&
        (runs_tests[upid] || name.ends_with(".test")))
      processes_[upid] = Party::harness;
  }
  for (Utid utid = 0; utid < m.threads.size(); ++utid) {
    const Thread& thread = m.threads[utid];
    if (follows_command && is_measured(thread)) continue;
    const std::string_view name = task_name(m, thread.name);
    Party& party = threads_[utid].party;
    if (thread.idle) {
      party = Party::kernel;
    } else if (thread.upid == none || m.processes[thread.upid].name == none) {
      party = party_named(name);
    } else {
      party = processes_[thread.upid];
    }
    if (party != Party::program || !is_android_) continue;
    if (name.starts_with("Studio:")) party = Party::recorder;
    if (is_listed(name, test_runner_names)) party = Party::harness;
  }
}

// Drivers name their kernel threads as they please, and each is alone in its process. So a main thread needs
// a sign of a program: another thread, markers, a path or a package for a name, or having been recorded.
void Roles::find_main_threads(const Model& m) {
  const bool follows_command = m.fact("scope") == "command";
  for (Utid utid = 0; utid < m.threads.size(); ++utid) {
    const Thread& thread = m.threads[utid];
    if (threads_[utid].party != Party::program) continue;
    if (thread.upid == none) {
      threads_[utid].is_main = threads_[utid].is_ui;
      continue;
    }
    const Process& process = m.processes[thread.upid];
    if (process.main_thread == none || threads_[process.main_thread].party != Party::program) continue;
    const std::string_view name = process.name == none ? std::string_view() : m.strings[process.name];
    if (utid != process.main_thread || threads_[utid].has_zones || name.starts_with('/') ||
        contains(name, ".") || (follows_command && is_measured(thread)))
      threads_[process.main_thread].is_main = true;
  }
}

}  // namespace zonetrace::trace
