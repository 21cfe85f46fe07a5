#pragma once

#include <string>
#include <string_view>

#include "runtime/cpu/source/source.hpp"
#include "zonetrace/cpu.hpp"

namespace zonetrace::cpu {

Limits limits_from(Source& source);

/// For a dump: only the lines of /proc/mounts and /proc/self/cgroup that are used.
std::string scrub_mounts(std::string_view text);
std::string scrub_cgroups(std::string_view text);
/// Renames the cgroups in a dump, which are named after users, apps and containers. The limits stay the same.
void hide_cgroup_names(FileMap& files);

}  // namespace zonetrace::cpu
