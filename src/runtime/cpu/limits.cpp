#include "runtime/cpu/detect/detect.hpp"
#include "runtime/cpu/detect/fact_reader.hpp"
#include "runtime/cpu/platform.hpp"
#include "runtime/cpu/source/process_files.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {
namespace {

constexpr std::size_t longest_cgroup_path = 4096;

bool lists_controller(std::string_view list, std::string_view controller) {
  while (!list.empty()) {
    if (take_until(list, ',') == controller) return true;
  }
  return false;
}

/// A line of /proc/mounts.
struct Mount {
  explicit Mount(std::string_view line) {
    take_word(line);
    point = take_word(line);
    type = take_word(line);
    options = take_word(line);
  }

  bool has(std::string_view controller) const {
    return type == "cgroup" && lists_controller(options, controller);
  }

  std::string_view point;
  std::string_view type;
  std::string_view options;
};

/// A line of /proc/self/cgroup. Version 2 names no controllers.
struct Membership {
  explicit Membership(std::string_view line) : path(line) {
    take_until(path, ':');
    controllers = take_until(path, ':');
  }

  std::string_view path;
  std::string_view controllers;
};

struct Cgroup {
  bool version2 = false;
  /// The process's own folder, then each one above it. In a container the lower ones may not exist.
  std::vector<std::string> folders;
};

/// A controller belongs to version 2 unless a hierarchy of version 1 has claimed it.
std::optional<Mount> find_mount(std::string_view controller, std::string_view mounts) {
  std::optional<Mount> unified;
  while (!mounts.empty()) {
    const Mount mount(take_line(mounts));
    if (mount.has(controller)) return mount;
    if (mount.type == "cgroup2" && !unified) unified = mount;
  }
  return unified;
}

/// It leads down, and not up out of the cgroup namespace.
bool can_follow(std::string_view path) {
  return path.starts_with('/') && path != "/" && !contains(path, "..") && path.size() <= longest_cgroup_path;
}

Cgroup find_cgroup(std::string_view controller, std::string_view mounts, std::string_view memberships) {
  const auto mount = find_mount(controller, mounts);
  if (!mount || !mount->point.starts_with('/')) return {};
  Cgroup cgroup{.version2 = mount->type == "cgroup2"};
  std::string_view path;
  while (!memberships.empty()) {
    const Membership member(take_line(memberships));
    if (cgroup.version2 ? member.controllers.empty() : lists_controller(member.controllers, controller)) {
      path = member.path;
    }
  }
  if (!can_follow(path)) path = "";
  for (;; path = path.substr(0, path.rfind('/'))) {
    cgroup.folders.push_back(std::string(mount->point.substr(1)).append(path).append("/"));
    if (path.empty()) return cgroup;
  }
}

std::optional<double> read_quota(FactReader& reader, const std::string& folder, bool version2) {
  std::optional<std::int64_t> quota;
  std::optional<std::int64_t> period;
  if (!version2) {
    quota = reader.number("quota", folder + "cpu.cfs_quota_us", -1, INT64_MAX);
    if (quota > 0) period = reader.number("quota", folder + "cpu.cfs_period_us", 1, INT64_MAX);
  } else if (const auto text = reader.text("quota", folder + "cpu.max"); text && !text->starts_with("max")) {
    std::string_view rest = *text;
    quota = parse_integer(take_word(rest), 1, INT64_MAX);
    period = parse_integer(take_word(rest), 1, INT64_MAX);
    if (!quota || !period) reader.note_garbled("quota", folder + "cpu.max", *text);
  }
  if (!quota || !period) return std::nullopt;
  return static_cast<double>(*quota) / static_cast<double>(*period);
}

std::optional<CpuList> read_cpuset(FactReader& reader, const Cgroup& cgroup) {
  for (const std::string& folder : cgroup.folders) {
    const char* file = cgroup.version2 ? "cpuset.cpus.effective" : "cpuset.effective_cpus";
    if (auto cpus = reader.cpus("allowed", folder + file)) return cpus;
  }
  return std::nullopt;
}

/// /proc/self/cpuset holds a bare path, for either version.
std::string cpuset_memberships(std::string_view path) {
  return std::string("0::").append(path).append("\n1:cpuset:").append(path);
}

/// The folders that limits_from() may look into.
std::vector<std::string> cgroup_folders(const FileMap& files) {
  const auto text = [&](const char* path) { return files.contains(path) ? trim(files.at(path)) : ""; };
  const std::string_view mounts = text("proc/mounts"), memberships = text("proc/self/cgroup"),
                         cpuset = text("proc/self/cpuset");
  std::vector<std::string> folders = find_cgroup("cpu", mounts, memberships).folders;
  const Cgroup confined =
      find_cgroup("cpuset", mounts, cpuset.empty() ? std::string(memberships) : cpuset_memberships(cpuset));
  folders.insert(folders.end(), confined.folders.begin(), confined.folders.end());
  return folders;
}

/// A path of the same depth, or the top for one that cannot be followed.
std::string nameless_path(std::string_view path) {
  if (!can_follow(path)) return "/";
  std::string nameless;
  for (const char c : path) nameless += c == '/' ? "/g" : "";
  return nameless;
}

}  // namespace

