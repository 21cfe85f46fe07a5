#include <fmt/format.h>

#include "trace/analysis/android/packages.hpp"
#include "trace/analysis/sections/sections.hpp"

namespace zonetrace::trace {

/// A phone has many debuggable apps that have nothing to do with the trace, so only those in focus are named.
Section build_section(Inquiry& inquiry) {
  const Model& m = inquiry.model;
  if (m.packages.empty()) return {};
  const std::string command = "zonetrace query FILE 'select * from package where debuggable'";
  if (m.processes.empty()) {
    const auto debuggable = std::ranges::count(m.packages, true, &Package::debuggable);
    return {
        {fmt::format("The phone has {}, {} of them debuggable.",
                     text::format_count(std::ssize(m.packages), "package"), text::format_count(debuggable))},
        command};
  }
  std::set<std::string_view> apps;
  for (Upid upid = 0; upid < m.processes.size(); ++upid) {
    if (m.processes[upid].name == none || !inquiry.is_in_focus(upid) ||
        !inquiry.selector.process_passes(upid))
      continue;
    const std::string_view name = m.strings[m.processes[upid].name];
    apps.insert(name.substr(0, name.find(':')));
  }
  for (const Startup& start : inquiry.starts) {
    if (startup_passes(inquiry.selector, start)) apps.insert(start.package);
  }
  std::erase_if(apps, [&](std::string_view app) { return !is_debuggable(m, app); });
  if (apps.empty()) return {};
  return {{fmt::format("{} {} slower than a release.", fmt::join(apps, " and "),
                       apps.size() == 1 ? "is debuggable, so it is" : "are debuggable, so they are")},
          command};
}

}  // namespace zonetrace::trace
