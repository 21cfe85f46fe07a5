#include <unistd.h>

#include <cstdlib>

#include "runtime/profiler/system.hpp"

namespace zonetrace::zones::os {

bool trusts_cycle_counter() { return false; }

std::filesystem::path path_from_environment(const char* variable) {
  const char* value = getuid() == geteuid() && getgid() == getegid() ? std::getenv(variable) : nullptr;
  return value != nullptr ? value : "";
}

// POSIX cannot list a process's modules. They share a profiler where the loader binds them to one copy.
void* find_published(std::uint32_t /*layout*/) { return nullptr; }

void publish(std::uint32_t /*layout*/, void* /*state*/) {}

}  // namespace zonetrace::zones::os
