#include "trace/export/cut/disguise.hpp"

#include <fmt/core.h>

#include "trace/export/annotations.hpp"
#include "trace/kernel/event_text.hpp"
#include "trace/model/names.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::exporting {
namespace {

using text::starts_with_any;

bool is_kernel_thread(std::string_view name) {
  skip_prefix(name, "[");
  return starts_with_any(
      name, {"swapper",   "kworker/",   "ksoftirqd/",   "migration/", "irq/",  "rcu_",   "rcuo",
             "rcuc/",     "rcub/",      "cpuhp/",       "watchdog/",  "jbd2/", "kswapd", "kthreadd",
             "kcompactd", "khugepaged", "sugov:",       "mmcqd/",     "f2fs_", "kgsl",   "crtc_",
             "mdss_",     "mali_",      "idle_inject/", "kblockd",    "psimon"});
}

/// Wherever these are, the device runs Android.
bool is_core_service(std::string_view name) {
  skip_prefix(name, "/system/bin/");
  constexpr std::string_view names[] = {"system_server", "surfaceflinger", "servicemanager", "logd",
                                        "zygote",        "zygote64",       "audioserver",    "adbd"};
  return std::ranges::count(names, name) > 0;
}

/// An app is named after its package, which has a dot, unless the kernel has cut that off.
bool is_named_like_a_service(std::string_view name) {
  if (contains(name, " ")) return false;
  return starts_with_any(name,
                         {"/system/", "/system_ext/", "/vendor/", "/odm/", "/apex/", "/init", "[",
                          "android.hardwar", "android.hidl.", "android.system.", "vendor.", "media."}) ||
         (name.size() != kernel_name_size && name.find_first_of("./") == npos) ||
         (!contains(name, ".") && !name.starts_with('/') && name.find_first_of("-/") != npos) ||
         (contains(name, "@") && !contains(name, "/"));
}

bool is_thread_of_art(std::string_view name) {
  return starts_with_any(name, {"HeapTaskDaemon", "Jit thread pool", "FinalizerDaemon", "RenderThread"});
}

bool is_in_package_name(char c) {
  return is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'z') || c == '_' || c == '.';
}

/// As com.example.game is, and no class of Android.
bool is_like_an_apps_package(std::string_view name) {
  if (starts_with_any(name, {"com.", "org.", "net."})) return !name.starts_with("com.android.");
  const bool has_a_country = name.find('.') == 2 && std::ranges::min(name.substr(0, 2)) >= 'a';
  return has_a_country && std::ranges::count(name, '.') >= 2;
}

}  // namespace

Disguise::Disguise(const Selector& selector, bool keep_names)
    : model_(selector.model()),
      process_names_(model_.processes.size()),
      thread_names_(model_.threads.size()) {
  if (keep_names || (selector.filter().processes.empty() && selector.filter().threads.empty())) return;
  is_hiding_ = true;
  const Model& m = model_;
  const auto name_of = [&](const auto& task) { return text_or_empty(m, task.name); };
  const auto names_core_service = [&](const auto& task) { return is_core_service(name_of(task)); };
  const bool is_android = !m.fact("build").empty() || std::ranges::any_of(m.threads, names_core_service) ||
                          std::ranges::any_of(m.processes, names_core_service);
  // No program can sleep in the state I.
  std::vector<bool> is_the_kernels(m.threads.size());
  for (RowId row = 0; row < m.states.ts.size(); ++row) {
    if (m.states.state[row] == State::idle) is_the_kernels[m.states.utid[row]] = true;
  }
  std::vector<bool> runs_art(m.processes.size());
  for (const Thread& thread : m.threads) {
    if (thread.upid != none && is_thread_of_art(name_of(thread))) runs_art[thread.upid] = true;
  }

  hides_unknown_packages_ = is_android;
  for (Upid upid = 0; upid < m.processes.size(); ++upid) {
    const Process& process = m.processes[upid];
    const std::string_view name = name_of(process);
    const bool is_the_systems =
        is_kernel_thread(name) || is_core_service(name) ||
        (process.main_thread != none && is_the_kernels[process.main_thread]) ||
        (is_android && !name.empty() && !runs_art[upid] && is_named_like_a_service(name));
    const bool is_kept = is_the_systems || selector.process_passes(upid);
    if (is_kept && !is_the_systems && !name.ends_with("ndroid.systemui")) hides_unknown_packages_ = false;
    if (!is_kept) process_names_[upid] = fmt::format("app_{}", process.pid);
    // The app's other processes are called PACKAGE:SUFFIX.
    const std::string_view package = name.substr(0, name.find(':'));
    if (contains(package, ".") && (is_kept || !packages_.contains(package))) packages_[package] = upid;
    if (name.size() == kernel_name_size && !is_the_systems && (is_kept || !package_ends_.contains(package)))
      package_ends_[package] = upid;
  }
  for (Utid utid = 0; utid < m.threads.size(); ++utid) {
    const Thread& thread = m.threads[utid];
    threads_by_tid_[{thread.tid, thread.first_ts}] = utid;
    const bool is_kept = thread.upid != none
                             ? process_names_[thread.upid].empty()
                             : thread.idle || selector.thread_passes(utid) || is_the_kernels[utid] ||
                                   is_kernel_thread(name_of(thread)) || is_core_service(name_of(thread));
    if (is_kept) {
      kept_names_.insert(name_of(thread));
      continue;
    }
    const bool is_main = thread.upid != none && m.processes[thread.upid].main_thread == utid;
    thread_names_[utid] = is_main ? process_names_[thread.upid] : fmt::format("thread_{}", thread.tid);
    ++hidden_count_;
  }
}

