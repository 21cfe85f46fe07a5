#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

#include "process/child.hpp"

// Processes and their descendants, as /proc shows them.
namespace zonetrace::record {

/// While this is on, a descendant whose parent ends becomes a child of this process. Only Linux can do that.
void adopt_orphans(bool on);

struct ProcessInfo {
  pid_t pid = 0;
  pid_t parent = 0;
  std::string name;
  std::int64_t cpu_ticks = 0;
};

/// The living descendants of these processes, without the branches of `excluded`. None where there is no
/// /proc.
std::vector<ProcessInfo> descendants_of(std::vector<pid_t> ancestors,
                                        const std::vector<pid_t>& excluded = {});

/// Sends SIGTERM to the child, the others and their descendants, and after two seconds SIGKILL.
void end_with_descendants(process::Child& child, std::vector<pid_t> others = {});

}  // namespace zonetrace::record
