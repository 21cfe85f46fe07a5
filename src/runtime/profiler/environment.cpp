// ZONETRACE_OUT, ZONETRACE_COUNTERS and ZONETRACE_MARKERS, which concern the default profiler.
#include <algorithm>
#include <cstdio>
#include <thread>

#include "runtime/counters/names.hpp"
#include "runtime/cpu/words.hpp"
#include "runtime/files/open_file.hpp"
#include "runtime/profiler/process.hpp"
#include "runtime/text/escape.hpp"

namespace zonetrace::zones {
namespace {

struct SaveRequest {
  std::filesystem::path file;
  std::int64_t process_id;
};

/// Never freed: it is needed after static destructors have run.
constinit const SaveRequest* save_request = nullptr;

/// Whoever set the variable is waiting for its result, and no caller could be told.
void complain(std::string_view variable, const std::string& problem) {
  const std::string line = "zonetrace: " + std::string(variable) + ": " + text::printable(problem) + "\n";
  std::fputs(line.c_str(), stderr);
}

std::filesystem::path file_for_this_process(const SaveRequest& request) {
  const std::string id = std::to_string(os::process_id());
  std::u8string name = request.file.filename().u8string();
  if (const std::size_t at = name.find(u8"%p"); at != std::u8string::npos) {
    return request.file.parent_path() / name.replace(at, 2, std::u8string(id.begin(), id.end()));
  }
  // The child of a fork must not replace its parent's file.
  return os::process_id() == request.process_id ? request.file : with_suffix(request.file, "." + id);
}

/// Whether people and other programs would take a file of this name for something that a profile is not.
bool names_another_format(std::string_view name) {
  constexpr std::string_view endings[] = {".pftrace",
                                          ".perfetto-trace",
                                          ".perfetto",
                                          ".pb",
                                          ".pprof",
                                          ".trace",
                                          ".systrace",
                                          ".ctrace",
                                          ".atrace",
                                          ".tracy",
                                          ".speedscope.json",
                                          ".html",
                                          ".htm",
                                          ".svg",
                                          ".png",
                                          ".pdf",
                                          ".csv",
                                          ".tsv",
                                          ".jsonl",
                                          ".xml",
                                          ".sqlite",
                                          ".sqlite3",
                                          ".db",
                                          ".gz",
                                          ".tgz",
                                          ".bz2",
                                          ".xz",
                                          ".zst",
                                          ".zip",
                                          ".tar"};
  return std::any_of(std::begin(endings), std::end(endings),
                     [&](std::string_view ending) { return name.ends_with(ending); });
}

}  // namespace

void apply_environment(Profiler& profiler) {
  if (const std::filesystem::path file = os::path_from_environment("ZONETRACE_OUT"); !file.empty()) {
    // The program may change its directory before it ends.
    std::error_code failed;
    const std::filesystem::path absolute = std::filesystem::absolute(file, failed);
    save_request = new SaveRequest{failed ? file : absolute, os::process_id()};
  }
  if (const std::string list = files::utf8_name(os::path_from_environment("ZONETRACE_COUNTERS"));
      !list.empty())
    profiler.reset({.counters = counters::split_names(list)});
  if (const std::filesystem::path file = os::path_from_environment("ZONETRACE_MARKERS"); !file.empty()) {
    if (auto started = profiler.start_markers(file); !started) {
      complain("ZONETRACE_MARKERS", started.error().message);
    }
  }
}

void save_at_exit(Profiler& profiler) {
  ProfilerImpl& impl = ProfilerImpl::of(profiler);
  impl.shared.budgets.flush();
  if (save_request == nullptr) return;
  // exit() may have interrupted a report. And Windows ends the other threads before a DLL's exit handlers
  // run, whatever locks they hold.
  for (int waits = 0; !std::unique_lock(impl.mutex, std::try_to_lock); ++waits) {
    if (waits == 5000)
      return complain("ZONETRACE_OUT", "nothing saved: the program ended in the middle of a report");
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  std::filesystem::path file = file_for_this_process(*save_request);
  // The name that was given, since a forked child's has its id before the last ending.
  const std::string name = cpu::lower_case(files::utf8_name(save_request->file.filename()));
  const bool renamed = names_another_format(name);
  if (renamed) file += ".profile.json";
  const Profile profile = profiler.snapshot();
  const Result<void> saved =
      name.ends_with(".folded") ? profile.write_folded_to(file) : profile.write_json(file);
  if (!saved) return complain("ZONETRACE_OUT", saved.error().message);
  if (!renamed) return;
  complain("ZONETRACE_OUT",
           "a profile is not what that ending names, so it is saved as " + files::utf8_name(file) +
               "; 'zonetrace convert' and 'view' draw it, and 'zonetrace record' makes a trace");
}

}  // namespace zonetrace::zones