std::string_view Disguise::alias_of(std::string_view word) const {
  // A class is named after its package, and one package may be named after another.
  constexpr std::size_t longest_package = 255, shortest_end = 6;
  for (std::string_view name = word.substr(0, longest_package); contains(name, ".");
       take_after_last(name, ".")) {
    if (const auto found = packages_.find(name); found != packages_.end())
      return process_names_[found->second];
    for (std::size_t size = std::min(kernel_name_size, name.size()); size >= shortest_end; --size) {
      if (const auto found = package_ends_.find(name.substr(name.size() - size));
          found != package_ends_.end())
        return process_names_[found->second];
    }
  }
  return hides_unknown_packages_ && is_like_an_apps_package(word) ? "other_app" : "";
}

std::string Disguise::text(std::string_view original) const {
  if (!is_hiding_ || !contains(original, ".")) return std::string(original);
  std::string out;
  bool follows_hidden = false;
  while (!original.empty()) {
    std::string_view word(original.begin(), std::ranges::find_if_not(original, is_in_package_name));
    original.remove_prefix(word.size());
    // As in wmReleaseOutSurface_PACKAGE/CLASS.
    const std::size_t label = word.substr(0, word.find('.')).rfind('_') + 1;
    const std::string_view alias = alias_of(word.substr(label));
    if (follows_hidden && contains(word, ".")) {
      out.pop_back();
    } else {
      out.append(word.substr(0, label)).append(alias.empty() ? word.substr(label) : alias);
    }
    follows_hidden = !alias.empty() && original.starts_with('/');
    out.append(original.substr(0, 1));
    original.remove_prefix(std::min<std::size_t>(original.size(), 1));
  }
  return out;
}

std::string Disguise::payload(std::string_view original, Timestamp ts) const {
  if (hidden_count_ == 0) return text(original);
  std::string out(original);
  for (const std::string_view side : {"", "prev_", "next_", "child_", "parent_", "old", "new"}) {
    const auto name = kernel::find_field(out, std::string(side) + "comm");
    if (!name) continue;
    const auto id = kernel::find_field(out, side.ends_with('_') ? std::string(side) + "pid" : "pid");
    const std::int32_t tid = to_integer<std::int32_t>(id.value_or("")).value_or(no_id);
    auto holder = threads_by_tid_.upper_bound({tid, ts});
    if (holder != threads_by_tid_.begin() && std::prev(holder)->first.first == tid) --holder;
    const bool is_known = holder != threads_by_tid_.end() && holder->first.first == tid;
    std::string neutral = is_known ? thread_names_[holder->second] : "";
    // A child has its parent's name until it runs a program of its own.
    if (neutral.empty() && (!is_known || (!kept_names_.contains(*name) && !is_kernel_thread(*name))))
      neutral = fmt::format("thread_{}", tid);
    if (!neutral.empty())
      out.replace(static_cast<std::size_t>(name->data() - out.data()), name->size(), neutral);
  }
  return text(out);
}

}  // namespace zonetrace::trace::exporting
