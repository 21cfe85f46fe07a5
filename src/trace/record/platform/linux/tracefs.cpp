#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "trace/model/failure.hpp"
#include "trace/record/instance.hpp"

namespace zonetrace::record {

std::filesystem::path find_instances_folder() {
  const std::filesystem::path usual = "/sys/kernel/tracing";
  for (const char* folder : {"/sys/kernel/tracing/instances", "/sys/kernel/debug/tracing/instances"}) {
    if (access(folder, W_OK) == 0) return folder;
  }
  if (access(usual.c_str(), F_OK) != 0 && errno == ENOENT) {
    throw trace::Failure(
        "this kernel has no /sys/kernel/tracing; recording needs one built with CONFIG_FTRACE, or a phone "
        "and "
        "--adb");
  }
  // As a slave, /sys keeps the new mount from the rest of the machine.
  if (unshare(CLONE_NEWNS) != 0 || mount(nullptr, "/sys", nullptr, MS_SLAVE | MS_REC, nullptr) != 0 ||
      mount("tracefs", usual.c_str(), "tracefs", 0, nullptr) != 0) {
    const std::string reason = std::strerror(errno);
    throw trace::Failure("no permission to use the kernel's tracing (" + reason + "); " +
                         (geteuid() == 0
                              ? "a container needs CAP_SYS_ADMIN, as with 'docker run --privileged'"
                              : "run the same command with sudo"));
  }
  return usual / "instances";
}

}  // namespace zonetrace::record