Limits limits_from(Source& source) {
  FactReader reader(source);
  Limits found{.allowed = reader.cpus("allowed", process_file::affinity)};
  const std::string mounts(reader.bytes("quota", "proc/mounts").value_or(""));
  const bool mounts_known = !reader.last_was_missing();
  std::string memberships(reader.bytes("quota", "proc/self/cgroup").value_or(""));
  const bool cgroups_known = mounts_known && !reader.last_was_missing();

  const Cgroup limited = find_cgroup("cpu", mounts, memberships);
  for (const std::string& folder : limited.folders) {
    const auto quota = read_quota(reader, folder, limited.version2);
    if (quota && (!found.quota || *quota < *found.quota)) found.quota = quota;
  }
  // A thread's affinity already lies within its cpuset.
  if (!found.allowed) {
    if (const auto path = reader.text("allowed", "proc/self/cpuset")) memberships = cpuset_memberships(*path);
    found.allowed = read_cpuset(reader, find_cgroup("cpuset", mounts, memberships));
  }
  // One reason for both gives them one line.
  constexpr const char* untold = "the system, or the copy of it, does not say";
  if (!found.allowed) reader.note("allowed", untold);
  if (!found.quota && !cgroups_known) reader.note("quota", untold);
  found.gaps = reader.take_gaps();
  return found;
}

Limits limits() { return limits_from(*platform::live_source()); }

void scrub_cgroups(FileMap& files) {
  const std::vector<std::string> named = cgroup_folders(files);
  if (const auto mounts = files.find("proc/mounts"); mounts != files.end()) {
    mounts->second = lines_where(mounts->second, [](std::string_view line) {
      const Mount mount(line);
      return mount.type == "cgroup2" || mount.has("cpu") || mount.has("cpuset");
    });
  }
  if (const auto own = files.find("proc/self/cpuset"); own != files.end())
    own->second = nameless_path(trim(own->second)) + "\n";
  if (const auto all = files.find("proc/self/cgroup"); all != files.end()) {
    std::string lines;
    for (std::string_view rest = all->second; !rest.empty();) {
      const Membership member(take_line(rest));
      const std::string_view list = member.controllers;
      if (list.empty() || lists_controller(list, "cpu") || lists_controller(list, "cpuset"))
        lines.append("0:").append(list).append(":").append(nameless_path(member.path)).append("\n");
    }
    all->second = std::move(lines);
  }
  const std::vector<std::string> nameless = cgroup_folders(files);
  FileMap moved;
  for (std::size_t i = 0; i < std::min(named.size(), nameless.size()); ++i) {
    for (const char* name : {"cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us", "cpuset.cpus.effective",
                             "cpuset.effective_cpus"}) {
      if (auto file = files.extract(named[i] + name)) moved[nameless[i] + name] = std::move(file.mapped());
    }
  }
  files.merge(moved);
}

}  // namespace zonetrace::cpu
