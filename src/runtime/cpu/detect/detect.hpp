#pragma once

#include <vector>

#include "runtime/cpu/class_rule.hpp"
#include "runtime/cpu/source/source.hpp"
#include "zonetrace/cpu.hpp"

// What is read from a Source: the machine, the caller's limits on it, and a dump of both.
namespace zonetrace::cpu {

struct Detection {
  Info info;
  /// What the class rule was given, for a trace to carry.
  std::vector<CoreFacts> facts;
};

/// Finds no CPUs if the source is not a machine's root.
Detection detect_from(Source& source);

/// Fails if it finds no CPUs. `name` is what the user called the source.
Result<Detection> detect_saved(Source& source, const std::string& name);

Limits limits_from(Source& source);

/// Raised only for a dump that an older zonetrace would misread.
constexpr unsigned dump_version = 1;
constexpr const char* dump_version_file = "zonetrace/dump_version";

/// What detection reads, and what it might have read, less all that identifies the device.
FileMap collect_dump(Source& source);

/// The same, as a tar archive.
std::string make_dump(Source& source);

/// For a dump: keeps only the lines of /proc/mounts and /proc/self/cgroup that are used, and renames the
/// cgroups, which are named after users, apps and containers. The limits stay the same.
void scrub_cgroups(FileMap& files);

}  // namespace zonetrace::cpu
